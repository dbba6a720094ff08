package infer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"galaxynet/src/job"
)

func distinct[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// guessGroups joins the simulations that share the parameter with the fewest values, as those of one box do.
func (t *tables) guessGroups() {
	t.groups = make([]string, len(t.parameters.rows))
	fewest := math.MaxInt
	for i := range t.groups {
		t.groups[i] = strconv.Itoa(i)
	}
	for _, values := range transpose(t.parameters.rows) {
		if n := len(distinct(values)); n >= 2*leastGroups && n <= len(values)/2 && n < fewest {
			fewest = n
			for i, value := range values {
				t.groups[i] = strconv.FormatFloat(value, 'g', -1, 64)
			}
		}
	}
}

// split holds whole groups out for the test, and deals the others to the folds. All rows come in a random order.
func (p *problem) split(j *job.Job, t *tables) (tests []int, folds [][]int, err error) {
	if given := len(distinct(t.groups)); given < leastGroups {
		if i := slices.IndexFunc(p.parameters, func(q parameter) bool { return q.values <= given }); i >= 0 {
			return nil, nil, fmt.Errorf("too few groups to infer %s: %s has %d, and at least %d are needed", p.parameters[i].name, j.GroupTable, given, leastGroups)
		}
		p.unsplit = given
		t.guessGroups()
	}
	var groups [][]int
	numbers := map[string]int{}
	for row, label := range t.groups {
		if _, known := numbers[label]; !known {
			numbers[label], groups = len(groups), append(groups, nil)
		}
		groups[numbers[label]] = append(groups[numbers[label]], row)
	}
	p.groups = len(groups)
	random := keyOf(j, splitDraws).Stream(0)
	groups = pick(groups, random.Perm(len(groups)))
	for held := 0; held < p.groups/5 && (held < testableGroups || len(tests) < min(len(t.groups)/10, mostTests)); held++ {
		tests, groups = append(tests, groups[0]...), groups[1:]
	}
	p.folds = min(len(groups), mostFolds)
	folds = make([][]int, p.folds)
	for i, group := range groups {
		folds[i%p.folds] = append(folds[i%p.folds], group...)
	}
	for i, fold := range folds {
		folds[i] = pick(fold, random.Perm(len(fold)))
	}
	return pick(tests, random.Perm(len(tests))[:min(len(tests), mostTests)]), folds, nil
}
