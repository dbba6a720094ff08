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

// Setting is a key that the command line gives, with its group and the commands that take it.
type Setting struct {
	Name, Group string
	Commands    []string
	AtDefault   bool
}

// Settings lists the keys that the command line gives a value.
func (p *Parameters) Settings() (settings []Setting) {
	defaults := Defaults().keys()
	for i, k := range p.keys() {
		if p.Typed(k.name) && k.text() != "" {
			settings = append(settings, Setting{k.name, k.group, k.commands, k.text() == defaults[i].text()})
		}
	}
	return settings
}
