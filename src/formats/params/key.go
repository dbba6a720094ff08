package params

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"galaxynet/src/formats/textfile"
)

// key is one declared field of a Parameters.
type key struct {
	name, group, unit, allowed, preset, help string
	commands                                 []string
	index                                    []int // of its field
	value                                    reflect.Value
	mostBins                                 int         // that lin: and log: may ask for
	sides                                    *[3]float64 // for BoxSize alone, which may list three
}

func (k key) servesCommand(command string) bool {
	return k.commands[0] == "all" || slices.Contains(k.commands, command)
}

// declaredKeys are the keys without their values. Their tags are read once.
var declaredKeys = sync.OnceValue(func() []key {
	var keys []key
	for group := range reflect.TypeFor[Parameters]().Fields() {
		if !group.Anonymous {
			continue
		}
		for field := range group.Type.Fields() {
			tag := field.Tag.Get
			mostBins, _ := strconv.Atoi(tag("bins")) // 0 without the tag
			keys = append(keys, key{
				name: cmp.Or(tag("key"), field.Name), group: group.Name, unit: tag("unit"), allowed: tag("in"),
				preset: tag("default"), help: tag("help"), commands: strings.Fields(group.Tag.Get("for")),
				index: slices.Concat(group.Index, field.Index), mostBins: cmp.Or(mostBins, usualMostBins),
			})
		}
	}
	return keys
})

func (p *Parameters) keys() []key {
	keys := slices.Clone(declaredKeys())
	for i := range keys {
		k := &keys[i]
		k.value = reflect.ValueOf(p).Elem().FieldByIndex(k.index)
		if k.name == "BoxSize" {
			k.sides = &p.sides
		}
	}
	return keys
}

// Defaults returns every key at its default.
func Defaults() *Parameters {
	p := new(Parameters)
	for _, k := range p.keys() {
		if k.value.Kind() == reflect.Float64 && k.preset == "" {
			k.value.SetFloat(math.NaN())
		} else if err := k.set(k.preset); err != nil && k.preset != "" {
			panic("params: the default of " + k.name + ": " + err.Error())
		}
	}
	return p
}

func (k key) set(text string) error {
	switch k.value.Kind() {
	case reflect.String:
		if words := strings.Fields(k.allowed); len(words) > 0 {
			text = strings.ToLower(text)
			if !slices.Contains(words, text) {
				return fmt.Errorf("%q is not one of: %s", text, strings.Join(words, ", "))
			}
		}
		if text == "" && k.preset != "" {
			return errors.New("it needs a value")
		}
		k.value.SetString(text)
	case reflect.Bool:
		index := slices.Index([]string{"no", "yes", "false", "true", "off", "on", "0", "1"}, strings.ToLower(text))
		if index < 0 {
			return fmt.Errorf("%q is neither yes nor no", text)
		}
		k.value.SetBool(index%2 == 1)
	case reflect.Slice:
		numbers, err := k.list(text)
		k.value.Set(reflect.ValueOf(numbers))
		return err
	case reflect.Float64:
		if k.sides != nil {
			return k.setSides(text)
		}
		number, err := k.number(text)
		k.value.SetFloat(number)
		return err
	default:
		number, err := k.number(text)
		if err != nil {
			return err
		}
		whole, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			const largestExact = 1 << 53 // up to which a float64 holds every whole number
			whole = int64(number)
			if float64(whole) != number || math.Abs(number) > largestExact {
				return fmt.Errorf("%s is not a whole number of at most 63 bits", text)
			}
		}
		k.value.SetInt(whole)
	}
	return nil
}

// setSides reads the side of a cube, or three sides, of which the key's value is the first.
func (k key) setSides(text string) error {
	fields := textfile.Fields(text)
	if len(fields) != len(k.sides) {
		fields = []string{text, text, text}
	}
	var sides [3]float64
	for axis, field := range fields {
		var err error
		if sides[axis], err = k.number(field); err != nil {
			return err
		}
	}
	k.value.SetFloat(sides[0])
	if slices.Min(sides[:]) == slices.Max(sides[:]) {
		sides = [3]float64{}
	}
	*k.sides = sides
	return nil
}

