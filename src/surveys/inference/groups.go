package inference

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"galaxynet/src/formats/table"
)

// A tenth of the simulations are held out, but at most a fifth of the groups.
const simulationsPerTest, groupsPerHeldOut = 10, 5

// guessGroups joins the simulations that share the parameter with the fewest values, as those of one box do.
// It returns that parameter's column, if there is one.
func (t *tables) guessGroups() (shared int) {
	t.groups = make([]string, len(t.parameters.Rows))
	fewest := math.MaxInt
	for i := range t.groups {
		t.groups[i] = strconv.Itoa(i)
	}
	for column, values := range table.Transpose(t.parameters.Rows) {
		if n := len(distinct(values)); n >= 2*leastGroups && n <= len(values)/2 && n < fewest {
			fewest = n
			shared = column
			for i, value := range values {
				t.groups[i] = strconv.FormatFloat(value, 'g', -1, 64)
			}
		}
	}
	return shared
}

// settleGroups refuses too few groups: they do not show how groups vary, so intervals come out too narrow, and no test can tell.
// It returns the number that were given, if they are too few to hold any out.
func (t *tables) settleGroups(setup *Setup, parameters []parameter) (unsplit int, err error) {
	const insist = "or insist with AllowFewGroups=yes"
	given := len(distinct(t.groups))
	if given > 0 && given < enoughGroups && !setup.AllowFewGroups {
		return 0, fmt.Errorf("too few groups: %s has %d, and with under %d the intervals lack cosmic variance and cannot be tested. "+
			"Simulate more boxes, %s", setup.GroupTable, given, enoughGroups, insist)
	}
	if given >= leastGroups {
		return 0, nil
	}
	if i := slices.IndexFunc(parameters, func(q parameter) bool { return q.values <= given }); i >= 0 {
		return 0, fmt.Errorf("too few groups to infer %s: %s has %d, and at least %d are needed",
			parameters[i].name, setup.GroupTable, given, leastGroups)
	}
	column := t.guessGroups()
	if guessed := len(distinct(t.groups)); guessed < enoughGroups && !setup.AllowFewGroups {
		return 0, fmt.Errorf("too few groups: %s in %s has %d values, as if from so many boxes, and under %d give too narrow intervals. "+
			"If each row has its own noise, give a GroupTable with a label for each. Otherwise simulate more boxes, %s",
			t.parameters.Name(column), t.parameters.Path, guessed, enoughGroups, insist)
	}
	return given, nil
}

// split holds whole groups out for the test, and deals the others to the folds. All rows come in a random order.
func (p *problem) split(t *tables, random *rand.Rand) (tests []int, folds [][]int) {
	var groups [][]int
	numbers := map[string]int{}
	for row, label := range t.groups {
		if _, known := numbers[label]; !known {
			numbers[label] = len(groups)
			groups = append(groups, nil)
		}
		groups[numbers[label]] = append(groups[numbers[label]], row)
	}
	p.groupCount = len(groups)
	groups = pick(groups, random.Perm(len(groups)))
	mostHeld := p.groupCount / groupsPerHeldOut
	wantedTests := min(len(t.groups)/simulationsPerTest, mostTests)
	for held := 0; held < mostHeld && (held < testableGroups || len(tests) < wantedTests); held++ {
		tests = append(tests, groups[0]...)
		groups = groups[1:]
	}
	p.folds = min(len(groups), mostFolds)
	folds = make([][]int, p.folds)
	for i, group := range groups {
		folds[i%p.folds] = append(folds[i%p.folds], group...)
	}
	for i, fold := range folds {
		folds[i] = pick(fold, random.Perm(len(fold)))
	}
	return pick(tests, random.Perm(len(tests))[:min(len(tests), mostTests)]), folds
}
