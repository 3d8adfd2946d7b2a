package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Setting describes one environment variable.
type Setting struct {
	Name, Default, Doc string
	Required           bool
	// Choices is empty unless the value is one of a few words.
	Choices []string

	format string
	needs  []string
}

// Declared lists the settings of a struct type, and of the structs within it, in order.
func Declared[Struct any]() []Setting { return declaredIn(reflect.TypeFor[Struct]()) }

func declaredIn(structType reflect.Type) (declared []Setting) {
	for field := range structType.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("env"), ",")
		switch {
		case name == "" && field.Type.Kind() == reflect.Struct:
			declared = append(declared, declaredIn(field.Type)...)
		case name != "" && name != "-":
			declared = append(declared, Setting{
				Name:     name,
				Default:  field.Tag.Get("envDefault"),
				Doc:      field.Tag.Get("doc"),
				Required: options == "notEmpty",
				Choices:  splitList(field.Tag.Get("oneof")),
				format:   field.Tag.Get("format"),
				needs:    splitList(field.Tag.Get("needs")),
			})
		}
	}
	return declared
}

// check returns the variable's value in its normal form, and what is wrong with it.
func (s Setting) check(environment Env) (value string, problems []string) {
	value = environment.Get(s.Name)
	if value == "" {
		if s.Required {
			problems = append(problems, s.Name+" is required")
		}
		return "", problems
	}
	for _, other := range s.needs {
		if environment.Get(other) == "" {
			problems = append(problems, other+" is required with "+s.Name)
		}
	}
	value, err := s.normalise(value)
	if err == nil && isPublic(environment) {
		err = checkSafeInPublic(s.format, value)
	}
	if err != nil {
		return "", append(problems, s.Name+" "+err.Error())
	}
	return value, problems
}

func (s Setting) normalise(value string) (string, error) {
	if len(s.Choices) == 0 {
		return formats[s.format](value)
	}
	word := strings.ToLower(value)
	if !slices.Contains(s.Choices, word) {
		return "", fmt.Errorf("must be one of: %s", strings.Join(s.Choices, ", "))
	}
	return word, nil
}
