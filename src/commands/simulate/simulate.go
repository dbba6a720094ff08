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
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/sky"
	"galaxynet/src/surveys/spectra"
	"galaxynet/src/surveys/suite"
	"galaxynet/src/surveys/summary"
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

type simulator struct {
	*design
	plan *summary.Plan
	cone *sky.Cone // or else the boxes are measured whole
}

func catalogueName(simulation int) string { return fmt.Sprintf("catalogue%d.csv", simulation) }

// Run is the command simulate.
func Run(j *job.Job) (*Results, error) {
	s, err := newSimulator(j)
	if err != nil {
		return nil, err
	}
	results := &Results{Simulations: j.Simulations, Boxes: min(len(s.Files), j.Simulations), Summaries: len(s.plan.Entries)}
	j.Printf("Drawing %d simulations from %d boxes, each with %d summaries", results.Simulations, results.Boxes, results.Summaries)
	done, err := s.runAll(results)
	if err != nil {
		return nil, err
	}
	summaries, groups := make([][]float64, j.Simulations), make([][]float64, j.Simulations)
	for i, o := range done.Outcomes {
		summaries[o.Simulation], groups[o.Simulation] = done.Values[i*results.Summaries:][:results.Summaries], []float64{float64(s.box(o.Simulation))}
		results.Galaxies += float64(o.Galaxies)
		if o.Galaxies == 0 {
			results.Empty++
		} else if o.Short {
			results.Short++
		}
		if o.Short && !j.AllowFewGalaxies { // the observation has the n(z), so to infer this simulation has failed
			summaries[o.Simulation] = slices.Repeat([]float64{math.NaN()}, results.Summaries)
		}
	}
	results.Galaxies /= float64(j.Simulations)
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
		{suite.ParametersName, s.names, s.parameters}, {suite.SummariesName, s.plan.Names(), summaries}, {suite.GroupsName, []string{"group"}, groups},
	}))
}

func newSimulator(j *job.Job) (s *simulator, err error) {
	s = new(simulator)
	if s.plan, err = summary.New(j.Parameters); err != nil {
		return nil, err
	}
	boxes, err := newLibrary(j)
	if err = j.World.Agree(err); err == nil {
		s.design, err = newDesign(boxes)
	}
	if err != nil {
		return nil, err
	}
	if err := s.checkKeys(); err != nil {
		return nil, err
	}
	var selection *sky.Selection
	if isSurvey(j) {
		if selection, err = sky.NewSelection(j.Selection); err == nil && j.DensityFile == "" {
			err = errors.New("a simulated survey needs DensityFile, its n(z)")
		}
		if err = j.World.Agree(err); err != nil {
			return nil, err
		}
		j.NoteInputs(selection.Files...)
	}
	names := []string{suite.ParametersName, suite.SummariesName, suite.GroupsName}
	for i := range j.SavedCatalogues {
		names = append(names, catalogueName(i))
	}
	j.Supersede("catalogue[0-9]*.csv")
	if err = j.Prepare(names...); err == nil {
		err = s.inspect(selection == nil)
	}
	if err == nil && j.GalaxyModel == "hod" {
		err = j.World.OnRoot(s.checkResolution)
	}
	if err != nil {
		return nil, err
	}
	if selection == nil {
		err = s.plan.InBox(s.sizes[0])
	} else {
		err = s.layCone(selection)
	}
	return s, cmp.Or(err, s.checkSize())
}

// layCone completes the plan for a survey, if the boxes can make it. Every rank calls it.
func (s *simulator) layCone(selection *sky.Selection) error {
	defer s.Time("randoms")()
	survey, err := sky.New(s.Pool, selection, nil)
	if err = s.World.Agree(err); err != nil {
		return err
	}
	describe(s.Job, survey)
	const mostCopies = 1e4
	size := slices.Min(s.sizes)
	if survey.Volume() > mostCopies*math.Pow(size, 3) {
		return fmt.Errorf("this survey would take over %g copies of a box of %.4g Mpc/h", mostCopies, size)
	}
	s.cone = sky.NewCone(s.Pool, survey, size)
	if err := errors.Join(s.checkVolume(), s.checkEpochs()); err != nil {
		return err
	}
	if err := s.plan.InSurvey(s.Pool, survey); err != nil {
		return err
	}
	survey.Randoms = nil // their modes are all that is needed from here on
	if s.AllowFewGalaxies {
		return nil
	}
	return s.World.OnRoot(s.checkDensity)
}

