// Package haloes opens catalogues for tests.
package haloes

import (
	"os"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/spool"
	"galaxynet/src/testkit"
)

// Alone is one rank with a number of threads.
func Alone(threads int) catalogue.Readers {
	return catalogue.Readers{World: mpi.Self, Threads: threads, Scratch: &spool.File{Folder: os.TempDir()}}
}

// Open opens the catalogues that match a glob.
func Open(glob string) []*catalogue.Snapshot {
	p := params.Defaults()
	return testkit.Must(catalogue.Open(testkit.Must(catalogue.Expand("HaloFiles", glob)), p.Input, &p.Simulation, Alone(1)))
}

// Rows reads a whole snapshot.
func Rows(s *catalogue.Snapshot) (rows []schema.Row) {
	testkit.Must(0, s.Read(mpi.Self, s.Fields, func(block *schema.Block) error {
		for i := range block.Rows {
			row := schema.Row{HaloID: block.HaloID[i], UpID: block.UpID[i]}
			for field := range row.Values {
				row.Values[field] = block.Values[field][i]
			}
			rows = append(rows, row)
		}
		return nil
	}))
	return rows
}
