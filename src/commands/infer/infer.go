// Package infer is the command infer: posteriors from tables of simulations, by ratio estimation.
package infer

import (
	"fmt"
	"strings"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/figure"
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
	in, err := readInputs(j)
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	outputs := append(figure.Files(cornerStem, ranksStem, coverageStem), intervalsName)
	for i := range in.observed.Rows {
		outputs = append(outputs, samplesName(i))
	}
	if err := j.Prepare(outputs...); err != nil {
		return nil, err
	}
	j.Supersede("samples-observation[0-9]*.csv")
	p, estimator, c, err := train(j, in)
	if err != nil {
		return nil, err
	}
	r := &Results{Training: len(p.training), HeldOut: len(p.tests), Groups: p.groups, Summaries: p.summaries, Compressed: len(p.tests[0].X)}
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
	if err := r.judge(j, p, c); err != nil {
		return nil, err
	}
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

// listed joins some items, of which it names twelve at most.
func listed(items []string) string {
	const most = 12
	if len(items) == 0 {
		return "none"
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
