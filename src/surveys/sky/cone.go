package sky

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/halobox"
	"galaxynet/src/surveys/kdtree"
)

// fastest bounds peculiar velocities, in km/s. Galaxies are drawn so far beyond the survey's ends as it could shift them.
const fastest = 5000

// Cone lays a survey into the periodic copies of a box.
type Cone struct {
	*Survey
	// Repeated is the share of the survey's volume that shows a part of the box which it also shows elsewhere.
	Repeated float64

	axes   axes
	bounds r3.Box // of the survey's directions, along the box's axes
}

// axes are those of the box, on the sky.
type axes [3]r3.Vec

func (a *axes) toSky(v r3.Vec) r3.Vec {
	return r3.Add(r3.Add(r3.Scale(v.X, a[0]), r3.Scale(v.Y, a[1])), r3.Scale(v.Z, a[2]))
}

func (a *axes) toBox(v r3.Vec) r3.Vec {
	return r3.Vec{X: r3.Dot(v, a[0]), Y: r3.Dot(v, a[1]), Z: r3.Dot(v, a[2])}
}

// NewCone tilts the box so that the survey overlaps its own periodic copies least. That does what
// remapping the box to a cuboid does, for any shape of survey.
func NewCone(pool *threads.Pool, s *Survey, boxSize float64) *Cone {
	const tilts, probes, directionCount = 256, 1000, 1 << 16
	directions, _ := s.directions(pool, directionCount, probeDraws)
	key := layoutKey(tiltDraws)
	near, far := s.Distance(s.RedshiftRange[0]), s.Distance(s.RedshiftRange[1])
	cones := make([]Cone, tilts)
	pool.Run(tilts, func(_, tilt int) {
		stream := key.Stream(int64(tilt))
		q := quat.Number{Real: stream.NormFloat64(), Imag: stream.NormFloat64(), Jmag: stream.NormFloat64(), Kmag: stream.NormFloat64()}
		turn := r3.Rotation(quat.Scale(1/quat.Abs(q), q)).Rotate
		c := Cone{Survey: s, axes: axes{turn(r3.Vec{X: 1}), turn(r3.Vec{Y: 1}), turn(r3.Vec{Z: 1})}}
		for i, o := range directions[:probes] {
			probe := r3.Scale(math.Cbrt(near*near*near+(float64(i)+0.5)/probes*(far*far*far-near*near*near)), o.Direction)
			if c.repeats(probe, boxSize, near, far) {
				c.Repeated += 1.0 / probes
			}
		}
		cones[tilt] = c
	})
	best := slices.MinFunc(cones, func(a, b Cone) int { return int(math.Round(probes * (a.Repeated - b.Repeated))) })
	best.bounds = kdtree.Nowhere
	for _, o := range slices.Concat(directions, s.Randoms) {
		best.bounds = kdtree.Enclose(best.bounds, best.axes.toBox(o.Direction))
	}
	const marginShare = 0.02 // for directions between those that were drawn
	margin := kdtree.Around(r3.Vec{}, marginShare*r3.Norm(best.bounds.Size()))
	best.bounds = r3.Box{Min: r3.Add(best.bounds.Min, margin.Min), Max: r3.Add(best.bounds.Max, margin.Max)}
	return &best
}

// repeats looks for a point's periodic images within two boxes, which are the likeliest to lie in the survey.
func (c *Cone) repeats(point r3.Vec, boxSize, near, far float64) bool {
	const reach = 2
	const side = 2*reach + 1
	for n := range side * side * side {
		shift := r3.Vec{X: float64(n%side - reach), Y: float64(n/side%side - reach), Z: float64(n/(side*side) - reach)}
		image := r3.Add(point, r3.Scale(boxSize, c.axes.toSky(shift)))
		if r := math.Sqrt(r3.Norm2(image)); shift != (r3.Vec{}) && near < r && r < far && c.inMask(r3.Scale(1/r, image)) {
			return true
		}
	}
	return false
}

// view is one way to look at a box.
type view struct {
	*Cone
	truth       cosmology.Distances // in the box's own cosmology
	orientation halobox.Orientation
	observer    r3.Vec
	seen        []Object
}

// Observe draws galaxies in the snapshots, which rise in redshift, and returns those that the survey records.
// short says that they were too few for its n(z).
func (c *Cone) Observe(snapshots []halobox.Snapshot, p halobox.Keys, key random.Key) (objects []Object, short bool, err error) {
	stream := key.Stream(-1)
	background := snapshots[0].Cosmology.InMpcOverH()
	v := view{
		Cone: c, truth: background.Distances(max(c.RedshiftRange[1], snapshots[len(snapshots)-1].Redshift())),
		orientation: halobox.Orientation(stream.IntN(halobox.Orientations)),
		observer:    r3.Scale(halobox.Size(snapshots[0].Header), r3.Vec{X: stream.Float64(), Y: stream.Float64(), Z: stream.Float64()}),
	}
	const shift = fastest / cosmology.SpeedOfLight
	for i, s := range snapshots {
		low := (1+c.RedshiftRange[0])*(1-shift) - 1
		high := (1+c.RedshiftRange[1])*(1+shift) - 1
		if i > 0 {
			low = max(low, (s.Redshift()+snapshots[i-1].Redshift())/2)
		}
		if i+1 < len(snapshots) {
			high = min(high, (s.Redshift()+snapshots[i+1].Redshift())/2)
		}
		if low < high {
			if err := v.fillShell(s, v.truth.Distance(low), v.truth.Distance(high), p, key.With(int64(i))); err != nil {
				return nil, false, err
			}
		}
	}
	objects, short = c.record(v.seen, stream)
	return objects, short, nil
}

func (v *view) fillShell(s halobox.Snapshot, near, far float64, p halobox.Keys, key random.Key) error {
	galaxies, err := s.Galaxies(p, key)
	if err != nil {
		return err
	}
	size := halobox.Size(s.Header)
	then := v.truth.Distance(1/s.Scale - 1)
	b := kdtree.Bounds([]r3.Vec{
		r3.Scale(near, v.bounds.Min), r3.Scale(far, v.bounds.Min), r3.Scale(near, v.bounds.Max), r3.Scale(far, v.bounds.Max),
	})
	for g := range galaxies {
		first := r3.Add(b.Min, halobox.Wrap(r3.Sub(r3.Sub(v.orientation.Turn(g.Position), v.observer), b.Min), size))
		for x := first.X; x < b.Max.X; x += size {
			for y := first.Y; y < b.Max.Y; y += size {
				for z := first.Z; z < b.Max.Z; z += size {
					if squared := x*x + y*y + z*z; squared > near*near && squared <= far*far {
						// Light left the galaxy a conformal time (then - r) / c after the snapshot.
						drift := r3.Scale((then-math.Sqrt(squared))/cosmology.SpeedOfLight, v.orientation.Turn(g.HaloVelocity))
						v.see(r3.Add(r3.Vec{X: x, Y: y, Z: z}, drift), v.orientation.Turn(g.Velocity))
					}
				}
			}
		}
	}
	return nil
}

func (v *view) see(place, velocity r3.Vec) {
	distance := math.Sqrt(r3.Norm2(place))
	unit := r3.Scale(1/distance, place)
	if direction := v.axes.toSky(unit); v.inMask(direction) {
		// To first order this is a shift in distance of v (1 + z) / H.
		if z := (1+v.truth.Redshift(distance))*(1+r3.Dot(velocity, unit)/cosmology.SpeedOfLight) - 1; v.inRange(z) {
			v.seen = append(v.seen, Object{direction, z, 1})
		}
	}
}
