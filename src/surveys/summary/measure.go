package summary

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/sky"
	"galaxynet/src/surveys/spectra"
	"galaxynet/src/surveys/voids"
	"galaxynet/src/surveys/voids/voronoi"
)

// Result is what one catalogue gives.
type Result struct {
	Values    []float64 // by entry
	Voids     []voids.Void
	ShotNoise float64
}

// Measure summarises some galaxies. Without any, every value is NaN.
func (p *Plan) Measure(pool *threads.Pool, galaxies spectra.Points) (r Result, err error) {
	if len(galaxies.Places) == 0 {
		return Result{Values: slices.Repeat([]float64{math.NaN()}, len(p.Entries))}, nil
	}
	var field spectra.Field
	if p.NeedsSpectra() {
		field = p.estimator.Field(pool, galaxies)
		r.ShotNoise = p.estimator.ShotNoise(field)
	}
	if p.FindsVoids() {
		if r.Voids, err = voids.Find(pool, p.tracers(galaxies.Places), p.region(galaxies.Places)); err != nil {
			return r, err
		}
	}
	for len(r.Values) < len(p.Entries) {
		switch e := p.Entries[len(r.Values)]; e.Kind {
		case Density:
			r.Values = append(r.Values, math.Log10(float64(len(galaxies.Places))/p.volume()))
		case Power:
			r.Values = append(r.Values, slices.Concat(p.estimator.Power(field)...)...)
		case Voids:
			r.Values = append(r.Values, float64(len(p.centres(r.Voids, e).Places)))
		case Cross:
			if centres := p.centres(r.Voids, e); centres.Places != nil {
				r.Values = append(r.Values, slices.Concat(p.estimator.Cross(pool, field, centres)...)...)
			} else { // not NaN, which would cost inference the very simulations that lack such voids
				r.Values = append(r.Values, make([]float64, len(p.orders)*len(p.estimator.Bins))...)
			}
		}
	}
	if i := slices.IndexFunc(r.Values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }); i >= 0 {
		return r, fmt.Errorf("the summary %s is %v: check the size of the box or survey, and the weights", p.Entries[i].Name, r.Values[i])
	}
	return r, nil
}

func (p *Plan) volume() float64 {
	if p.survey != nil {
		return p.survey.Volume()
	}
	return math.Pow(p.boxSize, 3)
}

// tracers is the galaxies in which voids are found: all, or a random sample of VoidTracers.
func (p *Plan) tracers(places []r3.Vec) (sample []r3.Vec) {
	if p.keys.VoidTracers == 0 {
		return places
	}
	const tracerDraws = -1 // package sky takes the sequences from 0 up
	key := random.NewKey(0, random.Survey).With(tracerDraws)
	for i, place := range places { // Knuth's selection sampling
		if key.Uniform(int64(i))*float64(len(places)-i) < float64(p.keys.VoidTracers-len(sample)) {
			sample = append(sample, place)
		}
	}
	return sample
}

// region ends a survey at its footprint, and at the nearest and the furthest galaxy.
func (p *Plan) region(places []r3.Vec) voronoi.Region {
	if p.survey == nil {
		return voronoi.Region{BoxSize: p.boxSize}
	}
	near := math.Inf(1)
	far := 0.0
	for _, place := range places {
		near, far = min(near, r3.Norm2(place)), max(far, r3.Norm2(place))
	}
	return voronoi.Region{Inside: func(v r3.Vec) bool {
		squared := r3.Norm2(v)
		return near <= squared && squared <= far && p.survey.Holds(r3.Scale(1/math.Sqrt(squared), v))
	}}
}

// centres are those of the voids that belong to an entry. In a survey they are weighted as galaxies are, whose randoms they share.
func (p *Plan) centres(all []voids.Void, e Entry) (centres spectra.Points) {
	for _, v := range all {
		if radius := v.Radius(); radius < e.Radii[0] || radius >= e.Radii[1] {
			continue
		}
		if p.survey != nil {
			z := p.Object(v.Centre).Redshift
			if e.Redshifts[1] > 0 && (z < e.Redshifts[0] || z >= e.Redshifts[1]) {
				continue
			}
			centres.Weights = append(centres.Weights, float32(p.survey.FKPWeight(z)))
		}
		centres.Places = append(centres.Places, v.Centre)
	}
	return centres
}

// Object is a place in a survey, as it is seen.
func (p *Plan) Object(place r3.Vec) sky.Object {
	return sky.Object{Direction: r3.Unit(place), Redshift: p.survey.Redshift(r3.Norm(place)), Weight: 1}
}
