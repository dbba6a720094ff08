package emerge

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/haloes/trees"
	"galaxynet/src/numerics/random"
)

// OrphanIDs is added to a lost halo's ID to give its orphan's, which no tree can then have.
const OrphanIDs = trees.MostID + 1

// MergingTime is the dynamical friction time of Boylan-Kolchin, Ma and Quataert (2008), in
// dynamical times of the host, for an orbit that starts at its virial radius. The orbit's
// circularity is drawn from the distribution of Zentner et al. (2005). With m the host's mass over the satellite's,
//
//	t / t_dyn = 0.216 m^1.3 / ln(1 + m) exp(1.9 circularity)
func MergingTime(hostOverSatellite float64, stream *rand.Rand) float64 {
	const meanCircularity, spread = 0.5, 0.214
	circularity := min(max(meanCircularity+spread*stream.NormFloat64(), 0), 1)
	return 0.216 * math.Pow(hostOverSatellite, 1.3) / math.Log1p(hostOverSatellite) * math.Exp(1.9*circularity)
}

// orphan is a galaxy whose halo the simulation has lost, on its way into another.
type orphan struct {
	*Galaxy
	lost     *trees.Halo
	target   int32   // its place in the tree, at the galaxy's last step
	lossRate float64 // of the log of the halo's mass
	stream   *rand.Rand

	started, mergingTime float64
	firstOffset          r3.Vec // from the target, in comoving Mpc
}

func newOrphan(g *Galaxy, lost *trees.Halo, stream *rand.Rand) orphan {
	o := orphan{Galaxy: g, lost: lost, stream: stream}
	if g.Last > g.Peak { // it goes on losing mass at the mean rate since its peak
		o.lossRate = math.Log(g.HaloMass(g.Peak)/g.HaloMass(g.Last)) / (g.Steps[g.Last].Time - g.Steps[g.Peak].Time)
	}
	return o
}

func positionOf(h *trees.Halo) r3.Vec {
	return r3.Vec{X: float64(h.Position[0]), Y: float64(h.Position[1]), Z: float64(h.Position[2])}
}

// startClock sets the orbit from a position into a host, as both are at their last step.
func (o *orphan) startClock(position r3.Vec, host *trees.Halo, hostGalaxy *Galaxy, boxSize float64) {
	d := r3.Sub(position, positionOf(host))
	distance := r3.Norm(r3.Vec{X: math.Remainder(d.X, boxSize), Y: math.Remainder(d.Y, boxSize), Z: math.Remainder(d.Z, boxSize)})
	const kpcPerMpc = 1e3
	hostMass := float64(host.Mass)
	radius := float64(host.Radius) / kpcPerMpc
	crossingTime := cosmology.YearsPerMpcPerKmS * radius / math.Sqrt(cosmology.Gravity*hostMass/radius)
	massRatio := (hostMass + hostGalaxy.StellarMass()) / (o.HaloMass(o.Last) + o.StellarMass())
	inRadii := distance * float64(host.Scale) / radius
	o.started = o.Steps[o.Last].Time
	o.mergingTime = MergingTime(massRatio, o.stream) * inRadii * inRadii * crossingTime
	o.firstOffset = r3.Scale(distance, random.Direction(o.stream))
}

// timeLeft is the share of the merging time that has not passed.
func (o *orphan) timeLeft() float64 { return 1 - (o.Steps[o.Last].Time-o.started)/o.mergingTime }

func (o *orphan) position(target *trees.Halo) r3.Vec {
	return r3.Add(positionOf(target), r3.Scale(math.Sqrt(o.timeLeft()), o.firstOffset))
}

func (o *orphan) grow() {
	o.Grow(o.HaloMass(o.Last)*math.Exp(-o.lossRate*o.Steps[o.Last+1].duration), true)
}

// found is the orphan as a finder would see it: with its last shape, and its target's velocity.
func (o *orphan) found(target *trees.Halo, header *schema.Header) catalogue.Found {
	at := o.position(target)
	h := o.lost.Found
	h.Position = [3]float32{header.Wrap(at.X), header.Wrap(at.Y), header.Wrap(at.Z)}
	h.Velocity = target.Velocity
	h.ID += OrphanIDs
	h.UpID = target.UpID
	if h.UpID < 0 {
		h.UpID = target.ID
	}
	return h
}
