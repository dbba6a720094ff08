package params

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
)

// checkGroup panics unless a group of keys has this name. A slip in a caller's string would otherwise select no key.
func checkGroup(name string) {
	if field, found := reflect.TypeFor[Parameters]().FieldByName(name); !found || !field.Anonymous {
		panic("params: no group of keys is named " + name)
	}
}

// keysOf lists the keys of some groups, in the order of their declaration.
func (p *Parameters) keysOf(groups []string) []key {
	for _, name := range groups {
		checkGroup(name)
	}
	return slices.DeleteFunc(p.keys(), func(k key) bool { return !slices.Contains(groups, k.group) })
}

// Values gives the seed and all keys of some groups, as a parameter file holds them. A key without a value is "".
func (p *Parameters) Values(groups ...string) map[string]string {
	values := map[string]string{"Seed": strconv.FormatInt(p.Seed, 10)}
	for _, k := range p.keysOf(groups) {
		values[k.name] = k.text()
	}
	return values
}

// Changed is those of the Values that are not at their defaults.
func (p *Parameters) Changed(groups ...string) map[string]string {
	changed := p.Values(groups...)
	defaults := Defaults().Values(groups...)
	maps.DeleteFunc(changed, func(name, value string) bool { return value == defaults[name] })
	return changed
}