func (s *simulator) report(r *Results) error {
	if r.Empty == r.Simulations {
		return errors.New("no simulation has any galaxy: compare the masses in the keys and Priors with those of the haloes")
	}
	if s.cone != nil {
		r.Repeated = s.cone.Repeated
		if 2*(r.Short+r.Empty) > r.Simulations && !s.AllowFewGalaxies {
			return s.tooFewGalaxies(r.Short+r.Empty, r.Simulations)
		}
	}
	s.Printf("A simulation has %.0f galaxies on average", r.Galaxies)
	if r.Empty > 0 {
		s.Printf("%d simulations have no galaxy; their rows of %s are NaN", r.Empty, suite.SummariesName)
	}
	if r.Short > 0 && s.AllowFewGalaxies {
		s.Printf("%d simulations have too few galaxies for DensityFile; they keep all that they have", r.Short)
	} else if r.Short > 0 {
		s.Printf("%d simulations have too few galaxies for DensityFile; their rows are NaN, so infer rules their parameters out", r.Short)
	}
	return nil
}

// measurement adds the time of periodic boxes and the cuts of a stellar sample to the plan's.
func (s *simulator) measurement(summaries [][]float64) (*suite.Measurement, error) {
	m, err := s.plan.Measurement(summaries)
	if err != nil {
		return nil, err
	}
	if s.GalaxyModel != "hod" {
		recordCuts(m, s.Parameters, s.varied)
	}
	if s.cone == nil {
		redshifts := slices.Concat(s.redshifts...)
		m.Redshifts = []float64{slices.Min(redshifts), slices.Max(redshifts)}
	}
	return m, nil
}

// observation is the galaxies of one simulation.
type observation struct {
	spectra.Points
	objects []sky.Object // in a survey
	short   bool
}

// observe draws a simulation whose box is in memory. It follows from the seed and its number alone.
func (s *simulator) observe(simulation int) (o observation, err error) {
	key := random.NewKey(s.Seed, random.Survey).With(-2).With(int64(simulation))
	keys, err := s.Varied(s.varied, s.draws[simulation])
	if err != nil {
		return o, err
	}
	if s.cone != nil {
		o.objects, o.short, err = s.cone.Observe(s.snapshots, keys, key)
		o.Points = s.plan.Points(o.objects)
		return o, err
	}
	galaxies, err := s.snapshots[0].Galaxies(keys, key.With(0))
	if err == nil {
		o.Places = halobox.InRedshiftSpace(s.snapshots[0].Header, galaxies, halobox.Orientation(key.With(1)%halobox.Orientations))
	}
	return o, err
}

// outcome is what a simulation tells beside its summaries.
type outcome struct {
	Simulation, Galaxies int
	Short                bool
}

func (s *simulator) runOne(pool *threads.Pool, simulation int) (outcome, []float64, error) {
	var measured summary.Result
	o, err := s.observe(simulation)
	if err == nil {
		measured, err = s.plan.Measure(pool, o.Points)
	}
	if err != nil {
		err = fmt.Errorf("simulation %d, with %v = %v: %w", simulation, s.names, s.parameters[simulation], err)
	}
	return outcome{simulation, len(o.Places), o.short}, measured.Values, err
}

func (s *simulator) catalogue(simulation int) ([]byte, error) {
	if err := s.hold(s.box(simulation)); err != nil {
		return nil, err
	}
	o, err := s.observe(simulation)
	if err != nil {
		return nil, err
	}
	if s.cone != nil {
		return sky.CSV(o.objects)
	}
	var rows [][]float64
	for _, p := range o.Places {
		rows = append(rows, []float64{p.X, p.Y, p.Z})
	}
	return table.Exact([]string{"x", "y", "z"}, rows)
}
