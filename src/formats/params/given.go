package params

import "slices"

// AsGiven reports whether the user gave a key, and no command has put another value in its place.
func (p *Parameters) AsGiven(name string) bool {
	return p.Gave(name) && slices.ContainsFunc(p.keys(), func(k key) bool { return k.name == name && k.text() == p.givenText[name] })
}

// Sides are those of the box along x, y and z.
func (p *Parameters) Sides() [3]float64 {
	if p.sides == [3]float64{} {
		return [3]float64{p.BoxSize, p.BoxSize, p.BoxSize}
	}
	return p.sides
}

// Setting is a key that the command line gives, with the commands that take it.
type Setting struct {
	Name      string
	Commands  []string
	AtDefault bool
	group     string
}

// In reports whether the key belongs to one of some groups.
func (s Setting) In(groups ...string) bool {
	for _, name := range groups {
		checkGroup(name)
	}
	return slices.Contains(groups, s.group)
}

// Settings lists the keys that the command line gives a value.
func (p *Parameters) Settings() (settings []Setting) {
	defaults := Defaults().keys()
	for i, k := range p.keys() {
		if p.Typed(k.name) && k.text() != "" {
			atDefault := k.text() == defaults[i].text()
			settings = append(settings, Setting{Name: k.name, Commands: k.commands, AtDefault: atDefault, group: k.group})
		}
	}
	return settings
}
