// Package infer is the command infer: posteriors from tables of simulations, by ratio estimation.
package infer

import (
	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/plots"
	"galaxynet/src/formats/figure"
	"galaxynet/src/surveys/inference"
)

// Results joins the summary.
type Results struct {
	Verdict    string `json:"verdict"`
	Calibrated bool   `json:"calibrated"`
	inference.Sizes
	Calibration []inference.Check     `json:"calibration"`
	Posteriors  []inference.Posterior `json:"posteriors"`
}

// monitor shows an inference's messages, times and progress as the job's.
type monitor struct{ job *job.Job }

func (m monitor) Printf(format string, values ...any) { m.job.Printf(format, values...) }

func (m monitor) Time(stage string) func() { return m.job.Time(stage) }

func (m monitor) Count(unit string, steps int) (func(int, string), func()) {
	progress := m.job.Progress(unit, 0, steps)
	return progress.Done, progress.Close
}

// Run is the command infer.
func Run(j *job.Job) (*Results, error) {
	inputs, err := readInputs(j)
	if err := j.World.Agree(err); err != nil {
		return nil, err
	}
	outputs := append(figure.Files(cornerStem, ranksStem, coverageStem), intervalsName)
	for i := range inputs.Observations() {
		outputs = append(outputs, samplesName(i))
	}
	if err := j.Prepare(outputs...); err != nil {
		return nil, err
	}
	j.Supersede("samples-observation[0-9]*.csv")
	estimator, err := inputs.Train()
	if err != nil {
		return nil, err
	}
	r := &Results{Sizes: estimator.Sizes(), Calibration: estimator.Calibration.Checks}
	for i := range inputs.Observations() {
		posterior, err := estimator.Sample(i)
		if err != nil {
			return nil, err
		}
		posterior.File = samplesName(i)
		if err := j.Write(posterior.File, func() ([]byte, error) { return samplesCSV(posterior) }); err != nil {
			return nil, err
		}
		if i > 0 { // only the first is plotted
			posterior.Samples = nil
		}
		r.Posteriors = append(r.Posteriors, posterior)
	}
	if r.Verdict, r.Calibrated, err = estimator.Judge(r.Posteriors); err != nil {
		return nil, err
	}
	return r, report(j, r, estimator.Calibration)
}

func report(j *job.Job, r *Results, c inference.Calibration) error {
	for _, i := range r.Posteriors[0].Intervals {
		j.Printf("  %-16s median %.5g, 68%% in [%.5g, %.5g], 95%% in [%.5g, %.5g]",
			i.Name, i.Median, i.Within68[0], i.Within68[1], i.Within95[0], i.Within95[1])
	}
	j.Printf("%s", r.Verdict)
	if err := j.Write(intervalsName, func() ([]byte, error) { return intervalsCSV(r.Posteriors) }); err != nil {
		return err
	}
	_, err := plots.Write(j, figure.Named{Stem: cornerStem, Figure: corner(r.Posteriors[0])},
		figure.Named{Stem: ranksStem, Figure: rankHistograms(c)}, figure.Named{Stem: coverageStem, Figure: coverageCurves(c)})
	return err
}
