package params

import (
	"fmt"
	"slices"
	"strings"
)

func (k key) described() string {
	if k.unit == "" {
		return k.help
	}
	return k.help + " [" + k.unit + "]"
}

// Format is a parameter file with the values that a command used, and any others that were changed.
func (p *Parameters) Format(command string) string {
	var file strings.Builder
	for _, k := range p.keys() {
		if text := k.text(); text != "" && (k.servesCommand(command) || text != k.preset) {
			fmt.Fprintf(&file, "%-22s %-20s %% %s\n", k.name, text, k.described())
		}
	}
	return file.String()
}

// Has reports whether a command uses a key.
func Has(command, name string) bool {
	return slices.ContainsFunc(new(Parameters).keys(), func(k key) bool { return k.name == name && k.servesCommand(command) })
}

// Help lists a command's keys with their defaults.
func Help(command string) string {
	var help strings.Builder
	for _, k := range Defaults().keys() {
		if k.servesCommand(command) {
			fmt.Fprintf(&help, "  %-30s %s", k.name+"="+k.preset, k.described())
			if choices := strings.Fields(k.allowed); len(choices) > 1 {
				fmt.Fprintf(&help, " (%s)", strings.Join(choices, ", "))
			}
			help.WriteByte('\n')
		}
	}
	return help.String()
}

// Tables lists all keys in Markdown, a table for each group.
func Tables() string {
	var page strings.Builder
	group := ""
	for _, k := range Defaults().keys() {
		if k.group != group {
			group = k.group
			fmt.Fprintf(&page, "\n### %s (`%s`)\n\n| Key | Default | Unit | Allowed | Meaning |\n|---|---|---|---|---|\n",
				group, strings.Join(k.commands, "`, `"))
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s |\n", k.name, k.preset, k.unit, strings.ReplaceAll(k.allowed, " ", ", "), k.help)
	}
	return page.String()
}
