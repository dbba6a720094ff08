package params

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"galaxynet/src/formats/textfile"
)

// mostMistakes ends the reading of something that is clearly no parameter file.
const mostMistakes = 20

const commandLine = "the command line"

// Parse reads a command's arguments: an optional parameter file, then Key=Value pairs, which
// override it. All mistakes are reported together.
func Parse(arguments []string) (*Parameters, error) {
	r := reader{Parameters: Defaults(), seen: map[string]string{}}
	r.declared = r.keys()
	r.given = map[string]string{}
	r.givenText = map[string]string{}
	if len(arguments) > 0 && !assignment.MatchString(arguments[0]) {
		r.File = arguments[0]
		arguments = arguments[1:]
		r.readFile()
	}
	clear(r.seen)
	for _, argument := range arguments {
		if name, value, found := strings.Cut(argument, "="); found {
			r.assign(commandLine, name, value)
		} else {
			r.fail("%q is not Key=Value (only the first argument may be a parameter file; put quotes around a glob)", argument)
		}
	}
	if r.Typed("TreefileName") && r.TreefileName != "" {
		if r.Typed("HaloFiles") && r.HaloFiles != "" {
			r.fail("%s gives both HaloFiles and TreefileName, but a run reads only one of them", commandLine)
		}
		r.HaloFiles = "" // the file's, which would hide the trees of the command line
	}
	const rounding = 1e-9
	if r.MstarMin+r.DeltaMstar > r.MstarMax+rounding && r.mistakes == nil {
		r.fail("no mass bin of Delta_Mstar %g fits between Mstar_min %g and Mstar_max %g", r.DeltaMstar, r.MstarMin, r.MstarMax)
	}
	if r.Optimiser != "swarm" {
		r.leaveSwarm()
	}
	return r.Parameters, errors.Join(r.mistakes...)
}

var (
	assignment = regexp.MustCompile(`^\w+=`)
	keyAndRest = regexp.MustCompile(`^([^\s=:]*)\s*[=:]?\s*(.*)$`)
	comment    = regexp.MustCompile(`(^|\s)[%#].*$`)
	quoted     = regexp.MustCompile(`^("(?:[^"\\]|\\.)*"|'[^']*')\s*([%#].*)?$`)
)

type reader struct {
	*Parameters
	declared []key
	seen     map[string]string // where each key was given
	mistakes []error
}

func (r *reader) fail(format string, values ...any) {
	r.mistakes = append(r.mistakes, fmt.Errorf(format, values...))
}

// leaveSwarm refuses the swarm's keys for another optimiser. Only a file may list them beside an Optimiser
// that is given, as the record of a fit does. They then return to their defaults.
func (r *reader) leaveSwarm() {
	for _, k := range r.declared {
		if !strings.HasPrefix(k.name, "Swarm") || !r.Gave(k.name) {
			continue
		}
		if r.Typed(k.name) || !r.Gave("Optimiser") {
			r.fail("%s: %s needs Optimiser=swarm; add that, or leave the key out to fit with gradients", r.given[k.name], k.name)
		}
		_ = k.set(k.preset) // Defaults has checked it
	}
}

func (r *reader) readFile() {
	for line, err := range textfile.Lines(r.File) {
		if err != nil {
			r.mistakes = append(r.mistakes, err)
			return
		}
		text := strings.TrimSpace(strings.ReplaceAll(line.Text, "\u00a0", " "))
		if comment.ReplaceAllString(text, "") == "" {
			continue
		}
		parts := keyAndRest.FindStringSubmatch(text)
		value := strings.TrimSpace(comment.ReplaceAllString(parts[2], ""))
		if inQuotes := quoted.FindStringSubmatch(parts[2]); inQuotes != nil {
			if value, err = strconv.Unquote(inQuotes[1]); err != nil {
				value = inQuotes[1][1 : len(inQuotes[1])-1]
			}
		}
		r.assign(fmt.Sprintf("%s, line %d", r.File, line.Number), parts[1], value)
		if len(r.mistakes) >= mostMistakes {
			r.fail("%s: too many mistakes; is it a parameter file?", r.File)
			return
		}
	}
}

func (r *reader) assign(place, name, value string) {
	index := slices.IndexFunc(r.declared, func(k key) bool { return strings.EqualFold(k.name, name) })
	if index < 0 {
		if r.isEmergeOnly(name) {
			r.Ignored = append(r.Ignored, name)
		} else {
			r.fail("%s: unknown key %.40q; the nearest is %s", place, name, r.nearest(name))
		}
		return
	}
	k := r.declared[index]
	if first, repeated := r.seen[k.name]; repeated {
		r.fail("%s: %s is given twice (first: %s)", place, k.name, first)
	} else if err := k.set(value); err != nil {
		r.fail("%s: %s: %w", place, k.name, err)
	}
	r.given[k.name] = place
	r.givenText[k.name] = k.text()
	r.seen[k.name] = place
}

func (r *reader) isEmergeOnly(name string) bool {
	stem, isRange := strings.CutSuffix(strings.ToLower(name), "_range")
	isStem := func(known string) bool { return strings.EqualFold(known, stem) }
	return slices.ContainsFunc(emergeOnly, isStem) ||
		isRange && slices.ContainsFunc(r.declared, func(k key) bool { return k.group == "Emerge" && isStem(k.name) })
}

func (r *reader) nearest(name string) string {
	const longestCompared = 40
	name = strings.ToLower(name[:min(len(name), longestCompared)])
	distance := func(k key) int { return levenshtein.ComputeDistance(name, strings.ToLower(k.name)) }
	return slices.MinFunc(r.declared, func(a, b key) int { return distance(a) - distance(b) }).name
}
