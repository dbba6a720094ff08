package infer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/params"
	"galaxynet/src/numerics/distributions"
	"galaxynet/src/surveys/inference"
	"galaxynet/src/surveys/suite"
)

func readInputs(j *job.Job) (*inference.Inputs, error) {
	if _, err := distributions.Parse(j.Priors); err != nil { // a mistake in the keys is named before a missing table
		return nil, err
	}
	keys, err := withDefaultTables(j)
	if err != nil {
		return nil, err
	}
	settle := func(used *params.Parameters) { used.Inference = keys } // infer.param records the tables that were read
	j.Settle(settle)
	j.NoteInputs(keys.ParameterTable, keys.SummaryTable, keys.GroupTable, keys.ObservedSummary)
	return inference.Read(&inference.Setup{
		Inference: keys, Prior: j.Prior, Seed: j.Seed,
		MeasurementOf: func(path string) *suite.Measurement { return measurementOf(j, path) },
		World:         j.World, Pool: j.Pool, Monitor: monitor{j},
	})
}

// withDefaultTables is the keys, with the files that simulate and summarise write for those that were not given.
func withDefaultTables(j *job.Job) (params.Inference, error) {
	keys := j.Inference
	if keys.ParameterTable == "" && keys.SummaryTable == "" {
		if !exists(j.Path(suite.ParametersName)) {
			return keys, fmt.Errorf("there is no %s: run `galaxynet simulate` first, or give ParameterTable and SummaryTable",
				j.Path(suite.ParametersName))
		}
		if exists(j.Path(suite.GroupsName)) {
			keys.GroupTable = cmp.Or(keys.GroupTable, j.Path(suite.GroupsName))
		}
		if readRecord(j.Path("simulate.json")).Synthetic {
			j.MarkSynthetic()
		}
	}
	keys.ParameterTable = cmp.Or(keys.ParameterTable, j.Path(suite.ParametersName))
	keys.SummaryTable = cmp.Or(keys.SummaryTable, j.Path(suite.SummariesName))
	if keys.ObservedSummary == "" {
		keys.ObservedSummary = j.Path(suite.ObservedName)
		if !exists(keys.ObservedSummary) {
			return keys, fmt.Errorf("give ObservedSummary, a file with a row like those of %s, or run `galaxynet summarise` first",
				keys.SummaryTable)
		}
	}
	return keys, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// record is what infer takes from simulate.json and summarise.json.
type record struct {
	Synthetic   bool
	Measurement *suite.Measurement
}

// readRecord gives an empty one for a file that is missing or damaged.
func readRecord(path string) (r record) {
	content, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(content, &r) != nil {
		return record{}
	}
	return r
}

// measurementOf looks for the record of a table beside it, and in the folder of results. Tables from other programs have none.
func measurementOf(j *job.Job, path string) *suite.Measurement {
	for _, folder := range []string{filepath.Dir(path), j.Path("")} {
		for _, name := range []string{"simulate.json", "summarise.json"} {
			measurement := readRecord(filepath.Join(folder, name)).Measurement
			if measurement == nil {
				continue
			}
			if digest, err := suite.FileDigest(path); err == nil && digest == measurement.Table {
				return measurement
			}
		}
	}
	return nil
}
