package hod

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/spatial/r3"
	"pgregory.net/rapid"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/testkit"
)

// box holds hosts of one mass at the origin. The higher half of their property moves at 1 km/s along x, which tells it apart.
func box(logMass float32, count int) *hosts {
	stream := rand.New(rand.NewPCG(1, 1))
	block := new(schema.Block)
	members := []host{}
	for i := range count {
		block.Values[schema.VX][0] = float32(i % 2)
		members = append(members, host{halobox.At(block, 0, 1), logMass, float32(i%2) + stream.Float32()})
	}
	return newHosts(schema.Header{Scale: 0.5, BoxSize: 100, Cosmology: cosmology.Paper}, map[int][]host{0: members})
}

// count gives the galaxies per host: centrals and satellites, in the lower and the higher half.
func count(h *hosts, keys ...string) (centrals, satellites [2]float64) {
	for g := range testkit.Must(h.galaxies(occupation(keys...), random.NewKey(1, random.Survey))) {
		tally := &satellites
		if g.Position == (r3.Vec{}) {
			tally = &centrals
		}
		tally[int(g.HaloVelocity.X)] += 2 / float64(len(h.bins[0].hosts))
	}
	return centrals, satellites
}

func TestOccupationHasItsMeans(t *testing.T) {
	h := box(13.5, 200_000)
	// At a = 0.5 and a pivot of a = 1, the two masses become 13.6 and 13.
	keys := []string{
		"HOD_LogMmin=13.1", "HOD_MuMmin=-1", "HOD_LogM1=14", "HOD_MuM1=2", "HOD_PivotRedshift=0",
		"HOD_Sigma=0.3", "HOD_LogM0=13.2", "HOD_Alpha=0.8",
	}
	wantCentrals := (1 + math.Erf(-0.1/0.3)) / 2
	wantSatellites := wantCentrals * math.Pow(math.Pow(10, 0.5)-math.Pow(10, 0.2), 0.8)
	for key, gain := range map[string]float64{"HOD_AssemblyBias=0": 0, "HOD_AssemblyBias=0.5": 0.5, "HOD_AssemblyBias=-1": -1} {
		centrals, satellites := count(h, append(keys, key)...)
		for half, sign := range []float64{-1, 1} {
			testkit.Near(t, key+", centrals", centrals[half], wantCentrals*(1+sign*gain), 0.006)
			testkit.Near(t, key+", satellites", satellites[half], wantSatellites*(1+sign*gain), 0.012)
		}
	}
	_, many := count(box(15, 2000), "HOD_LogM1=13", "HOD_LogM0=0")
	testkit.Near(t, "satellites of clusters", many[0], 100, 1.3)
}

func TestAssemblyBiasConservesTheMeanAtAnySplit(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		o := params.Defaults().Occupation
		o.HODAssemblyBias = rapid.Float64Range(-1, 1).Draw(r, "strength")
		o.HODAssemblySplit = float64(rapid.IntRange(0, 1000).Draw(r, "split")) / 1000
		m := newModel(o, 1)
		n := rapid.IntRange(1, 200).Draw(r, "hosts")
		wantCentrals, wantSatellites := m.mean(rapid.Float64Range(11, 15).Draw(r, "log mass"))
		var meanCentrals, meanSatellites float64
		for rank := range n {
			centrals, satellites := m.biased(wantCentrals, wantSatellites, m.excess(rank, n))
			if !(centrals > -1e-12 && centrals < 1+1e-12 && satellites > -1e-9) {
				r.Fatalf("rank %d has %v centrals and %v satellites", rank, centrals, satellites)
			}
			meanCentrals += centrals / float64(n)
			meanSatellites += satellites / float64(n)
		}
		if !(math.Abs(meanCentrals-wantCentrals)+math.Abs(meanSatellites-wantSatellites) < 1e-9) {
			r.Fatalf("the means are %v and %v, want %v and %v", meanCentrals, meanSatellites, wantCentrals, wantSatellites)
		}
	})
}

func TestGalaxiesFollowNFWAndTheirVelocityBias(t *testing.T) {
	const a, logMass = 0.5, 14
	c := cosmology.Paper
	mass := math.Pow(10, logMass) / c.H
	x := c.OmegaMatter/(a*a*a)/math.Pow(c.E(a), 2) - 1
	critical := 3 * math.Pow(c.Hubble(a), 2) / (8 * math.Pi * cosmology.Gravity)
	radius := math.Cbrt(mass / (4 * math.Pi / 3 * (18*math.Pi*math.Pi + 82*x - 39*x*x) * critical))
	virial := cosmology.Gravity * mass / radius
	concentration := 7.85 * math.Pow(100, -0.081) * math.Pow(2, -0.71)
	within := func(s float64) float64 { return math.Log(1+s) - s/(1+s) }

	keys := occupation("HOD_LogM1=13", "HOD_LogM0=0", "HOD_CentralVelocity=0.3", "HOD_SatelliteVelocity=1.5")
	var centrals, satellites, inner, centralSquares, satelliteSquares float64
	for g := range testkit.Must(box(logMass, 20_000).galaxies(keys, 1)) {
		square := r3.Norm2(r3.Sub(g.Velocity, g.HaloVelocity)) / 3 / virial
		distance := r3.Norm(g.Position) * a / c.H / radius
		if distance == 0 {
			centrals++
			centralSquares += square
			continue
		} else if distance > 1.0001 {
			t.Fatalf("a satellite lies at %v Rvir", distance)
		} else if distance < 0.3 {
			inner++
		}
		satellites++
		satelliteSquares += square
	}
	testkit.Near(t, "centrals' dispersion", math.Sqrt(centralSquares/centrals), 0.3, 0.003)
	testkit.Near(t, "share within 0.3 Rvir", inner/satellites, within(0.3*concentration)/within(concentration), 0.004)
	// Jeans's equation, averaged over the mass and with the order of the integrals exchanged.
	pull := func(s float64) float64 {
		return within(s) / (s * s * s * (1 + s) * (1 + s)) * math.Pow(min(s, concentration), 3) / 3
	}
	integral := quad.Fixed(pull, 0, concentration, 100, nil, 0) + quad.Fixed(pull, concentration, math.Inf(1), 200, nil, 0)
	mean := integral * concentration / math.Pow(within(concentration), 2)
	testkit.Near(t, "satellites' dispersion", math.Sqrt(satelliteSquares/satellites/mean), 1.5, 0.006)
}

func TestAbsurdOccupationsAreRefused(t *testing.T) {
	_, err := box(15, 100).galaxies(occupation("HOD_LogM1=8", "HOD_Alpha=2"), 1)
	testkit.Refused(t, err, "galaxies at z = 1", "limit")
}

func occupation(keys ...string) halobox.Keys {
	return halobox.Keys{Occupation: testkit.Must(params.Parse(keys)).Occupation}
}
