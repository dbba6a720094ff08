package fit

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/optimiser"
	"galaxynet/src/fitting/overview"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/table"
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

func write(j *job.Job, in *inputs, startValues []float64, fitted *optimiser.Result) error {
	j.Supersede(heldOutName, spreadName, "member[0-9][0-9][0-9].json") // the earlier model is kept, and holds its members
	if err := writeModels(j, in, fitted.Model); err != nil {
		return err
	}
	tables := map[string]func() ([]byte, error){
		startName:   func() ([]byte, error) { return in.cells.CSV(startValues) },
		historyName: func() ([]byte, error) { return historyTable(fitted.History) },
	}
	if fitted.Trials != nil {
		tables[heldOutName] = func() ([]byte, error) { return in.cells.CSV(fitted.Trials[0].Predicted) }
	}
	if j.Ensemble > 1 {
		tables[spreadName] = func() ([]byte, error) { return in.cells.BandCSV(fitted.Values, fitted.Spread) }
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if err := j.Write(name, tables[name]); err != nil {
			return err
		}
	}
	comparison := overview.Comparison{Cells: in.cells, Model: fitted.Values}
	for _, point := range fitted.History {
		comparison.History = append(comparison.History, point.Loss)
	}
	return writeComparison(j, "fit", comparison)
}

func writeModels(j *job.Job, in *inputs, model *network.Model) error {
	from := madeFrom{
		Haloes:       identity.SHA256([]byte(shard.Digest(j.World, in.snapshots))),
		Observations: identity.SHA256(in.cells.Description()),
	}
	if err := j.WriteKeepingEarlier(network.FittedName, func() ([]byte, error) {
		file, err := from.modelFile(model)
		j.NoteModel(identity.SHA256(file))
		return file, err
	}); err != nil {
		return err
	}
	for i, member := range model.Members() {
		if err := j.Write(memberName(i), func() ([]byte, error) { return from.modelFile(member) }); err != nil {
			return err
		}
	}
	return nil
}

func historyTable(history []optimiser.Point) ([]byte, error) {
	rows := [][]string{{"evaluations", "loss"}}
	for _, point := range history {
		rows = append(rows, []string{fmt.Sprint(point.Evaluations), fmt.Sprint(point.Loss)})
	}
	return table.CSV(rows)
}

// writeComparison writes the table and the figure of model against observations.
func writeComparison(j *job.Job, stem string, comparison overview.Comparison) error {
	defer j.Time("figure")()
	comparison.Synthetic = j.Synthetic()
	if err := j.Write(stem+".csv", func() ([]byte, error) { return comparison.Cells.CSV(comparison.Model) }); err != nil {
		return err
	}
	return j.Write(stem+".png", comparison.PNG)
}
