package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/sbinet/npyio/npy"

	"galaxynet/src/catalogue"
	"galaxynet/src/csvfile"
	"galaxynet/src/draw"
	"galaxynet/src/halobox"
	"galaxynet/src/hdf5"
	"galaxynet/src/job"
	"galaxynet/src/mpi"
	"galaxynet/src/points"
	"galaxynet/src/sky"
	"galaxynet/src/spectra"
	"galaxynet/src/suite"
	"galaxynet/src/summary"
)

const binsName, voidsName = "summary.csv", "voids.csv"

// Summarised joins the summary of summarise.
type Summarised struct {
	Galaxies  int     `json:"galaxies"`
	Voids     int     `json:"voids"`
	ShotNoise float64 `json:"shot_noise"`
}

// Summarise is the command, which measures one catalogue on the threads of rank 0.
func Summarise(j *job.Job) (*Summarised, error) {
	plan, err := summary.New(j.Parameters)
	if j.GalaxyFile == "" {
		err = errors.Join(errors.New("give GalaxyFile"), err)
	}
	if err != nil {
		return nil, err
	}
	var galaxies spectra.Points
	if err := j.World.OnRoot(func() (err error) {
		defer j.Time("read")()
		galaxies, err = readGalaxies(j, plan)
		return err
	}); err != nil {
		return nil, err
	}
	findsVoids := []bool{plan.FindsVoids()} // rank 0 may have left summaries out
	mpi.Broadcast(j.World, 0, findsVoids)
	j.Supersede(voidsName)
	if err := j.Prepare(suite.ObservedName, binsName, voidsName); err != nil {
		return nil, err
	}
	results := &Summarised{Galaxies: len(galaxies.Places)}
	var measured summary.Result
	if err := j.World.OnRoot(func() (err error) {
		defer j.Time("measure")()
		measured, err = plan.Measure(j.Pool, galaxies)
		return err
	}); err != nil {
		return nil, err
	}
	results.Voids, results.ShotNoise = len(measured.Voids), measured.ShotNoise
	if j.Printf("Measured %d numbers of %d galaxies", len(measured.Values), results.Galaxies); findsVoids[0] {
		j.Printf("Found %d voids", results.Voids)
	}
	err = cmp.Or(j.Write(suite.ObservedName, func() ([]byte, error) { return csvfile.Exact(plan.Names(), [][]float64{measured.Values}) }),
		j.Write(binsName, func() ([]byte, error) { return plan.Table(measured), nil }))
	if err == nil && findsVoids[0] {
		err = j.Write(voidsName, func() ([]byte, error) { return plan.VoidTable(measured) })
	}
	return results, err
}

// readGalaxies tells a survey from a box, and completes the plan for it.
func readGalaxies(j *job.Job, plan *summary.Plan) (galaxies spectra.Points, err error) {
	j.NoteInputs(j.GalaxyFile)
	signature, err := catalogue.Signature(j.GalaxyFile)
	if err != nil {
		return galaxies, err
	}
	isSnapshot := signature == hdf5.Signature
	inBox, onSky := isSnapshot || strings.HasPrefix(signature, string(npy.Magic[:])), isSurvey(j)
	if !inBox {
		t, err := sky.Header(j.GalaxyFile)
		if err != nil {
			return galaxies, err
		}
		hasAngles := t.Column("ra").Index >= 0
		inBox, onSky = t.Column("x").Index >= 0 && !hasAngles, onSky || hasAngles
	}
	if !isSnapshot && !(math.IsNaN(j.SampleLogMass) && math.IsNaN(j.SampleLogSSFR)) {
		j.Printf("Note: %s has no stellar masses, so all its galaxies count", j.GalaxyFile)
	}
	size := j.BoxSize * j.UnitLengthInMpc
	switch {
	case inBox && onSky:
		return galaxies, fmt.Errorf("%s is a periodic box, but the keys describe a survey; simulate observes boxes", j.GalaxyFile)
	case onSky:
		return readSurvey(j, plan)
	case isSnapshot:
		galaxies, size, err = readSnapshot(j)
	case math.IsNaN(size):
		return galaxies, fmt.Errorf("give BoxSize if %s holds x y z, or RedshiftRange if it holds ra dec z", j.GalaxyFile)
	default:
		galaxies.Places, err = points.Places(j.GalaxyFile, size, j.Pool.Size())
	}
	if err == nil && len(galaxies.Places) == 0 {
		err = fmt.Errorf("%s has no galaxy to summarise", j.GalaxyFile)
	}
	if err != nil {
		return galaxies, err
	}
	return galaxies, plan.InBox(size)
}

