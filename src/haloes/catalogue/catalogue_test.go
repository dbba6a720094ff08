package catalogue

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/spool"
	"galaxynet/src/testkit"
)

func open(glob string, keys ...string) ([]*Snapshot, error) {
	p := testkit.Must(params.Parse(keys))
	paths, err := Expand("HaloFiles", glob)
	if err != nil {
		return nil, err
	}
	return Open(paths, p.Input, &p.Simulation, Readers{World: mpi.Self, Threads: 2, Scratch: &spool.File{Folder: os.TempDir()}})
}

type columns [schema.FieldCount][]float64

func (c *columns) add(b *schema.Block, fields schema.Fields) {
	for f := range fields.All() {
		for i := range b.Rows {
			if f.IsID() {
				c[f] = append(c[f], float64(b.IDs(f)[i]))
			} else {
				c[f] = append(c[f], float64(b.Values[f][i]))
			}
		}
	}
}

// readAll reads the first snapshot's shares of several ranks, one after another.
func readAll(glob string, ranks int) (all columns, err error) {
	snapshots, err := open(glob)
	for rank := 0; rank < ranks && err == nil; rank++ {
		s := snapshots[0]
		err = s.Read(mpi.Comm{Rank: rank, Size: ranks}, s.Fields, func(b *schema.Block) error { all.add(b, s.Fields); return nil })
	}
	return all, err
}

func TestEmergesTextEqualsItsHDF5(t *testing.T) {
	want := testkit.Must(readAll(testkit.Data(t, "box/emerge/galaxies.S50.h5"), 1))
	got := testkit.Must(readAll(testkit.Data(t, "box/emerge/galaxies.S50.out.gz"), 3))
	if len(want[schema.HaloID]) != 2091 || want[schema.HaloID][0] != 105298 || want[schema.Type][0] != schema.Orphan {
		t.Fatalf("%d rows, the first with ID %v", len(want[schema.HaloID]), want[schema.HaloID][0])
	}
	for f := range schema.FieldCount {
		for i, value := range want[f] {
			testkit.Near(t, f.String(), got[f][i], value, 1e-6*(1+math.Abs(value)))
		}
	}
}

const textHeader = "#Halo_mass(0) Other(1) SFR(2) Halo_ID(3)\n#Scale Factor: 0.500000\n#Box Size: 44.267375 (Mpc)\n" +
	"#Hubble Parameter: 0.677700\n#Omega_0: 0.307000\n#Omega_Lambda: 0.693000\n#SFR: Star formation rate (Msun/yr).\n"

func TestTextAsPeopleSaveItOnAnyNumberOfRanks(t *testing.T) {
	path := testkit.Write(t, "g", "")
	for _, c := range []struct{ rows, ranks int }{
		{0, 1}, {0, 7}, {1, 1}, {1, 40}, {2, 2}, {2, 13}, {30, 1}, {30, 3}, {30, 29}, {30, 40}, {5000, 1}, {5000, 2}, {5000, 3},
	} {
		var want columns
		var text strings.Builder
		text.WriteString(textHeader)
		for i := range c.rows {
			fmt.Fprintf(&text, "%g -inf %e %d\n", 10+float64(i%40)/8, float64(i), i<<33)
			want[schema.HaloMass] = append(want[schema.HaloMass], 10+float64(i%40)/8)
			want[schema.SFR] = append(want[schema.SFR], float64(i))
			want[schema.HaloID] = append(want[schema.HaloID], float64(i<<33))
		}
		for name, form := range testkit.ResavedTable(text.String()) {
			testkit.Must(0, os.WriteFile(path, []byte(form), 0o600))
			if got, err := readAll(path, c.ranks); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s: %d rows, %v", name, len(got[schema.SFR]), err)
			}
		}
	}
}

func TestBadTextNamesItsLine(t *testing.T) {
	good := strings.Repeat("11 0 1 5\n", 100) // whose repeated ID shows only after the last row
	for text, message := range map[string]string{
		textHeader + good + "11 0 1":                        "line 108: it has 3 values",
		textHeader + good + "11,5 0 1 5\n":                  "line 108: it has 5 values",
		textHeader + good + "11 0 nan 5\n" + good:           `line 108: SFR is "nan"`,
		textHeader + "1e99 0 1 5\n":                         "line 8: Halo_mass",
		textHeader + "11 0 1 5.5\n":                         "line 8: Halo_ID",
		testkit.Gzip(textHeader + good)[:170]:               "cut off",
		strings.Replace(textHeader, "0.500000", "0,5", 1):   "line 2: Scale Factor is not a number",
		strings.Replace(textHeader, "0.500000", "0", 1):     "Scale Factor is 0",
		strings.Replace(textHeader, "#Box Size", "#Box", 1): "does not state its Box Size: give BoxSize",
		good: "has no header",
		"":   "is empty",
	} {
		path := testkit.Write(t, "g.out", text)
		_, err := readAll(path, 3)
		testkit.Refused(t, err, path, message)
	}
}

var testHeader = schema.Header{Scale: 0.5, BoxSize: 100, Cosmology: cosmology.Paper, MinStellarMass: 7, Synthetic: true}

