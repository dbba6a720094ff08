package params

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Variables names the keys of some groups that are single real numbers.
func Variables(groups ...string) (names []string) {
	for _, k := range new(Parameters).keysOf(groups) {
		if k.value.Kind() == reflect.Float64 {
			names = append(names, k.name)
		}
	}
	return names
}

// Variable finds one of those in any letter case, or else is "".
func Variable(name string, groups ...string) string {
	for _, declared := range Variables(groups...) {
		if strings.EqualFold(declared, name) {
			return declared
		}
	}
	return ""
}

// Varied is a copy in which some numbers have other values. It passes over names that are no keys.
func (p *Parameters) Varied(names []string, values []float64) (*Parameters, error) {
	varied := *p
	for _, k := range varied.keys() {
		if i := slices.Index(names, k.name); i >= 0 {
			if err := k.set(strconv.FormatFloat(values[i], 'g', -1, 64)); err != nil {
				return nil, fmt.Errorf("the prior of %s is too wide: %w", k.name, err)
			}
		}
	}
	return &varied, nil
}
