package simulate

import (
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/formats/params"
	"galaxynet/src/numerics/distributions"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/suite"
)

// design is each simulation's box and parameters.
type design struct {
	*library
	names      []string    // of the priors
	parameters [][]float64 // by simulation
	varied     []string    // the keys among the names
	draws      [][]float64
}

// box gives each box a run of simulations, so that it is read once.
func (d *design) box(simulation int) int { return simulation * len(d.Files) / d.Simulations }

func newDesign(l *library) (*design, error) {
	priors, err := suite.Priors(l.Parameters)
	if err != nil {
		return nil, err
	}
	d, group := &design{library: l}, "Sample"
	if l.GalaxyModel == "hod" {
		group = "Occupation"
	}
	var drawn []distributions.Prior
	for _, p := range priors {
		d.names = append(d.names, p.Name)
		switch column := l.column(p.Name); {
		case column >= 0:
			for box, values := range l.Values {
				if p.Kind != distributions.Normal && p.Density(values[column]) == 0 {
					return nil, fmt.Errorf("%s has %s = %g, outside its prior %v", l.describe(box), p.Name, values[column], p)
				}
			}
		case params.Variable(p.Name, group) != "":
			drawn, d.varied = append(drawn, p), append(d.varied, p.Name)
		default:
			return nil, fmt.Errorf("the key Priors names %s, which is neither a column of BoxTable nor a number that GalaxyModel=%s varies: %s",
				p.Name, l.GalaxyModel, strings.Join(params.Variables(group), ", "))
		}
	}
	for _, name := range l.Names {
		if params.Variable(name, "Occupation", "Sample") != "" {
			return nil, fmt.Errorf("%s has the column %s, but the galaxies' parameters come from the keys and Priors", l.BoxTable, name)
		} else if distributions.Index(priors, name) < 0 {
			l.Printf("The boxes' %s has no prior, so it stays out of %s, and infer marginalises over it", name, suite.ParametersName)
		}
	}
	d.draws, d.parameters = suite.Draw(drawn, l.Simulations, random.NewKey(l.Seed, random.Survey)), make([][]float64, l.Simulations)
	extremes := [2][]float64{append([]float64{}, d.draws[0]...), append([]float64{}, d.draws[0]...)}
	for i, draws := range d.draws {
		for k, value := range draws {
			extremes[0][k], extremes[1][k] = min(extremes[0][k], value), max(extremes[1][k], value)
		}
		for _, name := range d.names {
			if column := l.column(name); column >= 0 {
				d.parameters[i] = append(d.parameters[i], l.Values[d.box(i)][column])
			} else {
				d.parameters[i], draws = append(d.parameters[i], draws[0]), draws[1:]
			}
		}
	}
	var keys *params.Parameters
	for _, values := range extremes {
		if keys, err = l.Varied(d.varied, values); err != nil {
			return nil, err
		}
	}
	return d, l.chooseGalaxies(keys, d.varied)
}

// checkResolution refuses priors that put many galaxies into haloes which the first box does not resolve.
// A wide prior may have a few simulations there.
func (d *design) checkResolution() error {
	const mostMissing, mostSimulations, mostTried = 0.1, 0.1, 1000
	if err := d.hold(0); err != nil {
		return err
	}
	tried, failed := d.draws[:min(len(d.draws), mostTried)], 0.0
	for _, values := range tried {
		keys, err := d.Varied(d.varied, values)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(d.snapshots, func(s halobox.Snapshot) bool { return !(s.Unresolved(keys) > mostMissing) }) {
			failed++
		}
	}
	if share := failed / float64(len(tried)); share > mostSimulations {
		return fmt.Errorf("%s lacks the light haloes of over %g%% of the galaxies in %.0f%% of the simulations: "+
			"raise HOD_LogMmin or lower HOD_Sigma, or take boxes that resolve more", d.describe(0), 100*mostMissing, 100*share)
	}
	return nil
}
