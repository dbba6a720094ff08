package fit

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/identity"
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

// madeFrom identifies what a model was fitted to by the values read, so that the same data in other files give the same model.
type madeFrom struct {
	Haloes       string `json:"haloes"`
	Observations string `json:"observations"`
}

// modelFile is a model's file, with this as a further member.
func (m madeFrom) modelFile(model *network.Model) ([]byte, error) {
	members, err := model.JSON()
	if err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Members  jsontext.Value `json:",embed"`
		MadeFrom madeFrom       `json:"made_from"`
	}{members, m}, jsontext.WithIndent(" "))
}

func (f *fitter) write(model *network.Model, best Outcome, tables map[string][]byte) error {
	f.Supersede(heldOutName, spreadName, "member[0-9][0-9][0-9].json") // the earlier model is kept, and holds its members
	from := madeFrom{
		Haloes:       identity.SHA256([]byte(shard.Digest(f.World, f.snapshots))),
		Observations: identity.SHA256(f.exact.Cells.Description()),
	}
	if err := f.WriteKeepingEarlier(network.FittedName, func() ([]byte, error) {
		file, err := from.modelFile(model)
		f.NoteModel(identity.SHA256(file))
		return file, err
	}); err != nil {
		return err
	}
	for i, member := range model.Members() {
		if err := f.Write(memberName(i), func() ([]byte, error) { return from.modelFile(member) }); err != nil {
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
