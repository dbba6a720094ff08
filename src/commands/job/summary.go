package job

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"time"
)

// summary is COMMAND.json: the members of the command's own results, which may be nil, and those that all commands have.
type summary[Results any] struct {
	Results *Results `json:",embed"`
	Record
	Version   string             `json:"version"`
	Ranks     int                `json:"ranks"`
	Threads   int                `json:"threads"`
	Kernel    string             `json:"kernel"`
	Inputs    []string           `json:"inputs"`
	Synthetic bool               `json:"synthetic"`
	Seconds   map[string]float64 `json:"seconds"`
}

func (j *Job) summary[Results any](results *Results, record Record) ([]byte, error) {
	j.seconds["total"] = time.Since(j.started).Seconds()
	all := summary[Results]{
		Results: results, Record: record, Version: Version(), Ranks: j.World.Size, Threads: j.Pool.Size(), Kernel: j.Device.Name(),
		Inputs: append([]string{}, j.folder.allInputs()...), Synthetic: j.synthetic, Seconds: j.seconds,
	}
	// The tags of the results follow version 1, in which omitempty leaves out a zero.
	return json.Marshal(all, jsonv1.DefaultOptionsV1(), jsontext.WithIndent(" "))
}
