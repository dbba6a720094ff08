// Package halobox holds a whole periodic box in one rank's memory, in Mpc/h, to draw many samples of galaxies from it.
package halobox

import (
	"cmp"
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/random"
)

// Velocities are the fields VX, VY and VZ.
const Velocities schema.Fields = 1<<schema.VX | 1<<schema.VY | 1<<schema.VZ

// Halo is where a halo lies, in comoving Mpc/h, and how it moves, in km/s.
type Halo struct{ position, velocity [3]float32 }

// Galaxy is in the same units. It may lie a little outside the box.
type Galaxy struct{ Position, Velocity, HaloVelocity r3.Vec }

func vector(v [3]float32) r3.Vec { return r3.Vec{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2])} }

// Centre is a galaxy at rest in the middle of the halo.
func (h *Halo) Centre() Galaxy {
	return Galaxy{vector(h.position), vector(h.velocity), vector(h.velocity)}
}

// At takes the halo in one row of a block.
func At(block *schema.Block, row int, hubble float64) (h Halo) {
	for axis := range schema.Field(3) {
		h.position[axis] = float32(float64(block.Values[schema.X+axis][row]) * hubble)
		h.velocity[axis] = block.Values[schema.VX+axis][row]
	}
	return h
}

// Read visits a whole snapshot, with its positions and these fields, and refuses one that does not fill its box.
func Read(source *catalogue.Snapshot, fields schema.Fields, purpose string, visit func(*schema.Block)) error {
	fields |= schema.Positions
	if err := source.Require(fields, purpose); err != nil {
		return err
	}
	coverage := catalogue.NewCoverage(source)
	err := source.Read(mpi.Self, fields, func(block *schema.Block) error {
		coverage.Add(block)
		visit(block)
		return nil
	})
	return cmp.Or(err, coverage.Check(mpi.Self))
}

// Keys say which galaxies to draw: those of a halo occupation, or those within cuts in stellar mass and SFR.
type Keys struct {
	params.Occupation
	params.Sample
}

// Snapshot is a box at one time.
type Snapshot struct {
	schema.Header
	// Galaxies draws one sample. Any threads may call it at once.
	Galaxies func(Keys, random.Key) (iter.Seq[Galaxy], error)
	// Unresolved is the share of a halo occupation's galaxies whose hosts are too light for the box.
	Unresolved func(Keys) float64
}

// Size is the side of a box in Mpc/h.
func Size(h schema.Header) float64 { return h.BoxSize * h.Cosmology.H }

type stellarGalaxy struct {
	Halo
	logMass, logSSFR float32
}

// Stellar reads a snapshot whose samples are cuts in stellar mass and SFR. Either those are among the
// fields, or populate fills them in.
func Stellar(source *catalogue.Snapshot, fields schema.Fields, populate func(*schema.Block)) (Snapshot, error) {
	var galaxies []stellarGalaxy
	var notFinite error
	err := Read(source, fields, "a sample of galaxies", func(block *schema.Block) {
		if populate != nil {
			populate(block)
		}
		for row, logMass := range block.Values[schema.StellarMass][:block.Rows] {
			logSFR := math.Log10(max(0, float64(block.Values[schema.SFR][row])))
			if !(logMass <= math.MaxFloat32) {
				notFinite = fmt.Errorf("a halo of %s gets a galaxy that is not finite", source.Paths()[0])
			}
			galaxies = append(galaxies, stellarGalaxy{At(block, row, source.Cosmology.H), logMass, float32(logSFR) - logMass})
		}
	})
	return Snapshot{Header: source.Header, Galaxies: func(p Keys, key random.Key) (iter.Seq[Galaxy], error) {
		if p.SampleLogMass < source.MinStellarMass {
			return nil, fmt.Errorf("SampleLogMass is %g, but %s has no galaxies below %g",
				p.SampleLogMass, source.Paths()[0], source.MinStellarMass)
		}
		return func(yield func(Galaxy) bool) {
			for i := range galaxies {
				s := &galaxies[i]
				logMass := float64(galaxies[i].logMass)
				if p.SampleScatter > 0 {
					logMass += p.SampleScatter * key.Normal(int64(i))
				}
				// A cut that is not given is NaN, which leaves out nothing.
				if out := logMass < p.SampleLogMass || float64(s.logSSFR) > p.SampleLogSSFR; !out && !yield(s.Centre()) {
					return
				}
			}
		}, nil
	}}, cmp.Or(err, notFinite)
}

// Orientation is one of the 48 ways to permute and reflect the axes of a box. 0 leaves them.
type Orientation int

// An orientation is the sum of any of the first four, and of cycleAxes times 0, 1 or 2.
const (
	reflectX Orientation = 1 << iota
	reflectY
	reflectZ
	swapXY
	cycleAxes
)

// Orientations is their number.
const Orientations = 48

// Turn applies it to a vector.
func (o Orientation) Turn(v r3.Vec) r3.Vec {
	for range o / cycleAxes {
		v.X, v.Y, v.Z = v.Y, v.Z, v.X
	}
	if o&swapXY != 0 {
		v.X, v.Y = v.Y, v.X
	}
	if o&reflectX != 0 {
		v.X = -v.X
	}
	if o&reflectY != 0 {
		v.Y = -v.Y
	}
	if o&reflectZ != 0 {
		v.Z = -v.Z
	}
	return v
}

// Wrap brings a point into a box.
func Wrap(p r3.Vec, size float64) r3.Vec {
	return r3.Sub(p, r3.Scale(size, r3.Vec{X: math.Floor(p.X / size), Y: math.Floor(p.Y / size), Z: math.Floor(p.Z / size)}))
}

// InRedshiftSpace turns galaxies, and shifts them along z by v (1 + z) / H.
func InRedshiftSpace(h schema.Header, galaxies iter.Seq[Galaxy], o Orientation) (places []r3.Vec) {
	perVelocity := h.Cosmology.InMpcOverH().RedshiftSpaceShift(h.Scale)
	size := Size(h)
	for g := range galaxies {
		shift := r3.Vec{Z: perVelocity * o.Turn(g.Velocity).Z}
		places = append(places, Wrap(r3.Add(o.Turn(g.Position), shift), size))
	}
	return places
}
