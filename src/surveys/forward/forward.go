// Package forward is the forward model of inference: it draws parameters from priors, puts galaxies into halo boxes,
// observes them in a periodic box or a light cone, and reduces them to summaries.
package forward

import (
	"fmt"

	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/sky"
	"galaxynet/src/surveys/spectra"
	"galaxynet/src/surveys/summary"
)

// simulationDraws is the sequence within which each simulation has its own. Packages sky and summary take those above it.
const simulationDraws = -2

// The sequences of a simulation in a periodic box.
const (
	galaxyDraws = iota
	orientationDraw
)

// Model runs the simulations of a design. Any threads may use it at once.
type Model struct {
	*Design
	Plan *summary.Plan
	Cone *sky.Cone // nil if the boxes are measured whole
}

// Catalogue is the galaxies of one simulation.
type Catalogue struct {
	spectra.Points
	Objects []sky.Object // in a survey
	Short   bool         // they were too few for its n(z)
}

// Outcome is what a simulation tells beside its summaries. Checkpoints hold these fields by name.
type Outcome struct {
	Simulation, Galaxies int
	Short                bool
}

// Observe draws the galaxies of a simulation in the snapshots of its box. They follow from the seed and its number alone.
func (m *Model) Observe(snapshots []halobox.Snapshot, simulation int) (c Catalogue, err error) {
	key := random.NewKey(m.keys.Seed, random.Survey).With(simulationDraws).With(int64(simulation))
	keys, err := m.GalaxyKeys(simulation)
	if err != nil {
		return c, err
	}
	if m.Cone != nil {
		c.Objects, c.Short, err = m.Cone.Observe(snapshots, keys, key)
		c.Points = m.Plan.Points(c.Objects)
		return c, err
	}
	galaxies, err := snapshots[0].Galaxies(keys, key.With(galaxyDraws))
	if err != nil {
		return c, err
	}
	orientation := halobox.Orientation(key.With(orientationDraw) % halobox.Orientations)
	c.Places = halobox.InRedshiftSpace(snapshots[0].Header, galaxies, orientation)
	return c, nil
}

// Simulate is Observe, followed by the measurement of the summaries.
func (m *Model) Simulate(pool *threads.Pool, snapshots []halobox.Snapshot, simulation int) (Outcome, []float64, error) {
	var measured summary.Result
	c, err := m.Observe(snapshots, simulation)
	if err == nil {
		measured, err = m.Plan.Measure(pool, c.Points)
	}
	if err != nil {
		return Outcome{}, nil, fmt.Errorf("simulation %d, with %v = %v: %w", simulation, m.Names, m.Parameters[simulation], err)
	}
	return Outcome{Simulation: simulation, Galaxies: len(c.Places), Short: c.Short}, measured.Values, nil
}
