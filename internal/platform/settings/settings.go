// Package settings fills structs from environment variables, and reports every wrong variable at once.
//
// A setting is a struct field with these tags:
//
//	env:"HAMLET_NAME"    the variable; add ",notEmpty" if it is required
//	envDefault:"value"   its default
//	format:"secret"      how it is checked and normalised; see formats.go
//	oneof:"this,that"    the words that it may be
//	needs:"HAMLET_OTHER" the variables that must be set along with it
//	doc:"Its meaning"    its line in the reference
package settings

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/caarlos0/env/v11"
)

// Env holds environment variables by name. An empty variable counts as unset.
type Env map[string]string

// FromOS returns this process's environment.
func FromOS() Env { return env.ToMap(os.Environ()) }

// Get returns a variable without the white space around it.
func (e Env) Get(name string) string { return strings.TrimSpace(e[name]) }

// Validator is a struct whose settings can be wrong in combination. Each problem starts with a variable's name.
type Validator interface {
	Problems() []string
}

// Error lists the wrong settings. It repeats no value, since one may be a secret.
type Error []string

func (e Error) Error() string {
	return "wrong settings:\n  " + strings.Join(slices.Compact(slices.Sorted(slices.Values(e))), "\n  ")
}

// Join merges the results of several calls of [Load].
func Join(errs ...error) error {
	var all Error
	for _, err := range errs {
		problems, ok := errors.AsType[Error](err)
		if err != nil && !ok {
			return err
		}
		all = append(all, problems...)
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

// Load reads the settings that a struct type declares.
func Load[Struct any](environment Env) (Struct, error) {
	var problems Error
	valid := Env{}
	for _, setting := range Declared[Struct]() {
		value, found := setting.check(environment)
		valid[setting.Name] = value
		problems = append(problems, found...)
	}
	loaded, err := env.ParseAsWithOptions[Struct](env.Options{Environment: valid})
	if len(problems) > 0 {
		return loaded, problems
	}
	if err != nil {
		return loaded, err
	}
	if validator, ok := any(loaded).(Validator); ok {
		problems = validator.Problems()
	}
	return loaded, Join(problems)
}
