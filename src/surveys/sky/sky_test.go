package sky

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/testkit"
)

var pool = threads.NewPool(1)

func towards(ra, dec float64) r3.Vec {
	return r3.Vec{X: math.Cos(dec*degree) * math.Cos(ra*degree), Y: math.Cos(dec*degree) * math.Sin(ra*degree), Z: math.Sin(dec * degree)}
}

func TestPixelsAreHealpys(t *testing.T) {
	for _, c := range [][3]float64{
		{10, 5, 297387155}, {100, -30, 336947798}, {200, 41.5, 177578125}, {350, -2, 307088239}, {30, 60, 59121633},
		{130, 88, 134163825}, {250, -50, 691207011}, {359.9, -80, 739528966}, {44, 42.5, 39179089},
	} {
		testkit.Near(t, fmt.Sprint(c), float64(pixel(towards(c[0], c[1]))), c[2], 0)
	}
}

func TestDistancesMatchTheTable(t *testing.T) {
	d := cosmology.Paper.InMpcOverH().Distances(8)
	for _, row := range testkit.Table(testkit.Data(t, "cosmology/background.txt")) {
		testkit.Near(t, "distance", d.Distance(row[0]), row[6], 2e-6*row[6])
		testkit.Near(t, "redshift", d.Redshift(row[6]), row[0], 3e-6*row[0])
	}
}

// capOf is a mask of one circle about a direction.
func capOf(t *testing.T, axis r3.Vec, radius float64) string {
	text := fmt.Sprintln("polygon 0 ( 1 caps, 0.3 weight):\n", axis.X, axis.Y, axis.Z, 1-math.Cos(radius*degree))
	return testkit.Write(t, "cap.ply", text)
}

// newSurvey is a ring between 2 and 10 degrees about one direction.
func newSurvey(t *testing.T, shells string, keys ...string) *Survey {
	axis := towards(359, 30)
	keys = append(keys, "MaskFile="+capOf(t, axis, 10), "VetoFiles="+capOf(t, axis, 2),
		"DensityFile="+testkit.Write(t, "nz.txt", shells), "FiducialOmega0=0.307")
	return testkit.Must(New(pool, testkit.Must(NewSelection(testkit.Must(params.Parse(keys)).Selection)), nil))
}

var ringArea = 2 * math.Pi * (math.Cos(2*degree) - math.Cos(10*degree))

func shellVolume(low, high float64) float64 {
	c := cosmology.Paper
	return ringArea * (math.Pow(c.Distance(high)*c.H, 3) - math.Pow(c.Distance(low)*c.H, 3)) / 3
}

func inShell(objects []Object, low, high float64) (n float64) {
	for _, o := range objects {
		if low <= o.Redshift && o.Redshift < high {
			n++
		}
	}
	return n
}

// snapshot has unclustered galaxies, at rest.
func snapshot(z, size float64, count int) halobox.Snapshot {
	header := schema.Header{Scale: 1 / (1 + z), BoxSize: size / cosmology.Paper.H, Cosmology: cosmology.Paper}
	return halobox.Snapshot{Header: header, Galaxies: func(halobox.Keys, random.Key) (iter.Seq[halobox.Galaxy], error) {
		return func(yield func(halobox.Galaxy) bool) {
			stream := rand.New(rand.NewPCG(1, 1))
			for range count {
				yield(halobox.Galaxy{Position: r3.Scale(size, r3.Vec{X: stream.Float64(), Y: stream.Float64(), Z: stream.Float64()})})
			}
		}, nil
	}}
}