// write makes a catalogue of rows that count from first.
func write(t *testing.T, path string, header schema.Header, first, rows int, announced int64) (written columns) {
	t.Helper()
	const fields = schema.HaloFields | schema.GalaxyFields
	testkit.Must(Write(mpi.Self, path, header, fields, announced, func(emit func(*schema.Block) error) error {
		block := &schema.Block{Rows: rows}
		for i := range rows {
			for f := range block.Values {
				block.Values[f][i] = float32(1+first+i+f) / 1024 // which every field allows
			}
			block.Values[schema.Type][i] = float32((first + i) % 3)
			block.Values[schema.InRange][i] = float32((first + i) % 2)
			block.HaloID[i] = int64(first+i) << 40
			block.UpID[i] = -1
		}
		written.add(block, fields)
		return emit(block)
	}))
	return written
}

func TestWrittenCatalogueReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "g.h5")
	for _, size := range [][2]int{{0, 0}, {300, 300}, {0, UnknownRows}, {300, UnknownRows}} {
		want := write(t, path, testHeader, 0, size[0], int64(size[1]))
		if got := testkit.Must(readAll(path, 7)); !reflect.DeepEqual(got, want) || testkit.Must(open(path))[0].Header != testHeader {
			t.Errorf("%v rows differ", size)
		}
	}
	whole := testkit.Must(os.ReadFile(path))
	cut := testkit.Write(t, "cut.h5", string(whole[:len(whole)/2]))
	_, err := readAll(cut, 1)
	testkit.Refused(t, err, cut, "truncated")
}

func TestPartsMakeOneSnapshot(t *testing.T) {
	in := func(name string) string { return filepath.Join(t.ArtifactDir(), name) }
	want := write(t, in("whole.h5"), testHeader, 0, 110, 110)
	for part := range 11 {
		write(t, in(fmt.Sprintf("galaxies.S9.%d.h5", part)), testHeader, 10*part, 10, 10)
	}
	if got := testkit.Must(readAll(in("galaxies.S9.*.h5"), 4)); !reflect.DeepEqual(got, want) {
		t.Error("the parts differ from the whole")
	}
	later := testHeader
	later.Scale = 1
	write(t, in("galaxies.S20.0.h5"), later, 0, 10, 10)
	for glob, message := range map[string]string{
		"galaxies.S9.?.h5": "galaxies.S9.10.h5", "galaxies.S9.[0-24-9].h5": "galaxies.S9.3.h5", "galaxies.S9.5.h5": "galaxies.S9.0.h5",
		"galaxies.*": "galaxies.S20.1.h5", "*.h5": "are not parts of one set",
	} {
		_, err := open(in(glob))
		testkit.Refused(t, err, message)
	}
}

func TestHeadersAndKeysMustAgree(t *testing.T) {
	path := testkit.Write(t, "a.out", textHeader)
	if _, err := open(path, "BoxSize=30", "HubbleParam=0.6777004"); err != nil {
		t.Error(err)
	}
	_, err := open(path, "BoxSize=44.267375")
	testkit.Refused(t, err, path, "which is BoxSize 30")
	_, err = open(path, "Omega0=0.30701")
	testkit.Refused(t, err, path, "Omega0 is 0.30701")
	for _, change := range [][2]string{{"44.267375", "Box Size"}, {"0.693000", "Omega_Lambda"}} {
		other := testkit.Write(t, "b.out", strings.NewReplacer("0.500000", "1.0", change[0], "0.700000").Replace(textHeader))
		_, err = open(path + "," + other)
		testkit.Refused(t, err, path, other, change[1])
	}
}

func TestMissingPartOfTheBoxIsFound(t *testing.T) {
	check := func(name string, boxSize float64, keep func(x, y float64) bool) error {
		c := NewCoverage(&Snapshot{Header: schema.Header{Scale: 1, BoxSize: boxSize}, files: []*file{{Statement: NewStatement(name)}}})
		block := &schema.Block{Rows: 1}
		const xInRockstar, xInHlist = 8, 17
		first := xInRockstar
		if strings.Contains(name, "hlist") {
			first = xInHlist
		}
		for _, row := range testkit.Table(testkit.Data(t, name)) {
			if keep(row[first], row[first+1]) {
				for axis := range 3 {
					block.Values[schema.X+schema.Field(axis)][0] = float32(row[first+axis])
				}
				c.Add(block)
			}
		}
		return c.Check(mpi.Self)
	}
	all := func(_, _ float64) bool { return true }
	testkit.Check(t, check("haloes/rockstar-box25/out_163.list.gz", 25, all))
	testkit.Check(t, check("haloes/rockstar-box100/out_64.list", 100, all))
	testkit.Refused(t, check("haloes/rockstar-box25/out_163.list.gz", 25, func(x, y float64) bool { return x <= 20 || y <= 20 }),
		"part of the box is missing", "x from 20 to 25, y from 20 to 25 and z from 0 to 25")
	testkit.Refused(t, check("haloes/hlist-bolshoi-planck/dummy_halocat_0.07812.list", 250, all), "part of the box is missing")
	testkit.Refused(t, check("haloes/rockstar-box25/out_163.list.gz", 25/0.6781, all), "part of the box is missing") // Mpc/h for Mpc
	testkit.Refused(t, check("haloes/rockstar-box25/out_163.list.gz", 0.025, all), "far outside")                    // kpc for Mpc
}
