package job

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
)

// redshiftTolerance is how far a catalogue may lie from the redshift that chooses it, as a share of 1 + z.
const redshiftTolerance = 0.01

// redshiftKey names the key that chooses this command's snapshots.
func (j *Job) redshiftKey() string {
	if params.Has(j.command.Name, "FitRedshifts") || j.command.Step && j.command.Name == "features" {
		return "FitRedshifts" // a chain makes the features that it will fit
	}
	return "OutputRedshifts"
}

// askedFor reports whether the redshifts are the user's own. A parameter file that lists the default
// ones, as every record of a run does, asks for nothing.
func (j *Job) askedFor(redshifts []float64) bool {
	sorted := slices.Sorted(slices.Values(redshifts))
	return j.Typed(j.redshiftKey()) || !slices.Equal(sorted, params.Defaults().FitRedshifts)
}

// chooseSnapshots takes the catalogues at the redshifts that the user asked for, or else all.
func (j *Job) chooseSnapshots(all []*catalogue.Snapshot, redshifts []float64) ([]*catalogue.Snapshot, error) {
	if !j.askedFor(redshifts) {
		return all, nil
	}
	chosen, absent := atRedshifts(all, redshifts)
	key := j.redshiftKey()
	switch {
	case absent == nil:
		if len(chosen) < len(all) {
			j.Printf("Taking the %d of %d snapshots that %s names", len(chosen), len(all), key)
		}
		return chosen, nil
	case j.Typed("HaloFiles") && !j.Typed(key):
		// The command line overrides the file, whose redshifts were meant for other haloes. The record must not repeat them.
		j.Printf("Taking all of HaloFiles, in place of the %s of %s", key, j.File)
		j.Settle(func(used *params.Parameters) {
			if key == "FitRedshifts" {
				used.Fitted = params.Defaults().Fitted
			} else {
				used.Written = params.Defaults().Written
			}
		})
		return all, nil
	}
	var held []string
	for _, s := range all {
		held = append(held, fmt.Sprint(s.Redshift()))
	}
	return nil, fmt.Errorf("the key %s asks for z = %v, but the catalogues are at z = %s: choose among those, or leave the key out",
		key, absent, strings.Join(held, ", "))
}

// atRedshifts returns the snapshots at some redshifts, in their own order, and the redshifts that have none.
func atRedshifts(all []*catalogue.Snapshot, redshifts []float64) (chosen []*catalogue.Snapshot, absent []float64) {
	wanted := map[*catalogue.Snapshot]bool{}
	for _, z := range redshifts {
		distance := func(s *catalogue.Snapshot) float64 { return math.Abs(s.Redshift()-z) / (1 + z) }
		nearest := slices.MinFunc(all, func(a, b *catalogue.Snapshot) int { return cmp.Compare(distance(a), distance(b)) })
		if distance(nearest) > redshiftTolerance {
			absent = append(absent, z)
		} else {
			wanted[nearest] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *catalogue.Snapshot) bool { return !wanted[s] }), absent
}