func TestRandomsAndGalaxiesFollowTheSelection(t *testing.T) {
	s := newSurvey(t, "0.1 0.3 2e-4\n0.3 0.5 1e-4\n", "RedshiftRange=0.2,0.4", "CollisionAngle=200")
	testkit.Near(t, "area", s.Area/ringArea, 1, 0.003)
	testkit.Near(t, "area that the randoms show", s.area/ringArea, 1, 0.03)
	testkit.Near(t, "density of randoms", s.RandomDensity(0.35)/20e-4, 1, 0.1)
	testkit.Near(t, "FKP weight", s.FKPWeight(0.25), 1.0/3, 1e-9)
	galaxies, short, err := NewCone(pool, s, 300).Observe([]halobox.Snapshot{snapshot(0.3, 300, 20_000)}, halobox.Keys{}, 1)
	if err != nil || short {
		t.Fatal(err, short)
	}
	for _, b := range []shell{{0.2, 0.3, 2e-4}, {0.3, 0.4, 1e-4}} {
		testkit.Near(t, "galaxies", inShell(galaxies, b.low, b.high)/(b.density*shellVolume(b.low, b.high)), 1, 0.003)
		testkit.Near(t, "randoms", inShell(s.Randoms, b.low, b.high)/(20*b.density*shellVolume(b.low, b.high)), 1, 0.015)
	}
	for _, o := range slices.Concat(galaxies, s.Randoms) {
		if angle := math.Acos(r3.Dot(o.Direction, towards(359, 30))) / degree; !(angle > 2 && angle < 10) {
			t.Fatalf("an object lies %v degrees from the axis", angle)
		}
	}
}

func TestEachShellComesFromItsNearestSnapshot(t *testing.T) {
	s := newSurvey(t, "0 1 1e-6\n", "RedshiftRange=0.2,0.4", "CollisionChance=0")
	s.shells[0].density = 1 // so that nothing is thinned
	c := NewCone(pool, s, 100)
	galaxies, short, err := c.Observe([]halobox.Snapshot{snapshot(0.2, 100, 2000), snapshot(0.44, 100, 500)}, halobox.Keys{}, 1)
	if err != nil || !short || c.Repeated < 0.9 {
		t.Fatal(err, short, c.Repeated)
	}
	testkit.Near(t, "near density", inShell(galaxies, 0.2, 0.32)/shellVolume(0.2, 0.32), 2e-3, 4e-5)
	testkit.Near(t, "far density", inShell(galaxies, 0.32, 0.4)/shellVolume(0.32, 0.4), 5e-4, 1e-5)
	// A cube of 450 Mpc/h is shorter than the survey, which fits only along a diagonal.
	testkit.Near(t, "repeats in a box that is just large enough", NewCone(pool, s, 450).Repeated, 0, 0.002)
}

func TestVelocitiesShiftGalaxiesAndHaloesDriftOntoTheCone(t *testing.T) {
	const size, z = 3000.0, 0.1
	c := cosmology.Paper
	truth := cosmology.Paper.InMpcOverH().Distances(1)
	cone := NewCone(pool, newSurvey(t, "0 1 1e-6\n", "RedshiftRange=0.01,0.6"), size)
	axis := cone.axes.toBox(towards(359, 35))
	seen := func(velocity, haloVelocity float64) float64 {
		s := snapshot(z, size, 0)
		v := view{Cone: cone, truth: truth}
		s.Galaxies = func(halobox.Keys, random.Key) (iter.Seq[halobox.Galaxy], error) {
			return slices.Values([]halobox.Galaxy{{
				Position: r3.Scale(1000, axis), Velocity: r3.Scale(velocity, axis), HaloVelocity: r3.Scale(haloVelocity, axis),
			}}), nil
		}
		testkit.Check(t, v.fillShell(s, 100, 1500, halobox.Keys{}, 0))
		return truth.Distance(v.seen[0].Redshift) - 1000
	}
	there := truth.Redshift(1000)
	testkit.Near(t, "at rest", seen(0, 0), 0, 1e-6)
	testkit.Near(t, "redshift space", seen(500, 0), 500*(1+there)/(100*c.E(1/(1+there))), 0.005)
	// The halo is seen before the snapshot, and has yet to cover v dt / a.
	earlier := 0.0
	for a, step := 1/(1+there), 1e-5; a < 1/(1+z); a += step {
		earlier += 500 * step / (a * a * 100 * c.E(a))
	}
	testkit.Near(t, "drift", seen(0, 500), -earlier, 0.001)
}

