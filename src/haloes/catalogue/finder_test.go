package catalogue

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
)

var mdpl2 = []string{"HubbleParam=0.6777", "Omega0=0.307115", "OmegaLambda=0.692885", "BoxSize=1000"}

func everyRow(snapshots []*Snapshot) (all columns) {
	for _, s := range snapshots {
		testkit.Must(0, s.Read(mpi.Self, s.Fields, func(b *schema.Block) error { all.add(b, s.Fields); return nil }))
	}
	return all
}

func TestRealCataloguesHaveTheirKnownValues(t *testing.T) {
	const rockstar = schema.HaloFields &^ schema.History &^ (1<<schema.Type | 1<<schema.UpID)
	const hlist = schema.HaloFields &^ (1 << schema.HaloGrowthPeak)
	for _, c := range []struct {
		name            string
		fields          schema.Fields
		snapshots, rows int
		h, least, most  float64
	}{
		{"cosmosim-mdpl2/four.csv.gz", hlist, 52, 3269, 0.6777, 1.475727e14, 3.514977e15},
		{"cosmosim-mdpl2/ExtraHalosOnTestTree.csv", hlist, 25, 69, 0.6777, 1.584329e13, 5.598200e14},
		{"rockstar-box25/out_163.list.gz", rockstar, 1, 4764, 0.6781, 1.878337e9, 8.758000e13},
		{"rockstar-box25/out_*", rockstar, 4, 4867 + 4834 + 4791 + 4764, 0.6781, 1.878337e9, 8.758000e13},
		{"rockstar-box100/out_8.list", rockstar, 1, 1, 0.695, 1.736978e12, 1.736978e12},
		{"rockstar-box100/out_64.list", rockstar, 1, 342, 0.695, 8.685036e11, 6.574676e14},
		{"hlist-bolshoi-planck/dummy_halocat_0.07812.list", hlist, 1, 436, 0.68, 4.557353e8, 2.575000e10},
		{"rockstar-ascii/halos_0.0.ascii", rockstar, 1, 126, 0.67556, 3.204749e13, 2.899816e15},
	} {
		var keys []string
		if strings.Contains(c.name, "csv") {
			keys = mdpl2
		}
		snapshots := testkit.Must(open(testkit.Data(t, "haloes/"+c.name), keys...))
		masses := everyRow(snapshots)[schema.HaloMass]
		if s := snapshots[0]; len(snapshots) != c.snapshots || len(masses) != c.rows || s.Cosmology.H != c.h || s.Fields != c.fields ||
			s.HlistDefinitions != (c.fields == hlist) {
			t.Fatalf("%s: %d snapshots, %d rows, %+v, %v", c.name, len(snapshots), len(masses), s.Header, s.Fields)
		}
		testkit.Near(t, c.name, slices.Min(masses), math.Log10(c.least), 7e-7)
		testkit.Near(t, c.name, slices.Max(masses), math.Log10(c.most), 7e-7)
	}
}

func TestSnapshotsComeInOrderOfTimeEvenIfEmpty(t *testing.T) {
	snapshots := testkit.Must(open(testkit.Data(t, "haloes/rockstar-box100/out_*.list")))
	all := everyRow(snapshots)
	earliest := snapshots[len(snapshots)-1]
	if len(snapshots) != 65 || len(all[schema.X]) != 12442 || earliest.Redshift() != 99 || everyRow(snapshots[64:])[schema.X] != nil ||
		!slices.IsSortedFunc(snapshots, func(a, b *Snapshot) int { return int(1000 * (a.Redshift() - b.Redshift())) }) {
		t.Errorf("%d snapshots, %d rows, from z = %g", len(snapshots), len(all[schema.X]), earliest.Redshift())
	}
	testkit.Near(t, "radius", all[schema.HaloRadius][0], 666.894, 1e-3)
}

