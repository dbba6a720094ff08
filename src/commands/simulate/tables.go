package simulate

import (
	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
)

// output is one of the results whose rows belong together.
type output struct {
	name    string
	columns []string
	rows    [][]float64
}

// writeTables keeps the tables of an earlier run that differs, which may have taken days. Every rank calls it.
func writeTables(j *job.Job, tables []output) error {
	for _, t := range tables {
		if err := j.WriteKeepingEarlier(t.name, func() ([]byte, error) { return table.Exact(t.columns, t.rows) }); err != nil {
			return err
		}
	}
	return nil
}
