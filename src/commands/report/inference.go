package report

import (
	"fmt"
	"os"
	"strings"

	"galaxynet/src/commands/infer"
)

// mostPosteriors keeps the table short where there are many observations.
const mostPosteriors = 5

func (r *report) inference() {
	r.begin("Inference")
	results := summary[infer.Results](r, "infer")
	if reason := r.leftOut["infer"]; reason != "" && r.Verdict == noFit {
		r.Verdict = fmt.Sprintf("No verdict. The results of infer are left out, because %s.", reason)
	}
	if results == nil {
		return
	}
	r.add(item{Text: results.Verdict, Grade: "plain"})
	if r.Verdict == noFit {
		r.Verdict = results.Verdict
	}
	t := &pageTable{Header: []string{"Parameter", "Observation", "Median", "68%", "95%"}}
	for i, posterior := range results.Posteriors[:min(len(results.Posteriors), mostPosteriors)] {
		for _, p := range posterior.Intervals {
			decimals := decimalsOf((p.Within68[1] - p.Within68[0]) / 10)
			t.add(p.Name, fmt.Sprint(i+1), fixed(p.Median, decimals), interval(p.Within68[0], p.Within68[1], decimals),
				interval(p.Within95[0], p.Within95[1], decimals))
		}
	}
	if t.Rows != nil {
		r.add(item{Table: t, Text: "Central intervals of the posterior. The first observation's samples are in samples.csv."})
	}
	entries, err := os.ReadDir(r.job.Path(""))
	r.fail(err)
	for _, entry := range entries {
		stem, isPicture := strings.CutSuffix(entry.Name(), ".png")
		if isPicture && strings.HasPrefix(stem, "infer-") && r.isCurrent("infer", entry.Name()) {
			r.add(item{Heading: stem, Stem: stem})
		}
	}
}
