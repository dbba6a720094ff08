package simulate

import (
	"cmp"
	"errors"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/surveys/forward"
	"galaxynet/src/surveys/sky"
	"galaxynet/src/surveys/suite"
	"galaxynet/src/surveys/summary"
)

// newSimulator reads and checks all that it can before the long work begins. Every rank calls it.
func newSimulator(j *job.Job) (s *simulator, err error) {
	s = &simulator{job: j}
	if s.model.Plan, err = summary.New(j.Summary, j.VoidRedshiftBins); err != nil {
		return nil, err
	}
	s.library, err = newLibrary(j)
	if err := j.World.Agree(err); err != nil {
		return nil, err
	}
	if err := s.design(); err != nil {
		return nil, err
	}
	if err := s.checkKeys(); err != nil {
		return nil, err
	}
	selection, err := readSelection(j)
	if err != nil {
		return nil, err
	}
	names := []string{suite.ParametersName, suite.SummariesName, suite.GroupsName}
	for i := range j.SavedCatalogues {
		names = append(names, catalogueName(i))
	}
	j.Supersede("catalogue[0-9]*.csv")
	if err := j.Prepare(names...); err != nil {
		return nil, err
	}
	periodic := selection == nil
	if err := s.library.inspect(periodic); err != nil {
		return nil, err
	}
	if j.GalaxyModel == "hod" {
		if err := j.World.OnRoot(s.checkResolution); err != nil {
			return nil, err
		}
	}
	if periodic {
		err = s.model.Plan.InBox(s.library.sizes[0])
	} else {
		err = s.layCone(selection)
	}
	return s, cmp.Or(err, s.checkSize())
}

// design draws the parameters, and tells the library what the boxes must hold for them.
func (s *simulator) design() (err error) {
	if s.model.Design, err = forward.NewDesign(forward.KeysOf(s.job.Parameters), s.library.Boxes); err != nil {
		return err
	}
	for _, name := range s.model.Marginalised() {
		s.job.Printf("The boxes' %s has no prior, so it stays out of %s, and infer marginalises over it", name, suite.ParametersName)
	}
	first, err := s.model.GalaxyKeys(0)
	if err != nil {
		return err
	}
	return s.library.chooseGalaxies(first, s.model.Varied)
}

// readSelection gives nil for periodic boxes. Every rank calls it.
func readSelection(j *job.Job) (*sky.Selection, error) {
	if !isSurvey(j) {
		return nil, nil
	}
	selection, err := sky.NewSelection(j.Selection)
	if err == nil && j.DensityFile == "" {
		err = errors.New("a simulated survey needs DensityFile, its n(z)")
	}
	if err := j.World.Agree(err); err != nil {
		return nil, err
	}
	j.NoteInputs(selection.Files...)
	return selection, nil
}

// layCone completes the plan for a survey, if the boxes can make it. Every rank calls it.
func (s *simulator) layCone(selection *sky.Selection) error {
	j := s.job
	defer j.Time("randoms")()
	survey, err := sky.New(j.Pool, selection, nil)
	if err := j.World.Agree(err); err != nil {
		return err
	}
	describe(j, survey)
	size := slices.Min(s.library.sizes)
	if err := s.model.LayCone(j.Pool, survey, size); err != nil {
		return err
	}
	tooSmall := s.model.CheckVolume(size)
	if tooSmall == nil {
		j.Printf("Of the survey's volume, %.0f%% repeats another part", 100*s.model.Cone.Repeated)
	}
	if err := errors.Join(tooSmall, s.model.CheckRedshifts(s.library.redshifts)); err != nil {
		return err
	}
	if err := s.model.Plan.InSurvey(j.Pool, survey); err != nil {
		return err
	}
	survey.Randoms = nil // their modes are all that is needed from here on
	if j.AllowFewGalaxies {
		return nil
	}
	return j.World.OnRoot(s.checkDensity)
}
