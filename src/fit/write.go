package fit

import (
	"fmt"
	"maps"
	"slices"

	"galaxynet/src/figure"
	"galaxynet/src/job"
	"galaxynet/src/network"
)

// The tables that fit writes beside fit.csv.
const (
	startName   = "fit-start.csv"
	historyName = "fit-history.csv"
	heldOutName = "fit-held-out.csv"
	spreadName  = "fit-spread.csv"
)

func memberName(member int) string { return fmt.Sprintf("member%03d.json", member+1) }

func outputNames(j *job.Job) []string {
	names := []string{network.FittedName, "fit.csv", "fit.png", startName, historyName, heldOutName, spreadName}
	for member := range j.Ensemble {
		names = append(names, memberName(member))
	}
	return names
}

func (f *fitter) write(model *network.Model, best Outcome, tables map[string][]byte) error {
	f.Supersede(heldOutName, spreadName, "member[0-9][0-9][0-9].json") // the earlier model is kept, and holds its members
	if err := f.WriteKeepingEarlier(network.FittedName, model.JSON); err != nil {
		return err
	}
	for i, member := range model.Members() {
		if err := f.Write(memberName(i), member.JSON); err != nil {
			return err
		}
	}
	comparison := figure.Comparison{Cells: f.exact.Cells, Model: best.Values}
	tables[historyName] = []byte("evaluations,loss\n")
	for _, p := range best.History {
		tables[historyName], comparison.History = fmt.Appendf(tables[historyName], "%d,%g\n", p.Evaluations, p.Loss), append(comparison.History, p.Loss)
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if err := f.Write(name, func() ([]byte, error) { return tables[name], nil }); err != nil {
			return err
		}
	}
	return writeComparison(f.Job, "fit", comparison)
}
