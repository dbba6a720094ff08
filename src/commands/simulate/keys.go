package simulate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/params"
	"galaxynet/src/surveys/summary"
)

// unused collects the keys that a run has no use for, although its command has.
type unused struct {
	job     *job.Job
	changed map[string]string
	reasons []string // for keys on the command line
	inFile  []string
}

func newUnused(j *job.Job) *unused {
	return &unused{job: j, changed: j.Changed("Simulate", "Occupation", "Sample", "Selection", "Summary", "Input", "Simulation", "Model")}
}

// when says that some keys are of no use if a condition holds, and why.
func (u *unused) when(condition bool, reason string, keys ...string) {
	for _, key := range keys {
		if _, isChanged := u.changed[key]; !condition || !isChanged {
			continue
		}
		delete(u.changed, key)
		if u.job.Typed(key) {
			u.reasons = append(u.reasons, fmt.Sprintf("the command line gives %s, which is not used %s: leave it out", key, reason))
		} else {
			u.inFile = append(u.inFile, fmt.Sprintf("%s is not used %s", key, reason))
		}
	}
}

// refuse names those of the command line. A parameter file serves several runs, so its keys are only listed.
func (u *unused) refuse() error {
	if u.reasons != nil {
		return errors.New(strings.Join(u.reasons, "\n"))
	}
	for _, line := range u.inFile {
		u.job.Printf("%s: %s", u.job.File, line)
	}
	return nil
}

// inMeasuring notes the keys that both commands share.
func (u *unused) inMeasuring(plan *summary.Plan, onSky bool) {
	u.when(!onSky, "in a periodic box", "RandomFactor", "FiducialOmega0", "FKPPower", "CollisionAngle", "CollisionChance", "FootprintNside")
	u.when(u.job.RandomFile != "", "with RandomFile", "RandomFactor")
	u.when(!plan.NeedsSpectra(), "without power or cross in Summaries", "KBins", "Multipoles", "MeshOversampling", "FKPPower")
	u.when(!plan.FindsVoids(), "without voids or cross in Summaries", "VoidRadiusBins", "VoidTracers")
	u.when(!plan.Wants(summary.Voids), "without voids in Summaries", "VoidRedshiftBins")
	u.when(!plan.Wants(summary.Cross), "without cross in Summaries", "CrossVoidRadii")
}

func (s *simulator) checkKeys() error {
	j := s.job
	u := newUnused(j)
	isHOD := j.GalaxyModel == "hod"
	with := "with GalaxyModel=" + j.GalaxyModel
	acts := func(key string, value float64) bool { return value != 0 || slices.Contains(s.model.Varied, key) }
	u.inMeasuring(s.model.Plan, isSurvey(j))
	u.when(true, "by simulate, which takes catalogues", "TreefileName")
	u.when(true, "beside its prior", s.model.Varied...)
	u.when(isHOD, with, params.Variables("Sample")...)
	u.when(!isHOD, with, append(params.Variables("Occupation"), "HOD_AssemblyProperty")...)
	u.when(j.GalaxyModel != "network", with, "ModelFile", "MixDefinitions")
	u.when(!acts("HOD_AssemblyBias", j.HODAssemblyBias), "without HOD_AssemblyBias", "HOD_AssemblySplit", "HOD_AssemblyProperty")
	u.when(!acts("HOD_MuMmin", j.HODMuMmin) && !acts("HOD_MuM1", j.HODMuM1), "without HOD_MuMmin or HOD_MuM1", "HOD_PivotRedshift")
	return u.refuse()
}

func checkSummariseKeys(j *job.Job, plan *summary.Plan, kind catalogueKind) error {
	u := newUnused(j)
	u.inMeasuring(plan, kind == onSky)
	u.when(kind != snapshot, "for a table, which has no stellar masses", params.Variables("Sample")...)
	u.when(!j.Gave("SampleLogMass"), "without SampleLogMass", "SampleScatter")
	u.when(kind == onSky, "in a survey, whose distances follow from FiducialOmega0", params.Variables("Simulation")...)
	u.when(kind == inBox, "for positions in Mpc/h", "HubbleParam", "Omega0", "OmegaLambda", "OmegaBaryon")
	return u.refuse()
}
