package forward

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/formats/params"
	"galaxynet/src/numerics/distributions"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/suite"
)

// Keys are those that set the simulations.
type Keys struct {
	params.Simulate
	params.Prior
	Galaxies halobox.Keys // where no prior varies them
	Seed     int64
}

// KeysOf picks them from all keys.
func KeysOf(p *params.Parameters) Keys {
	return Keys{Simulate: p.Simulate, Prior: p.Prior, Galaxies: halobox.Keys{Occupation: p.Occupation, Sample: p.Sample}, Seed: p.Seed}
}

// Design is each simulation's box and parameters.
type Design struct {
	Names      []string    // of the priors
	Parameters [][]float64 // by simulation, a value for each name
	Varied     []string    // those names that are keys of the galaxies; the others are columns of the boxes

	keys  Keys
	boxes *suite.Boxes
	draws [][]float64 // by simulation, a value for each of Varied
}

// NewDesign draws the galaxies' parameters from their priors, and takes the others from the boxes.
func NewDesign(keys Keys, boxes *suite.Boxes) (*Design, error) {
	priors, err := suite.Priors(keys.Priors)
	if err != nil {
		return nil, err
	}
	d := &Design{keys: keys, boxes: boxes}
	var drawn []distributions.Prior
	for _, p := range priors {
		if err := d.checkPrior(p); err != nil {
			return nil, err
		}
		d.Names = append(d.Names, p.Name)
		if boxes.Column(p.Name) < 0 {
			drawn = append(drawn, p)
			d.Varied = append(d.Varied, p.Name)
		}
	}
	for _, name := range boxes.Names {
		if params.Variable(name, "Occupation", "Sample") != "" {
			return nil, fmt.Errorf("%s has the column %s, but the galaxies' parameters come from the keys and Priors", boxes.Path, name)
		}
	}
	d.draws = suite.Draw(drawn, keys.Simulations, random.NewKey(keys.Seed, random.Survey))
	for simulation := range d.draws {
		d.Parameters = append(d.Parameters, d.parametersOf(simulation))
	}
	return d, d.checkExtremes()
}

// checkPrior refuses one that neither holds a column of the boxes nor varies a key of the galaxies.
func (d *Design) checkPrior(p distributions.Prior) error {
	if column := d.boxes.Column(p.Name); column >= 0 {
		for box, values := range d.boxes.Values {
			if p.Kind != distributions.Normal && p.Density(values[column]) == 0 {
				return fmt.Errorf("%s has %s = %g, outside its prior %v", d.boxes.Describe(box), p.Name, values[column], p)
			}
		}
		return nil
	}
	group := "Sample"
	if d.keys.GalaxyModel == "hod" {
		group = "Occupation"
	}
	if params.Variable(p.Name, group) == "" {
		return fmt.Errorf("the key Priors names %s, which is neither a column of BoxTable nor a number that GalaxyModel=%s varies: %s",
			p.Name, d.keys.GalaxyModel, strings.Join(params.Variables(group), ", "))
	}
	return nil
}

func (d *Design) parametersOf(simulation int) (values []float64) {
	for _, name := range d.Names {
		if column := d.boxes.Column(name); column >= 0 {
			values = append(values, d.boxes.Values[d.Box(simulation)][column])
		} else {
			values = append(values, d.draws[simulation][slices.Index(d.Varied, name)])
		}
	}
	return values
}

// checkExtremes refuses priors whose least or greatest draws lie beyond what their keys allow.
func (d *Design) checkExtremes() error {
	least, greatest := slices.Clone(d.draws[0]), slices.Clone(d.draws[0])
	for _, draws := range d.draws {
		for k, value := range draws {
			least[k], greatest[k] = min(least[k], value), max(greatest[k], value)
		}
	}
	_, tooLow := d.keysWith(least)
	_, tooHigh := d.keysWith(greatest)
	return cmp.Or(tooLow, tooHigh)
}

func (d *Design) keysWith(values []float64) (halobox.Keys, error) {
	fixed := params.Parameters{Occupation: d.keys.Galaxies.Occupation, Sample: d.keys.Galaxies.Sample}
	varied, err := fixed.Varied(d.Varied, values)
	if err != nil {
		return halobox.Keys{}, err
	}
	return KeysOf(varied).Galaxies, nil
}

// GalaxyKeys are those of one simulation.
func (d *Design) GalaxyKeys(simulation int) (halobox.Keys, error) {
	return d.keysWith(d.draws[simulation])
}

// Box is that of a simulation. Each box has a run of them, so that it is read once.
func (d *Design) Box(simulation int) int { return simulation * len(d.boxes.Files) / d.keys.Simulations }

// Marginalised names the boxes' parameters that have no prior, and so stay out of Parameters.
func (d *Design) Marginalised() []string {
	return slices.DeleteFunc(slices.Clone(d.boxes.Names), func(column string) bool {
		return slices.ContainsFunc(d.Names, func(name string) bool { return strings.EqualFold(name, column) })
	})
}

// CheckResolution refuses priors that put many galaxies of a halo occupation into haloes which the first box,
// with these snapshots, does not resolve. A wide prior may have a few simulations there.
func (d *Design) CheckResolution(snapshots []halobox.Snapshot) error {
	const mostMissing, mostSimulations, mostTried = 0.1, 0.1, 1000
	tried := min(len(d.draws), mostTried)
	failed := 0
	for simulation := range tried {
		keys, err := d.GalaxyKeys(simulation)
		if err != nil {
			return err
		}
		resolves := func(s halobox.Snapshot) bool { return !(s.Unresolved(keys) > mostMissing) }
		if !slices.ContainsFunc(snapshots, resolves) {
			failed++
		}
	}
	if share := float64(failed) / float64(tried); share > mostSimulations {
		return fmt.Errorf("%s lacks the light haloes of over %g%% of the galaxies in %.0f%% of the simulations: "+
			"raise HOD_LogMmin or lower HOD_Sigma, or take boxes that resolve more", d.boxes.Describe(0), 100*mostMissing, 100*share)
	}
	return nil
}
