package inference

import (
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"galaxynet/src/formats/table"
	"galaxynet/src/machine/raw"
)

// matchRows makes sure that each row of the summaries is the simulation in that row of the parameters.
func (t *tables) matchRows() error {
	a, b := t.parameters, t.summaries
	if len(a.Rows)+a.Blanks() == len(b.Rows)+b.Blanks() {
		a.KeepBlanks()
		b.KeepBlanks()
	}
	if len(a.Rows) != len(b.Rows) {
		return fmt.Errorf("%s has %d rows and %s has %d, but each needs one for every simulation (write nan in a row that failed)",
			a.Path, len(a.Rows), b.Path, len(b.Rows))
	}
	return checkIDs(a, b.Path, b.Labels)
}

// checkIDs compares a table's labels with those of another that has as many rows.
func checkIDs(s *table.Sheet, otherPath string, others []table.Labels) error {
	var own, other table.Labels
	best := unrelated
	for _, a := range s.Labels {
		for _, b := range others {
			if r := relate(a, b); r > best {
				own, other, best = a, b, r
			}
		}
	}
	for row, id := range own.Cells {
		if !sameID(id, other.Cells[row], best == bothIDs) {
			return fmt.Errorf("%s: the row is labelled %q, but that row of %s %q. The tables must list the same simulations "+
				"in the same order: sort them alike, or remove the labels of one if they do", s.Place(row), id, otherPath, other.Cells[row])
		}
	}
	return nil
}

// relation is how surely two columns label rows in the same way.
type relation int

const (
	unrelated relation = iota
	bothIDs
	sameValues
	sameName
)

func relate(a, b table.Labels) relation {
	areIDs := a.IsID && b.IsID
	if areIDs && a.Name != "" && strings.EqualFold(a.Name, b.Name) {
		return sameName
	}
	shared := len(distinct(a.Cells)) + len(distinct(b.Cells)) - len(distinct(slices.Concat(a.Cells, b.Cells)))
	switch {
	case 2*shared > len(a.Cells):
		return sameValues
	case areIDs:
		return bothIDs
	}
	return unrelated
}

var lastNumber = regexp.MustCompile(`(\d+)\D*$`)

// sameID takes LH_07 and 7 for one simulation. With differently spelt labels, those without a number say nothing.
func sameID(a, b string, speltDifferently bool) bool {
	if a == b || a == "" || b == "" {
		return true
	}
	first := lastNumber.FindStringSubmatch(a)
	second := lastNumber.FindStringSubmatch(b)
	if first == nil || second == nil {
		return speltDifferently
	}
	byNumber := speltDifferently || !table.IsText(a) || !table.IsText(b)
	return byNumber && strings.TrimLeft(first[1], "0") == strings.TrimLeft(second[1], "0")
}

// checkRepeats refuses simulations that are listed twice, which would be learnt by heart and then pass the test.
// Counts or rounded numbers can repeat by chance, but then far more rows repeat in their parameters alone, and in their summaries alone.
func (t *tables) checkRepeats(usable []int) error {
	seed := maphash.MakeSeed()
	firstRows := map[[2]uint64]int{}
	parameters := map[uint64]bool{}
	summaries := map[uint64]bool{}
	var repeats [][2]int
	for _, row := range usable {
		key := [2]uint64{maphash.Bytes(seed, raw.Bytes(t.parameters.Rows[row])), maphash.Bytes(seed, raw.Bytes(t.summaries.Rows[row]))}
		if first, seen := firstRows[key]; seen {
			repeats = append(repeats, [2]int{first, row})
			continue
		}
		firstRows[key] = row
		parameters[key[0]] = true
		summaries[key[1]] = true
	}
	halfRepeats := len(firstRows) - max(len(parameters), len(summaries))
	uniqueSummaries := len(summaries) == len(firstRows)
	beyondChance := len(repeats) > 10*(halfRepeats+1) && 100*halfRepeats < len(firstRows)
	if repeats == nil || !uniqueSummaries && !beyondChance {
		return nil
	}
	earlier := strings.TrimPrefix(t.parameters.Place(repeats[0][0]), t.parameters.Path+", ")
	return fmt.Errorf("%s repeats the simulation of %s, in parameters and summaries (%d of %d rows are repeats): list each once",
		t.parameters.Place(repeats[0][1]), earlier, len(repeats), len(usable))
}