// usualMostBins bounds a list whose key has no tag `bins`. Most lists cost a snapshot or a sample for each entry.
const usualMostBins = 9999

var evenSteps = regexp.MustCompile(`^(?i)(lin|log):([^:]*):([^:]*):([^:]*)$`)

// list reads numbers, or the edges of equal bins as lin:LOW:HIGH:BINS or log:LOW:HIGH:BINS.
func (k key) list(text string) (numbers []float64, err error) {
	const spacing, low, high, binCount = 1, 2, 3, 4 // the groups of evenSteps
	fields := textfile.Fields(text)
	steps := evenSteps.FindStringSubmatch(text)
	if steps != nil {
		fields = []string{steps[low], steps[high]}
	}
	for _, field := range fields {
		number, err := k.number(field)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, number)
	}
	if numbers == nil {
		return nil, errors.New("it needs a list of numbers")
	}
	if steps == nil {
		return numbers, nil
	}
	count, err := strconv.ParseFloat(steps[binCount], 64)
	if err != nil || count != math.Floor(count) || count < 1 || count > float64(k.mostBins) {
		return nil, fmt.Errorf("the number of bins is %.40q, but must be a whole number from 1 to %d", steps[binCount], k.mostBins)
	}
	bins := int(count)
	edges := floats.Span(make([]float64, bins+1), numbers[0], numbers[1])
	if strings.EqualFold(steps[spacing], "log") {
		if min(numbers[0], numbers[1]) <= 0 {
			return nil, errors.New("logarithmic bins must start above 0")
		}
		floats.LogSpan(edges, numbers[0], numbers[1])
	}
	edges[0], edges[bins] = numbers[0], numbers[1]
	return edges, nil
}

func (k key) number(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	if k.allowed == "" {
		return x, nil
	}
	var opening, closing rune
	var low, high float64
	if _, err := fmt.Sscanf(k.allowed, "%c%g,%g%c", &opening, &low, &high, &closing); err != nil {
		panic("params: the interval of " + k.name)
	}
	if x < low || x > high || x == low && opening == '(' || x == high && closing == ')' {
		return 0, fmt.Errorf("%s lies outside %s", text, k.allowed)
	}
	return x, nil
}

// asEvenSteps is the short form of a list that is too long for a line of a parameter file, or else "".
func (k key) asEvenSteps() string {
	edges, _ := reflect.TypeAssert[[]float64](k.value) // as every list is
	if len(edges) <= usualMostBins+1 {
		return ""
	}
	for _, spacing := range []string{"lin", "log"} {
		short := fmt.Sprintf("%s:%v:%v:%d", spacing, edges[0], edges[len(edges)-1], len(edges)-1)
		if expanded, err := k.list(short); err == nil && slices.Equal(expanded, edges) {
			return short
		}
	}
	return ""
}

// text is the value as a parameter file holds it, or "" if it has none.
func (k key) text() string {
	number := func(v reflect.Value) string { return strconv.FormatFloat(v.Float(), 'g', -1, 64) }
	switch k.value.Kind() {
	case reflect.String:
		s := k.value.String()
		if quoted := strconv.Quote(s); strings.ContainsAny(s, " %#=:'") || quoted[1:len(quoted)-1] != s {
			return quoted
		}
		return s
	case reflect.Bool:
		return map[bool]string{false: "no", true: "yes"}[k.value.Bool()]
	case reflect.Slice:
		if short := k.asEvenSteps(); short != "" {
			return short
		}
		var numbers []string
		for _, element := range k.value.Seq2() {
			numbers = append(numbers, number(element))
		}
		return strings.Join(numbers, ",")
	case reflect.Float64:
		if math.IsNaN(k.value.Float()) {
			return ""
		}
		if k.sides != nil && *k.sides != [3]float64{} {
			return fmt.Sprintf("%v,%v,%v", k.sides[0], k.sides[1], k.sides[2])
		}
		return number(k.value)
	default:
		return strconv.FormatInt(k.value.Int(), 10)
	}
}
