package markdown

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/hamlet/hamlet/internal/importer"
)

// checkout is all that pages may include: the git checkout that their folder is in, or else the folder.
type checkout struct {
	root string
	// folder is the folder's path below the root.
	folder string
	// ignoredIn lists what the repository in a folder below the root ignores. It is nil if there is no checkout.
	ignoredIn func(dir string) (map[string]bool, error)
	// onlyPages is set for a folder that git ignores as a whole, since nothing then tells which other files are private.
	onlyPages bool
}

var (
	errOutside = errors.New("is outside the checkout")
	errAbsent  = errors.New("is not in the checkout")
	errHidden  = errors.New("is hidden")
	errIgnored = errors.New("is ignored by git")
)

func openCheckout(ctx context.Context, dir string) (checkout, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return checkout{}, err
	}
	alone := checkout{root: dir, folder: "."}
	root := findAbove(dir, ".git")
	if root == "" {
		return alone, nil
	}
	c := checkout{root: filepath.Dir(root), ignoredIn: ignoreLister(ctx, filepath.Dir(root))}
	if _, err := c.ignoredIn("."); err != nil {
		return alone, refuseUnlessStray(root, err)
	}
	c.folder = relative(c.root, dir)
	if c.isIgnored(c.folder) { // It was named on purpose, as generated docs would be.
		alone.onlyPages = true
		return alone, nil
	}
	return c, nil
}

// ignoreLister asks git once for each repository. Git does not look inside a submodule.
func ignoreLister(ctx context.Context, root string) func(string) (map[string]bool, error) {
	lists := map[string]map[string]bool{}
	return func(dir string) (map[string]bool, error) {
		if list, isKnown := lists[dir]; isKnown {
			return list, nil
		}
		list := map[string]bool{}
		if _, err := os.Stat(filepath.Join(root, dir, ".git")); err == nil {
			command := exec.CommandContext(ctx, "git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
			command.Dir = filepath.Join(root, dir)
			listed, err := command.Output()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				err = errors.New(strings.TrimSpace(string(exit.Stderr)))
			}
			if err != nil {
				return nil, err
			}
			for name := range strings.SplitSeq(string(listed), "\x00") {
				list[path.Join(dir, name)] = name != ""
			}
		}
		lists[dir] = list
		return list, nil
	}
}

// refuseUnlessStray accepts a folder named .git that is no repository.
func refuseUnlessStray(gitDir string, cause error) error {
	if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return fmt.Errorf("git must say which files of %s it ignores: %w", filepath.Dir(gitDir), cause)
}

// findAbove returns the nearest path in or above a folder that has one of these names, or "".
func findAbove(dir string, names ...string) string {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	if parent := filepath.Dir(dir); parent != dir {
		return findAbove(parent, names...)
	}
	return ""
}

// isIgnored is also true if git cannot tell.
func (c checkout) isIgnored(name string) bool {
	if c.ignoredIn == nil {
		return c.onlyPages && idOf(name) == "" && !importer.IsImage(name)
	}
	for ; name != "."; name = path.Dir(name) {
		for dir := name; dir != "."; {
			dir = path.Dir(dir)
			if ignored, err := c.ignoredIn(dir); err != nil || ignored[name] {
				return true
			}
		}
	}
	return false
}

// check takes a path from the root, and says why it may not be read. It checks where a symbolic link leads too.
func (c checkout) check(name string) error {
	if !filepath.IsLocal(name) {
		return errOutside
	}
	target, err := filepath.EvalSymlinks(filepath.Join(c.root, name))
	if err != nil {
		return errAbsent
	}
	if target, err = filepath.Rel(c.root, target); err != nil || !filepath.IsLocal(target) {
		return errOutside
	}
	for _, each := range []string{name, filepath.ToSlash(target)} {
		switch {
		case strings.Contains("/"+strings.TrimPrefix(each, c.folder+"/"), "/."):
			return errHidden
		case c.isIgnored(each):
			return errIgnored
		}
	}
	return nil
}

// locate finds a file that a page names, and returns its path from the root. Sites differ in where such a name starts,
// so the page's own folder is tried first, and then, for an absolute name or if searchAbove is set, each folder above it.
func (c checkout) locate(page, name string, searchAbove bool) (string, error) {
	page = path.Join(c.folder, page)
	if below, fromSite := strings.CutPrefix(name, "@site"); fromSite {
		name = below
	}
	var candidates []string
	if !path.IsAbs(name) {
		candidates = []string{path.Join(path.Dir(page), name), path.Join(strings.TrimSuffix(page, path.Ext(page)), name)}
	}
	for dir := page; dir != "." && dir != ".." && (searchAbove || path.IsAbs(name)); {
		dir = path.Dir(dir)
		for _, below := range []string{"", "static", "assets", "examples", "snippets", "includes", "_includes"} {
			candidates = append(candidates, path.Join(dir, below, name))
		}
	}
	for _, candidate := range candidates {
		if err := c.check(candidate); !errors.Is(err, errAbsent) && !errors.Is(err, errOutside) {
			return candidate, err
		}
	}
	return "", errAbsent
}
