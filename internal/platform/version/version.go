// Package version says which build of Hamlet this is.
package version

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker, in `make dist`.
var release string

// String is the release, or else what Go recorded of the module or the checkout.
func String() string {
	var recorded string
	if build, ok := debug.ReadBuildInfo(); ok {
		recorded = build.Main.Version
	}
	return cmp.Or(release, recorded, "(devel)")
}