func TestWhatADatabaseDoesNotStateIsAskedFor(t *testing.T) {
	_, err := open(testkit.Data(t, "haloes/cosmosim-mdpl2/four.csv.gz"), "Omega0=0.3")
	testkit.Refused(t, err, "four.csv.gz", "give HubbleParam, OmegaLambda, BoxSize")
	_, err = open(testkit.Data(t, "haloes/cosmosim-mdpl2/TestTree.csv"), mdpl2...)
	testkit.Refused(t, err, "TestTree.csv has no header that names its columns")
	_, err = open(testkit.Data(t, "haloes/cosmosim-mdpl2/[fE]*"), mdpl2...)
	testkit.Refused(t, err, "are not parts of one set")

	path := testkit.Write(t, "query.csv", "\"row_id\",\"Mvir\",\"Rvir\",\"rockstarId\"\n1,1e12,200,12345678901\n")
	_, err = open(path, mdpl2...)
	testkit.Refused(t, err, "give ScaleFactor")
	got := everyRow(testkit.Must(open(path, append(mdpl2, "ScaleFactor=0.5")...)))
	testkit.Near(t, "mass", got[schema.HaloMass][0], math.Log10(1.475579e12), 7e-7)
	testkit.Near(t, "radius", got[schema.HaloRadius][0], 100/0.6777, 1e-4)
	testkit.Near(t, "ID", got[schema.HaloID][0], 12345678901, 0)
}

func TestFindersFilesAsPeopleSaveThem(t *testing.T) {
	for _, name := range []string{
		"box/hlists/hlist_0.14286.list.gz", "haloes/rockstar-box100/out_64.list", "haloes/rockstar-ascii/halos_0.0.ascii",
	} {
		original := testkit.Data(t, name)
		want := testkit.Must(readAll(original, 1))
		for form, text := range testkit.ResavedTable(testkit.Text(original)) {
			path := testkit.Write(t, "haloes", text)
			if got, err := readAll(path, 3); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s: %v", name, form, err)
			} else if got, want := testkit.Must(open(path))[0].Header, testkit.Must(open(original))[0].Header; got != want {
				t.Errorf("%s, %s: %+v, want %+v", name, form, got, want)
			}
		}
	}
}

const smallHlist = "#scale(0) id(1) upid(2) Mvir(3) x(4)\n#Omega_M = 0.3; Omega_L = 0.7; h0 = 0.5\n#Full box size = 100.0 Mpc/h\n" +
	"#Mvir: Halo mass (Msun/h).\n#X/Y/Z: Halo position (Mpc/h comoving).\n0.5 7 3 5e11 20\n"

func TestUnitsComeFromTheHeader(t *testing.T) {
	want := testkit.Must(readAll(testkit.Write(t, "a", smallHlist), 1))
	if want[schema.HaloMass][0] != 12 || want[schema.X][0] != 40 || want[schema.Type][0] != schema.Satellite {
		t.Errorf("%v", want)
	}
	otherUnits := strings.NewReplacer("(Msun/h)", "(Msun)", "5e11 20", "1e12 2e4", "(Mpc/h", "(kpc / h", "100.0 Mpc/h", "2e5 kpc")
	path := testkit.Write(t, "b", "Mvir at scale 0.5\n"+otherUnits.Replace(smallHlist))
	if got := testkit.Must(readAll(path, 1)); !reflect.DeepEqual(got, want) || testkit.Must(open(path))[0].BoxSize != 200 {
		t.Errorf("%v", got)
	}
}

func TestBadFindersFilesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"comoving", "physical", "line 5: the unit"}, {"(Msun/h)", "(1e10 Msun/h)", "line 4: the unit"},
		{"h0 = 0.5", "h0 = 0,5", "line 2: Hubble Parameter is not a number"}, {"; h0 = 0.5", "", "give HubbleParam"},
		{"5e11", "-5e11", `line 6: Mvir is "-5e11"`}, {" 20\n", " 20\n0.5 8 -1 5e11\n", "line 7: it has 4 values"},
		{" 20\n", " 20\n0.6 8 -1 5e11 20\n", "line 7: scale"}, {"x(4)", "mvir(4)", "two columns are named mvir"},
	} {
		path := testkit.Write(t, "hlist", strings.Replace(smallHlist, c[0], c[1], 1))
		_, err := readAll(path, 2)
		testkit.Refused(t, err, path, c[2])
	}
	empty := testkit.Must(open(testkit.Write(t, "hlist_0.25000.list", strings.TrimSuffix(smallHlist, "0.5 7 3 5e11 20\n"))))
	testkit.Near(t, "the redshift of an empty hlist", empty[0].Redshift(), 3, 0)
}
