package simulate

import (
	"cmp"
	"errors"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
	"galaxynet/src/surveys/suite"
	"galaxynet/src/surveys/summary"
)

const binsName, voidsName = "summary.csv", "voids.csv"

// Summarised joins the summary of summarise.
type Summarised struct {
	Galaxies  int     `json:"galaxies"`
	Voids     int     `json:"voids"`
	ShotNoise float64 `json:"shot_noise"`

	Measurement *suite.Measurement `json:"measurement"`
}

// Summarise is the command, which measures one catalogue on the threads of rank 0.
func Summarise(j *job.Job) (*Summarised, error) {
	plan, err := summary.New(j.Summary, j.VoidRedshiftBins)
	if j.GalaxyFile == "" {
		err = errors.Join(errors.New("give GalaxyFile"), err)
	}
	if err != nil {
		return nil, err
	}
	var galaxies observed
	if err := j.World.OnRoot(func() (err error) {
		defer j.Time("read")()
		galaxies, err = readGalaxies(j, plan)
		return err
	}); err != nil {
		return nil, err
	}
	findsVoids := []bool{plan.FindsVoids()} // rank 0 may have left summaries out
	j.World.Broadcast(0, findsVoids)
	j.Supersede(voidsName)
	if err := j.Prepare(suite.ObservedName, binsName, voidsName); err != nil {
		return nil, err
	}
	results := &Summarised{Galaxies: len(galaxies.Places)}
	var measured summary.Result
	if err := j.World.OnRoot(func() (err error) {
		defer j.Time("measure")()
		if measured, err = plan.Measure(j.Pool, galaxies.Points); err != nil {
			return err
		}
		results.Measurement, err = plan.Measurement([][]float64{measured.Values})
		if err == nil && galaxies.redshifts != nil { // only a snapshot has a time and cuts
			results.Measurement.Redshifts = galaxies.redshifts
			recordCuts(results.Measurement, j.Parameters, nil)
		}
		return err
	}); err != nil {
		return nil, err
	}
	results.Voids = len(measured.Voids)
	results.ShotNoise = measured.ShotNoise
	j.Printf("Measured %d numbers of %d galaxies", len(measured.Values), results.Galaxies)
	if findsVoids[0] {
		j.Printf("Found %d voids", results.Voids)
	}
	err = cmp.Or(j.Write(suite.ObservedName, func() ([]byte, error) { return table.Exact(plan.Names(), [][]float64{measured.Values}) }),
		j.Write(binsName, func() ([]byte, error) { return plan.Table(measured) }))
	if err == nil && findsVoids[0] {
		err = j.Write(voidsName, func() ([]byte, error) { return plan.VoidTable(measured) })
	}
	return results, err
}
