package emerge

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/haloes/trees"
	"galaxynet/src/numerics/random"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func growBox(t *testing.T, keys ...string) []*catalogue.Snapshot {
	t.Helper()
	p := testkit.Must(params.Parse(append(keys, "OmegaBaryon=0.0485")))
	by := haloes.Alone(2)
	share := testkit.Must(trees.Read([]string{testkit.Data(t, "box/trees/tree_0_0_0.dat.gz")}, &p.Simulation, by))
	steps, _ := NearestSteps(share.Scales, p.OutputRedshifts)
	return testkit.Must(Snapshots(share, steps, p, by))
}

func byID(s *catalogue.Snapshot) map[int64]schema.Row {
	rows := map[int64]schema.Row{}
	for _, row := range haloes.Rows(s) {
		rows[row.HaloID] = row
	}
	return rows
}

func checkFields(t *testing.T, got, want schema.Row, fields schema.Fields) {
	t.Helper()
	for field := range (fields &^ schema.HaloID.Set() &^ schema.UpID.Set()).All() {
		if a, b := float64(got.Values[field]), float64(want.Values[field]); !(math.Abs(a-b) <= 1e-4*math.Abs(b)) || got.UpID != want.UpID {
			t.Fatalf("halo %d in %d: %v is %g, want %g in %d", want.HaloID, got.UpID, field, a, b, want.UpID)
		}
	}
}

// binned rounds and sorts log masses. Few particles give many haloes one mass, which rounding must not split.
func binned(values []float64) (bins []float64) {
	for _, value := range values {
		bins = append(bins, math.Floor(10*value))
	}
	slices.Sort(bins)
	return bins
}

func TestTreesGiveEmergesFeaturesAndLabels(t *testing.T) {
	ours := growBox(t)
	for i, theirs := range haloes.Open(testkit.Data(t, "box/emerge/galaxies.S*.h5")) {
		rows := byID(ours[i])
		var resolved, near float64
		var orphans, masses [2][]float64 // EMERGE's, then ours
		for _, want := range haloes.Rows(theirs) {
			masses[0] = append(masses[0], float64(want.Values[schema.StellarMass]))
			if want.Values[schema.Type] == schema.Orphan {
				orphans[0] = append(orphans[0], float64(want.Values[schema.HaloMass]))
				continue
			}
			got := rows[want.HaloID]
			checkFields(t, got, want, schema.HaloFields)
			resolved++
			if math.Abs(float64(got.Values[schema.StellarMass]-want.Values[schema.StellarMass])) < 0.01 &&
				math.Abs(float64(got.Values[schema.SFR]-want.Values[schema.SFR])) <= 1e-3*float64(want.Values[schema.SFR]) {
				near++
			}
		}
		for _, row := range rows {
			if row.Values[schema.StellarMass] >= 7 {
				masses[1] = append(masses[1], float64(row.Values[schema.StellarMass]))
				if row.Values[schema.Type] == schema.Orphan {
					orphans[1] = append(orphans[1], float64(row.Values[schema.HaloMass]))
				}
			}
		}
		name := fmt.Sprint("z = ", theirs.Redshift(), ": ")
		testkit.Near(t, name+"share of galaxies within 0.01 dex", near/resolved, 1, 0.05)
		testkit.Near(t, name+"orphans", float64(len(orphans[1])), float64(len(orphans[0])), 1.5*math.Sqrt(float64(len(orphans[0]))))
		for limit, values := range map[float64][2][]float64{0.01: masses, 0.06: orphans} {
			if len(values[0]) > 150 {
				distance := stat.KolmogorovSmirnov(binned(values[0]), nil, binned(values[1]), nil)
				testkit.Near(t, name+"distance between mass functions", distance, 0, limit)
			}
		}
	}
}

func TestTreesAndHlistsAgreeWhereTheirDefinitionsDo(t *testing.T) {
	ours := growBox(t, "Orphans=no")
	for i, hlist := range haloes.Open(testkit.Data(t, "box/hlists/hlist_*")) {
		rows := byID(ours[i])
		listed := haloes.Rows(hlist)
		if len(rows) != len(listed) {
			t.Errorf("z = %g: %d haloes, and %d in the hlist", hlist.Redshift(), len(rows), len(listed))
		}
		for _, want := range listed {
			checkFields(t, rows[want.HaloID], want, hlist.Fields&^schema.DefinedTwice)
		}
	}
}

func TestOrphansKeepTheirIDsAndLieNearTheirHosts(t *testing.T) {
	snapshots := growBox(t, "OutputRedshifts=0,0.1")
	now, earlier := byID(snapshots[0]), byID(snapshots[1])
	box := snapshots[0].BoxSize
	var radii []float64
	followed := 0.0
	for id, row := range now {
		if (row.Values[schema.Type] == schema.Orphan) != (id >= OrphanIDs) {
			t.Fatalf("%+v", row)
		} else if id < OrphanIDs {
			continue
		}
		host := now[row.UpID]
		squared := 0.0
		for axis := schema.X; axis <= schema.Z; axis++ {
			squared += math.Pow(math.Remainder(float64(row.Values[axis]-host.Values[axis]), box), 2)
			testkit.Near(t, "position", float64(row.Values[axis]), box/2, box/2)
		}
		radii = append(radii, 1e3*math.Sqrt(squared)/float64(host.Values[schema.HaloRadius]))
		if then, found := earlier[id]; found && then.Values[schema.HaloMassPeak] == row.Values[schema.HaloMassPeak] {
			followed++
		}
	}
	slices.Sort(radii)
	testkit.Near(t, "median distance in virial radii", radii[len(radii)/2], 0.5, 0.3)
	testkit.Near(t, "share that were orphans at z = 0.1", followed/float64(len(radii)), 0.9, 0.1)
}

func TestDirectionsAreIsotropic(t *testing.T) {
	var squares [3][]float64
	for id := range int64(20000) {
		d := random.Direction(random.NewKey(1, random.Orbit).Stream(id))
		squares = [3][]float64{append(squares[0], d.X*d.X), append(squares[1], d.Y*d.Y), append(squares[2], d.Z*d.Z)}
	}
	for _, values := range squares {
		testkit.Near(t, "mean square", stat.Mean(values, nil), 1.0/3, 0.01)
	}
}

func TestNearestSteps(t *testing.T) {
	steps, beyond := NearestSteps([]float32{0.2, 0.25, 0.5, 1.0003}, []float64{1.1, 8, 0, 4.2, 0.01})
	if !slices.Equal(steps, []int{3, 2, 0}) || !slices.Equal(beyond, []float64{8}) {
		t.Errorf("%v, %v", steps, beyond)
	}
}