func readSnapshot(j *job.Job) (galaxies spectra.Points, size float64, err error) {
	sources, err := catalogue.Open([]string{j.GalaxyFile}, j.Input, &j.Simulation, alone(j, nil))
	if err != nil {
		return galaxies, 0, err
	}
	if sources[0].Synthetic {
		j.MarkSynthetic()
	}
	snapshot, err := halobox.Stellar(sources[0], catalogue.VZ.Set()|sampleFields(j.Parameters), nil)
	if err != nil {
		return galaxies, 0, err
	}
	sample, err := snapshot.Galaxies(j.Parameters, draw.NewKey(j.Seed, draw.Survey))
	if err == nil {
		galaxies.Places = halobox.InRedshiftSpace(snapshot.Header, sample, 0)
	}
	return galaxies, halobox.Size(snapshot.Header), err
}

func readSurvey(j *job.Job, plan *summary.Plan) (none spectra.Points, err error) {
	galaxies, err := sky.Read(j.GalaxyFile, j.Pool.Size())
	if err != nil {
		return none, err
	}
	read := len(galaxies)
	if j.RedshiftRange == nil {
		low, high := math.Inf(1), 0.0
		for _, o := range galaxies {
			if o.Redshift > 0 {
				low, high = min(low, o.Redshift), max(high, o.Redshift)
			}
		}
		if j.RedshiftRange = []float64{low, high}; low >= high {
			return none, fmt.Errorf("%s has no galaxy to summarise, or all at one redshift", j.GalaxyFile)
		}
	}
	selection, err := sky.NewSelection(j.Selection)
	if err != nil {
		return none, err
	}
	j.NoteInputs(selection.Files...)
	if galaxies = selection.Keep(galaxies); len(galaxies) == 0 {
		return none, fmt.Errorf("%s has no galaxy to summarise: none of its %d lies within RedshiftRange and the masks", j.GalaxyFile, read)
	}
	j.Printf("%d of %d galaxies lie in the survey", len(galaxies), read)
	survey, err := sky.New(j.Pool, selection, galaxies)
	if err != nil {
		return none, err
	}
	describe(j, survey)
	if survey.Randoms == nil && plan.NeedsSpectra() {
		const reason = "the spectra of a survey need RandomFile or MaskFile"
		if !plan.WithoutSpectra() {
			return none, errors.New(reason)
		}
		j.Printf("Note: %s, and are left out", reason)
	}
	if err := plan.InSurvey(j.Pool, survey); err != nil {
		return none, err
	}
	return plan.Points(galaxies), nil
}

// isSurvey reports whether any key asks for one.
func isSurvey(j *job.Job) bool {
	return j.RedshiftRange != nil || j.VoidRedshiftBins != nil || j.MaskFile+j.VetoFiles+j.DensityFile+j.RandomFile != ""
}

func describe(j *job.Job, s *sky.Survey) {
	nside, pixels := s.Size()
	j.Printf("The survey has %.5g deg^2, %.3g (Mpc/h)^3 and %d randoms; its footprint is %d pixels at nside %d",
		s.Area*math.Pow(180/math.Pi, 2), s.Volume(), len(s.Randoms), pixels, nside)
}
