package table_test

import (
	"fmt"
	"log"

	"galaxynet/src/formats/table"
)

// A large table is parsed on several threads, by the names of its columns.
func ExampleRead() {
	t, err := table.OpenNamed("testdata/galaxies.csv", "mass", "sfr")
	if err != nil {
		log.Fatal(err)
	}
	mass := t.Column("mass")
	const threads = 2
	parse := func(s *table.Scanner, row *float64) { *row = s.Float(&mass) }
	err = table.Read(t, table.Range{To: t.Size}, threads, parse, func(b *table.Batch[float64]) error {
		fmt.Println(b.Rows, t.Unit(mass))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [5e+10 1e+11] Msun
}

// A small table is held whole, whatever its columns.
func ExampleReadSheet() {
	s, err := table.ReadSheet("testdata/galaxies.csv")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Names, s.Rows)
	fmt.Printf("%q\n", s.Labels[0].Cells)
	// Output:
	// [mass sfr] [[5e+10 1.6] [1e+11 NaN]]
	// ["Milky Way" "M31, Andromeda"]
}