func TestFibresCollideWithin62Arcseconds(t *testing.T) {
	s := Selection{Selection: params.Defaults().Selection}
	stream := rand.New(rand.NewPCG(1, 1))
	for apart, lost := range map[float64]float64{61: 0.6, 63: 0} {
		var objects []Object
		for i := range 20_000 {
			ra, dec := float64(i%200), float64(i/200-50)
			objects = append(objects, Object{towards(ra, dec), 0, 1}, Object{towards(ra, dec+apart/3600), 1, 1})
		}
		left := s.collide(objects, stream)
		testkit.Near(t, "first members lost", 1-inShell(left, 0, 1)/20_000, lost/2, 0.012)
		testkit.Near(t, "second members lost", 1-inShell(left, 1, 2)/20_000, lost/2, 0.012)
	}
}

func TestCataloguesAreReadHoweverTheyAreSaved(t *testing.T) {
	want := []Object{{towards(10, -20), 0.5, 1}, {towards(350.5, 3), 0.25, 1}}
	texts := testkit.ResavedTable("ra dec z\n10 -20 0.5\n350.5 3 0.25\n")
	texts["plain"] = "10 -20 0.5\n350.5 3 0.25\n"
	texts["reordered"] = "x,y,z,REDSHIFT,DEC,RA\n1,2,3,0.5,-20,10\n1,2,3,0.25,3,350.5\n"
	texts["units"] = "ra,dec,z\ndeg,deg,-\n10,-20,0.5\n350.5,3,0.25\n"
	texts["text"] = "name,ra,dec,z\nM31,10,-20,0.5\nM32,350.5,3,0.25\n"
	for name, text := range texts {
		if got, err := Read(testkit.Write(t, "galaxies.txt", text), 1); err != nil || !reflect.DeepEqual(got.Objects, want) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
	for text, words := range map[string]string{
		"ra dec z\n1 91 0.1\n": "line 2", "ra dec z\n1 1 nan\n": "line 2",
		"ra dec cz\n1 1 9000\n": "z or redshift", "ra dec z\n1 1 9000\n": "to 20",
	} {
		_, err := Read(testkit.Write(t, "galaxies.txt", text), 1)
		testkit.Refused(t, err, "galaxies.txt", words)
	}
}

func TestBadDensitiesAreRefused(t *testing.T) {
	for text, words := range map[string]string{
		"0 0.3 1e-4\n": "no bin just above z = 0.3", "0 0.3 1e-4\n0.25 1 1e-4\n": "overlap",
		"0 1 0\n": "no galaxies", "0 1 -1\n": "line 1", "1 0 1\n": "above zlow",
	} {
		keys := testkit.Must(params.Parse([]string{"RedshiftRange=0.2,0.4", "DensityFile=" + testkit.Write(t, "nz.txt", text)}))
		_, err := NewSelection(keys.Selection)
		testkit.Refused(t, err, "nz.txt", words)
	}
}

func TestBOSSsDensitiesAreRead(t *testing.T) {
	keys := []string{"RedshiftRange=0.43,0.7", "DensityFile=" + testkit.Data(t, "inference/boss/nbar_DR12v5_CMASS_North.txt")}
	s := Survey{Selection: testkit.Must(NewSelection(testkit.Must(params.Parse(keys)).Selection)), Area: 6851.419 * degree * degree}
	counts := s.expected()
	for _, row := range testkit.Table(keys[1][len("DensityFile="):])[86:140] { // which also lists each shell's galaxies
		testkit.Near(t, "galaxies", counts[s.shellAt(row[0])]/row[6], 1, 1e-3)
	}
}
