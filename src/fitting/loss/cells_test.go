package loss

import (
	"fmt"
	"math"
	"testing"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

func headerAt(z, boxSize float64) schema.Header {
	return schema.Header{Scale: 1 / (1 + z), BoxSize: boxSize, Cosmology: cosmology.Paper, MinStellarMass: math.Inf(-1)}
}

func TestPublishedObservationsFillTheKnownCells(t *testing.T) {
	var snapshots []*shard.Snapshot
	for _, z := range params.Defaults().OutputRedshifts {
		snapshots = append(snapshots, &shard.Snapshot{Header: headerAt(z, 5000), Total: 1e15})
	}
	cells := testkit.Must(NewCells(testkit.Must(obs.Read(testkit.Observations(t), 0.6777)), params.Defaults().Loss, snapshots))
	samples := map[int]bool{}
	for _, cell := range cells.List {
		if cell.Statistic == obs.WP {
			samples[cell.sample] = true
		}
	}
	if got := cells.Count(); [4]int(got[:]) != [4]int{104, 44, 58, 10} || len(samples) != 4 {
		t.Errorf("%v cells and %d samples; %s", got, len(samples), cells.Omissions())
	}
}

func TestRedshiftBins(t *testing.T) {
	for z, want := range map[float64]int{-0.051: -1, -0.05: 0, 0.049: 0, 0.05: 1, 0.1 + 0.05: 2,
		0.49: 2, 0.5: -1, 2.75: 3, 5.24: 3, 5.25: -1} {
		if got := Owner([]float64{0, 0.1, 0.2, 4}, z); got != want {
			t.Errorf("z = %g belongs to %d, want %d", z, got, want)
		}
	}
	if Owner([]float64{1}, 0.5) != 0 || Owner([]float64{1}, 1.5) != -1 {
		t.Error("a lone snapshot's bin is not [0.5, 1.5)")
	}
}

func TestCloseSnapshotsShareThePointsOfALoneOne(t *testing.T) {
	for z, want := range map[float64]int{0: 0, 0.009: 0, 0.01: 1, 0.1: 1, 0.27: 1, 0.28: -1} {
		if got := Owner([]float64{0, 0.02}, z); got != want {
			t.Errorf("z = %g belongs to %d, want %d", z, got, want)
		}
	}
}

func realCells(t *testing.T, without ...obs.Statistic) map[cellKey]Cell {
	t.Helper()
	_, snapshots := realBox(t, nil)
	set, cells := testkit.Must(obs.Read(testkit.Observations(t), 0.6777)), map[cellKey]Cell{}
	set.AddGlobalErrors(params.Defaults().Loss)
	for _, statistic := range without {
		set[statistic] = nil
	}
	for _, cell := range testkit.Must(NewCells(set, params.Defaults().Loss, snapshots)).List {
		cells[cell.key()] = cell
	}
	return cells
}

func TestCompletenessHoldsWithoutAMassFunction(t *testing.T) {
	with, without := realCells(t), realCells(t, obs.SMF)
	var gained, lost int
	for key, cell := range without {
		if _, kept := with[key]; !kept {
			gained++
			if cell.Statistic != obs.WP && cell.LogMass < 8.4 {
				t.Errorf("%v at z = %g and log mass %g lies below the box's haloes", cell.Statistic, cell.Redshift, cell.LogMass)
			}
		}
	}
	for key, cell := range with {
		if _, kept := without[key]; !kept && cell.Statistic != obs.SMF {
			lost++
		}
	}
	if t.Logf("%d cells gained and %d lost, of %d", gained, lost, len(without)); gained > 6 || lost > 15 {
		t.Error("the haloes and the observed mass function disagree on what the box can measure")
	}
}

func TestACSFRDOfFewGalaxiesHasTheirNoise(t *testing.T) {
	for _, cell := range realCells(t) {
		if few := cell.Redshift == 8; cell.Statistic == obs.CSFRD && few != (cell.Sigma > 0.2) {
			t.Errorf("the error at z = %g is %g", cell.Redshift, cell.Sigma)
		}
	}
}

func TestTrendsContinueWhatWasObserved(t *testing.T) {
	point := func(z float64) obs.Point { return obs.Point{Redshift: z, Value: -2, Sigma: 0.1, Weight: 1} }
	var snapshots []*shard.Snapshot
	for _, z := range []float64{0, 1, 3, 7, 15} { // even steps of ln 2
		snapshots = append(snapshots, &shard.Snapshot{Header: headerAt(z, 100), Total: 1e4})
	}
	cells := testkit.Must(NewCells(obs.Set{obs.CSFRD: {{Points: []obs.Point{point(1), point(7), point(15)}}}},
		params.Defaults().Loss, snapshots))
	cells.Watch(snapshots)
	penalty := func(values ...float64) float64 {
		return cells.Target().Trends().Penalty(append(make([]float64, 3), values...))
	}
	testkit.Near(t, "on the trend", penalty(-1.5, -1, 0, 1, 9), 0, 1e-9)
	width := math.Hypot(obs.CSFRD.Traits().Curvature*math.Ln2*2*math.Ln2/2, leastWidth)
	testkit.Near(t, "off it at z = 0", penalty(-2.5, -1, 0, 1, 9), 1/(width*width), 1e-9)
}

func TestCellsByHand(t *testing.T) {
	point := func(logMass, value, sigma, weight float64) obs.Point {
		return obs.Point{LogMass: logMass, Radius: 1, Value: value, Sigma: sigma, Weight: weight}
	}
	// In 1e6 Mpc^3 these expect 40,000, 4,000, 400 and 0.4 galaxies.
	set := obs.Set{
		obs.SMF: {{Points: []obs.Point{
			point(9, -1, 0.1, 1), point(10, -2.3, 0.2, 2), point(10.3, -1.85, 0.1, 1), point(10.6, -3, 0.1, 1),
			point(11.8, -6, 0.1, 1), point(12.4, 0, 1, 1),
		}}},
		obs.FQ:    {{Points: []obs.Point{point(9.5, 0.2, 0.1, 1), point(10.5, 0.5, 0.1, 1)}}},
		obs.CSFRD: {{Points: []obs.Point{point(0, -2, 0.1, 1)}}},
		obs.WP: {
			{MassLow: 10.2, MassHigh: 10.6, PiMax: 10, Points: []obs.Point{point(0, 100, 5, 1)}},
			{MassLow: 10.2, MassHigh: 10.6, PiMax: 51, Points: []obs.Point{point(0, 100, 5, 1)}},
			{MassLow: 11.6, MassHigh: 12, PiMax: 10, Points: []obs.Point{point(0, 100, 5, 1)}},
		},
	}
	snapshot := &shard.Snapshot{Header: headerAt(0, 100), Total: 10000}
	cells := testkit.Must(NewCells(set, params.Defaults().Loss, []*shard.Snapshot{snapshot}))
	pairs := 2200.0 * 2200 / 2 * math.Pi * (math.Pow(10, 0.2) - math.Pow(10, -0.4)) * 120 / 1e6
	want := [][2]float64{
		{-2, math.Hypot(1/math.Sqrt(150), math.Log10(1+1/math.Sqrt(4000)))}, {-3, math.Hypot(0.1, math.Log10(1.05))},
		{0.2, 0.1}, {0.5, math.Hypot(0.1, 0.025)}, {-2, 0.1}, {100, math.Sqrt(25 + 1600 + 120*120/pairs)},
	}
	if len(cells.List) != len(want) || cells.Unused != 1 || len(cells.Dropped) != 4 {
		t.Fatalf("%d cells; %s", len(cells.List), cells.Omissions())
	}
	for i, cell := range cells.List {
		testkit.Near(t, cell.Statistic.String(), cell.Observed, want[i][0], 1e-9)
		testkit.Near(t, cell.Statistic.String()+"'s error", cell.Sigma, want[i][1], 1e-9)
	}

	snapshot.MinStellarMass = 10
	if got := testkit.Must(NewCells(set, params.Defaults().Loss, []*shard.Snapshot{snapshot})).Count(); got != [...]int{1, 1, 0, 0, 1} {
		t.Errorf("with a minimum stellar mass: %v cells", got)
	}
	snapshot.Total = 0
	_, err := NewCells(set, params.Defaults().Loss, []*shard.Snapshot{snapshot})
	testkit.Refused(t, err, "no cell is left", emptySnapshot)
}

func ExampleNewCells() {
	set := obs.Set{obs.CSFRD: {{Points: []obs.Point{{Redshift: 1, Value: -1.2, Sigma: 0.1, Weight: 1}}}}}
	cells, _ := NewCells(set, params.Defaults().Loss, []*shard.Snapshot{{Header: headerAt(1, 100), Total: 1e5}})
	fmt.Printf("%.1f\n", cells.Score([]float64{-1.4}).Total()) // a miss of two sigma
	// Output: 4.0
}
