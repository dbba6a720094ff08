package simulate

import (
	"galaxynet/src/commands/job"
	"galaxynet/src/formats/csvfile"
)

// table is one of the results whose rows belong together.
type table struct {
	name    string
	columns []string
	rows    [][]float64
}

// writeTables keeps the tables of an earlier run that differs, which may have taken days. Every rank calls it.
func writeTables(j *job.Job, tables []table) error {
	for _, t := range tables {
		if err := j.WriteKeepingEarlier(t.name, func() ([]byte, error) { return csvfile.Exact(t.columns, t.rows) }); err != nil {
			return err
		}
	}
	return nil
}
