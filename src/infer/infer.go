// Package infer is the command infer: posteriors from tables of simulations, by ratio estimation.
package infer

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"galaxynet/src/figure"
	"galaxynet/src/job"
	"galaxynet/src/prior"
	"galaxynet/src/ratio"
)

const intervalsName = "intervals.csv"

// Results joins the summary.
type Results struct {
	Verdict     string      `json:"verdict"`
	Calibrated  bool        `json:"calibrated"`
	Training    int         `json:"training_simulations"`
	HeldOut     int         `json:"held_out_simulations"`
	Groups      int         `json:"groups"`
	Summaries   int         `json:"summaries"`
	Compressed  int         `json:"compressed_summaries"`
	Calibration []Check     `json:"calibration"`
	Posteriors  []Posterior `json:"posteriors"`
}

// Run is the command infer. Every rank holds the tables.
func Run(j *job.Job) (*Results, error) {
	p, err := newProblem(j)
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	settings, err := p.settings(j)
	if err != nil {
		return nil, err
	}
	outputs := append(figure.Files(cornerStem, ranksStem, coverageStem), intervalsName)
	for i := range p.observed {
		outputs = append(outputs, samplesName(i))
	}
	if err := j.Prepare(outputs...); err != nil {
		return nil, err
	}
	j.Supersede("samples-observation[0-9]*.csv")
	r := &Results{Training: len(p.training), HeldOut: len(p.tests), Groups: p.groups, Summaries: p.summaries, Compressed: len(p.tests[0].X)}
	compressed := ""
	if r.Compressed != r.Summaries {
		compressed = fmt.Sprintf(", compressed to %d", r.Compressed)
	}
	j.Printf("Training on %d simulations of %d summaries%s; %d are held out", r.Training, r.Summaries, compressed, r.HeldOut)

	estimator := learn(j, p.training, settings)
	c := calibrate(j, p, estimator)
	for i := range p.observed {
		posterior, err := sample(j, p, estimator, c, i)
		if err != nil {
			return nil, err
		}
		if err := j.Write(posterior.File, posterior.csv); err != nil {
			return nil, err
		}
		if i > 0 {
			posterior.samples = nil
		}
		r.Posteriors = append(r.Posteriors, posterior)
	}
	r.judge(j, p, c)
	for _, i := range r.Posteriors[0].Intervals {
		j.Printf("  %-16s median %.5g, 68%% in [%.5g, %.5g], 95%% in [%.5g, %.5g]", i.Name, i.Median, i.Within68[0], i.Within68[1], i.Within95[0], i.Within95[1])
	}
	j.Printf("%s", r.Verdict)
	if err := j.Write(intervalsName, func() ([]byte, error) { return intervalsCSV(r.Posteriors) }); err != nil {
		return nil, err
	}
	_, err = figure.Write(j, figure.Named{Stem: cornerStem, Figure: corner(r.Posteriors[0])},
		figure.Named{Stem: ranksStem, Figure: c.rankHistograms()}, figure.Named{Stem: coverageStem, Figure: c.coverageCurves()})
	return r, err
}

func learn(j *job.Job, simulations []ratio.Simulation, settings ratio.Settings) *ratio.Estimator {
	training := ratio.NewTraining(j.World, j.Pool, j.Seed, simulations, settings)
	stop, progress := j.Time("densities"), j.Progress("density", 0, training.Densities())
	training.LearnDensities(func(done int) { progress.Done(done, fmt.Sprintf("at most %d epochs each", settings.Epochs)) })
	progress.Close()
	stop()
	defer j.Time("contrasts")()
	return training.Contrast()
}

func (p *problem) settings(j *job.Job) (ratio.Settings, error) {
	s := ratio.Settings{Members: j.InferMembers, Folds: p.folds, Epochs: j.InferEpochs}
	if s.Members == 0 { // with many simulations, longer training gains more than further members do
		if s.Members = 2; p.groups < 5000 {
			s.Members = 4
		}
	}
	if s.Epochs == 0 { // 100 for 10,000 simulations
		s.Epochs = int(math.Ceil(100 * math.Pow(float64(len(p.training))/1e4, -0.3)))
	}
	for _, nodes := range j.InferLayers {
		if s.Hidden = append(s.Hidden, int(nodes)); nodes != math.Floor(nodes) || len(s.Hidden) > 16 {
			return s, fmt.Errorf("the key InferLayers must list 1 to 16 whole numbers, but is %v", j.InferLayers)
		}
	}
	for _, q := range p.parameters {
		s.Bounded = append(s.Bounded, q.simulated.Kind != prior.Normal)
	}
	return s, nil
}

// judge says in one sentence whether the posteriors can be trusted.
func (r *Results) judge(j *job.Job, p *problem, c calibration) {
	r.Verdict, r.Calibrated = c.verdict()
	r.Calibration = c.checks
	if p.unsplit > 0 {
		r.Calibrated = r.Calibrated && p.unsplit == 1
		r.Verdict += fmt.Sprintf(", but with only %d in GroupTable no group was held out, and the variance between groups is untested", p.unsplit)
	}
	var outside, sparse []string
	for i, posterior := range r.Posteriors {
		if name := p.observed[i].unmatched; name != "" {
			j.Printf("Observation %d differs in the summary %s, which is the same in all simulations", i+1, name)
		}
		if posterior.Outside {
			outside = append(outside, strconv.Itoa(i+1))
		} else if posterior.Effective < float64(min(j.PosteriorSamples, 1000))/2 {
			sparse = append(sparse, fmt.Sprintf("%s is worth only %.0f independent samples", posterior.File, posterior.Effective))
		}
	}
	switch several := len(r.Posteriors) > 1; {
	case outside == nil && several:
		r.Verdict += "; all observations lie within the simulations"
	case outside == nil:
		r.Verdict += "; the observation lies within the simulations"
	case several:
		r.Verdict += "; these observations lie OUTSIDE the simulations, so their posteriors cannot be trusted: " + listed(outside)
	default:
		r.Verdict += "; the observation lies OUTSIDE the simulations, so its posterior cannot be trusted"
	}
	if sparse != nil {
		r.Verdict += "; " + listed(sparse)
	}
	r.Verdict += "."
}

// listed joins some items, of which it names twelve at most.
func listed(items []string) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
