// Package simulate is the commands that feed infer: simulate, which summarises galaxies drawn for many
// parameters, and summarise, which does the same for one observed catalogue.
package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
	"galaxynet/src/surveys/forward"
	"galaxynet/src/surveys/sky"
	"galaxynet/src/surveys/suite"
)

// Results joins the summary.
type Results struct {
	Simulations int     `json:"simulations"`
	Boxes       int     `json:"boxes"`
	Summaries   int     `json:"summaries"`
	Galaxies    float64 `json:"mean_galaxies"`
	Empty       int     `json:"empty"`
	Short       int     `json:"short_of_density"`
	Repeated    float64 `json:"repeated_volume_share"`
	ResumedFrom int     `json:"resumed_from_simulation"`

	Measurement *suite.Measurement `json:"measurement"`
}

// simulator runs a forward model on the job's boxes.
type simulator struct {
	job     *job.Job
	library *library
	model   forward.Model
}

func catalogueName(simulation int) string { return fmt.Sprintf("catalogue%d.csv", simulation) }

// Run is the command simulate.
func Run(j *job.Job) (*Results, error) {
	s, err := newSimulator(j)
	if err != nil {
		return nil, err
	}
	results := &Results{Simulations: j.Simulations, Boxes: min(len(s.library.Files), j.Simulations), Summaries: len(s.model.Plan.Entries)}
	j.Printf("Drawing %d simulations from %d boxes, each with %d summaries", results.Simulations, results.Boxes, results.Summaries)
	done, err := s.runAll(results)
	if err != nil {
		return nil, err
	}
	summaries, groups := s.tabulate(done, results)
	if err := s.report(results); err != nil {
		return nil, err
	}
	err = j.World.OnRoot(func() (err error) {
		results.Measurement, err = s.measurement(summaries)
		return err
	})
	for i := 0; i < min(j.SavedCatalogues, j.Simulations) && err == nil; i++ {
		err = j.Write(catalogueName(i), func() ([]byte, error) { return s.catalogue(i) })
	}
	// Without priors the table of parameters is blank, so that an earlier one is never taken for this run's.
	return results, cmp.Or(err, writeTables(j, []output{
		{suite.ParametersName, s.model.Names, s.model.Parameters},
		{suite.SummariesName, s.model.Plan.Names(), summaries},
		{suite.GroupsName, []string{"group"}, groups},
	}))
}

// tabulate puts the finished simulations in order, and counts their galaxies and failures.
func (s *simulator) tabulate(done *state, r *Results) (summaries, groups [][]float64) {
	summaries = make([][]float64, r.Simulations)
	groups = make([][]float64, r.Simulations)
	for i, o := range done.Outcomes {
		summaries[o.Simulation] = done.Values[i*r.Summaries:][:r.Summaries]
		groups[o.Simulation] = []float64{float64(s.model.Box(o.Simulation))}
		r.Galaxies += float64(o.Galaxies)
		if o.Galaxies == 0 {
			r.Empty++
		} else if o.Short {
			r.Short++
		}
		if o.Short && !s.job.AllowFewGalaxies { // the observation has the n(z), so to infer this simulation has failed
			summaries[o.Simulation] = slices.Repeat([]float64{math.NaN()}, r.Summaries)
		}
	}
	r.Galaxies /= float64(r.Simulations)
	return summaries, groups
}

func (s *simulator) report(r *Results) error {
	if r.Empty == r.Simulations {
		return errors.New("no simulation has any galaxy: compare the masses in the keys and Priors with those of the haloes")
	}
	if s.model.Cone != nil {
		r.Repeated = s.model.Cone.Repeated
		if 2*(r.Short+r.Empty) > r.Simulations && !s.job.AllowFewGalaxies {
			return s.tooFewGalaxies(r.Short+r.Empty, r.Simulations)
		}
	}
	s.job.Printf("A simulation has %.0f galaxies on average", r.Galaxies)
	if r.Empty > 0 {
		s.job.Printf("%d simulations have no galaxy; their rows of %s are NaN", r.Empty, suite.SummariesName)
	}
	if r.Short > 0 && s.job.AllowFewGalaxies {
		s.job.Printf("%d simulations have too few galaxies for DensityFile; they keep all that they have", r.Short)
	} else if r.Short > 0 {
		s.job.Printf("%d simulations have too few galaxies for DensityFile; their rows are NaN, so infer rules their parameters out",
			r.Short)
	}
	return nil
}

// measurement adds the time of periodic boxes and the cuts of a stellar sample to the plan's.
func (s *simulator) measurement(summaries [][]float64) (*suite.Measurement, error) {
	m, err := s.model.Plan.Measurement(summaries)
	if err != nil {
		return nil, err
	}
	if s.job.GalaxyModel != "hod" {
		recordCuts(m, s.job.Parameters, s.model.Varied)
	}
	if s.model.Cone == nil {
		redshifts := slices.Concat(s.library.redshifts...)
		m.Redshifts = []float64{slices.Min(redshifts), slices.Max(redshifts)}
	}
	return m, nil
}

func (s *simulator) catalogue(simulation int) ([]byte, error) {
	o, err := s.observe(simulation)
	if err != nil {
		return nil, err
	}
	if s.model.Cone != nil {
		return sky.CSV(o.Objects)
	}
	var rows [][]float64
	for _, p := range o.Places {
		rows = append(rows, []float64{p.X, p.Y, p.Z})
	}
	return table.Exact([]string{"x", "y", "z"}, rows)
}

// observe reads the box of a simulation, and draws its galaxies.
func (s *simulator) observe(simulation int) (forward.Catalogue, error) {
	snapshots, err := s.library.load(s.model.Box(simulation))
	if err != nil {
		return forward.Catalogue{}, err
	}
	return s.model.Observe(snapshots, simulation)
}
