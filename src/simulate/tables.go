package simulate

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"galaxynet/src/csvfile"
	"galaxynet/src/job"
	"galaxynet/src/mpi"
)

// table is one of the results whose rows belong together.
type table struct {
	name    string
	columns []string
	rows    [][]float64
}

func (t table) numbered(n int) string { return strings.Replace(t.name, ".", fmt.Sprintf(".%d.", n), 1) }

// writeTables keeps the tables of an earlier run that differs, which may have taken days. They all get
// the same number, also one that has not changed. Every rank calls it.
func writeTables(j *job.Job, tables []table) error {
	later, earlier, number := make([][]byte, len(tables)), make([][]byte, len(tables)), []int{0}
	err := j.World.OnRoot(func() (err error) {
		whole := true
		for i, t := range tables {
			if later[i], err = csvfile.Exact(t.columns, t.rows); err != nil {
				return err
			}
			earlier[i], err = os.ReadFile(j.Path(t.name))
			whole = whole && err == nil
		}
		taken := func(t table) bool {
			_, err := os.Lstat(j.Path(t.numbered(number[0])))
			return err == nil
		}
		for whole && !slices.EqualFunc(earlier, later, bytes.Equal) && (number[0] == 0 || slices.ContainsFunc(tables, taken)) {
			number[0]++
		}
		return nil
	})
	mpi.Broadcast(j.World, 0, number)
	for i := 0; i < len(tables) && number[0] > 0 && err == nil; i++ {
		j.Printf("Kept the earlier %s as %s", tables[i].name, tables[i].numbered(number[0]))
		err = j.Write(tables[i].numbered(number[0]), func() ([]byte, error) { return earlier[i], nil })
	}
	for i := 0; i < len(tables) && err == nil; i++ {
		err = j.Write(tables[i].name, func() ([]byte, error) { return later[i], nil })
	}
	return err
}
