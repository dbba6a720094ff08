package simulate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/clustering/pointfile"
	"galaxynet/src/commands/job"
	"galaxynet/src/formats/params"
	"galaxynet/src/formats/signature"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/kdtree"
	"galaxynet/src/surveys/sky"
	"galaxynet/src/surveys/spectra"
	"galaxynet/src/surveys/summary"
)

// leastGalaxies are the fewest that show any clustering.
const leastGalaxies = 10

// catalogueKind is what GalaxyFile holds.
type catalogueKind int

const (
	inBox    catalogueKind = iota // x y z
	onSky                         // ra dec z
	snapshot                      // of populate or EMERGE
)

// observed is the galaxies of GalaxyFile.
type observed struct {
	spectra.Points
	redshifts []float64 // holds that of a snapshot; nil for a table
}

// readGalaxies completes the plan for them.
func readGalaxies(j *job.Job, plan *summary.Plan) (galaxies observed, err error) {
	j.NoteInputs(j.GalaxyFile)
	kind, err := recognise(j)
	if err == nil {
		err = checkSummariseKeys(j, plan, kind)
	}
	if err != nil {
		return galaxies, err
	}
	switch kind {
	case onSky:
		galaxies.Points, err = readSurvey(j, plan)
	case snapshot:
		galaxies, err = readSnapshot(j, plan)
	default:
		galaxies.Places, err = readBox(j, plan)
	}
	switch count := len(galaxies.Places); {
	case err != nil:
	case count == 0:
		err = fmt.Errorf("%s has no galaxy to summarise", j.GalaxyFile)
	case count < leastGalaxies && !j.AllowFewGalaxies:
		err = fmt.Errorf("%s has too few galaxies to summarise, %d after any cuts: insist with AllowFewGalaxies=yes", j.GalaxyFile, count)
	}
	return galaxies, err
}

// recognise goes by the file's format and columns, or else by the keys.
func recognise(j *job.Job) (catalogueKind, error) {
	start, err := signature.Read(j.GalaxyFile)
	if err != nil {
		return 0, err
	}
	kind := inBox
	switch {
	case start == signature.HDF5:
		kind = snapshot
	case !strings.HasPrefix(start, signature.NumPy):
		t, err := sky.Header(j.GalaxyFile)
		if err != nil {
			return 0, err
		}
		if t.Column("ra").Index >= 0 || t.Column("x").Index < 0 && isSurvey(j) {
			return onSky, nil
		}
		if velocity := t.Column("vz", "Z_vel", "vel_z"); velocity.Index >= 0 {
			return 0, fmt.Errorf("%s: the column %s would be ignored, as positions are taken as they stand: shift them to redshift space "+
				"along z, as simulate does, and remove the velocities", j.GalaxyFile, velocity.Name)
		}
	}
	if isSurvey(j) {
		return 0, fmt.Errorf("%s is a periodic box, but the keys describe a survey; simulate observes boxes", j.GalaxyFile)
	}
	return kind, nil
}

func readBox(j *job.Job, plan *summary.Plan) ([]r3.Vec, error) {
	size := j.BoxSize * j.UnitLengthInMpc
	if math.IsNaN(size) {
		return nil, fmt.Errorf("give BoxSize if %s holds x y z, or RedshiftRange if it holds ra dec z", j.GalaxyFile)
	}
	places, err := pointfile.Positions(j.GalaxyFile, size, j.Pool.Size())
	if err == nil && !j.AllowRepeatedGalaxies {
		err = kdtree.CheckRepeats(j.GalaxyFile, len(places), func(i int) r3.Vec { return places[i] })
	}
	if err != nil || len(places) == 0 {
		return nil, err
	}
	return places, plan.InBox(size)
}

func readSnapshot(j *job.Job, plan *summary.Plan) (galaxies observed, err error) {
	sources, err := catalogue.Open([]string{j.GalaxyFile}, j.Input, &j.Simulation, alone(j, nil))
	if err != nil {
		return galaxies, err
	}
	if sources[0].Synthetic {
		j.MarkSynthetic()
	}
	box, err := halobox.Stellar(sources[0], schema.VZ.Set()|sampleFields(j.Sample), nil)
	if err != nil {
		return galaxies, err
	}
	sample, err := box.Galaxies(halobox.Keys{Sample: j.Sample}, random.NewKey(j.Seed, random.Survey))
	if err != nil {
		return galaxies, err
	}
	galaxies.Places = halobox.InRedshiftSpace(box.Header, sample, 0)
	galaxies.redshifts = []float64{box.Redshift()}
	return galaxies, plan.InBox(halobox.Size(box.Header))
}

func readSurvey(j *job.Job, plan *summary.Plan) (none spectra.Points, err error) {
	file, err := sky.Read(j.GalaxyFile, j.Pool.Size())
	if err == nil && !j.AllowRepeatedGalaxies {
		err = file.CheckRepeats()
	}
	if err != nil {
		return none, err
	}
	keys := j.Selection
	if keys.RedshiftRange == nil {
		if keys.RedshiftRange, err = redshiftRange(file); err != nil {
			return none, err
		}
		settle := func(used *params.Parameters) { used.Selection = keys }
		j.Settle(settle)
	}
	selection, err := sky.NewSelection(keys)
	if err != nil {
		return none, err
	}
	j.NoteInputs(selection.Files...)
	read := len(file.Objects)
	galaxies := selection.Keep(file.Objects)
	if len(galaxies) == 0 {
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
		if asksForSpectra(j) || !plan.WithoutSpectra() {
			return none, errors.New(reason)
		}
		j.Printf("Measuring the density and the voids: %s", reason)
	}
	if !plan.NeedsSpectra() && slices.ContainsFunc(galaxies, func(o sky.Object) bool { return o.Weight != 1 }) {
		return none, fmt.Errorf("%s has weights, which count only in the spectra: measure those too, with RandomFile or MaskFile, "+
			"or remove the weights", j.GalaxyFile)
	}
	if err := survey.CheckFKP(file); err != nil {
		return none, err
	}
	if err := plan.InSurvey(j.Pool, survey); err != nil {
		return none, err
	}
	return plan.Points(galaxies), nil
}

// redshiftRange is that of a catalogue's galaxies that recede.
func redshiftRange(file *sky.Catalogue) ([]float64, error) {
	low := math.Inf(1)
	high := 0.0
	for _, o := range file.Objects {
		if o.Redshift > 0 {
			low, high = min(low, o.Redshift), max(high, o.Redshift)
		}
	}
	if low >= high {
		return nil, fmt.Errorf("%s has no galaxy to summarise, or all at one redshift", file.Path)
	}
	return []float64{low, high}, nil
}

func asksForSpectra(j *job.Job) bool {
	changed := j.Changed("Summary")
	return j.Typed("Summaries") || changed["Summaries"]+changed["KBins"]+changed["Multipoles"] != ""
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
