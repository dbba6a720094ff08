package mangle

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"
)

// The sky is quartered again and again, in right ascension and the sine of the declination.
const (
	circledDepth = 2 // from which a patch spans a quarter of a turn at most
	sampledDepth = 7 // patches of 2.5 square degrees
	mostDepth    = 11
	fewPolygons  = 6
)

// Mask is a weight for each direction.
type Mask struct {
	polygons []polygon
	root     node
	covered  []patch // of equal area; no direction outside them has a weight
}

// node has either quarters, or the polygons that may reach into it.
type node struct {
	quarters *[4]node
	polygons []int32
}

// patch is a square within [0, 1)^2, which stands for the sky.
type patch struct{ u, v, side float64 }

func direction(u, v float64) r3.Vec {
	sin, cos := math.Sincos(math.Pi * (2*u - 1))
	across := 2 * math.Sqrt(v*(1-v))
	return r3.Vec{X: across * cos, Y: across * sin, Z: 2*v - 1}
}

// WholeSky has the weight 1 everywhere.
func WholeSky() *Mask { return newMask([]polygon{{weight: 1}}) }

func newMask(polygons []polygon) *Mask {
	m := &Mask{polygons: polygons}
	all := make([]int32, len(polygons))
	for i := range all {
		all[i] = int32(i)
	}
	m.root = m.divide(patch{side: 1}, 0, all)
	return m
}

// circle holds a patch that spans a quarter of a turn at most, whose corners then lie furthest from its middle.
func (p patch) circle() skyCap {
	const rounding = 1e-12
	c := skyCap{axis: direction(p.u+p.side/2, p.v+p.side/2), cos: 1}
	for _, v := range []float64{p.v, p.v + p.side} {
		c.cos = min(c.cos, r3.Dot(c.axis, direction(p.u, v))-rounding)
	}
	c.sin = math.Sqrt(1 - c.cos*c.cos)
	return c
}

// meets says whether a polygon may reach into a circle, and whether it surely holds all of it.
func (p *polygon) meets(circle skyCap) (may, holds bool) {
	holds = true
	for _, c := range p.caps {
		// Caps of radii a and b are disjoint if their axes lie over a + b apart, and one holds the other if under a - b.
		apart := r3.Dot(c.axis, circle.axis)
		if c.cos+circle.cos > 0 && apart < c.cos*circle.cos-c.sin*circle.sin {
			return false, false
		}
		holds = holds && c.cos < circle.cos && apart > c.cos*circle.cos+c.sin*circle.sin
	}
	return true, holds
}

func (m *Mask) divide(p patch, depth int, candidates []int32) (n node) {
	circle := p.circle()
	weighted := false
	for _, i := range candidates {
		may, holds := true, false
		if depth >= circledDepth {
			may, holds = m.polygons[i].meets(circle)
		}
		if may {
			n.polygons = append(n.polygons, i)
			weighted = weighted || m.polygons[i].weight != 0
		}
		if holds {
			break
		}
	}
	if depth == sampledDepth && weighted {
		m.covered = append(m.covered, p)
	}
	if n.polygons == nil || depth == mostDepth || depth >= sampledDepth && len(n.polygons) <= fewPolygons {
		return n
	}
	quarters := new([4]node)
	half := p.side / 2
	for i := range quarters {
		quarters[i] = m.divide(patch{p.u + half*float64(i/2), p.v + half*float64(i%2), half}, depth+1, n.polygons)
	}
	return node{quarters: quarters}
}

func (p *polygon) holds(unit r3.Vec) bool {
	for i := range p.caps {
		if r3.Dot(p.caps[i].axis, unit) < p.caps[i].cos {
			return false
		}
	}
	return true
}

// Weight is that of the polygon which holds a unit vector, or else 0.
func (m *Mask) Weight(unit r3.Vec) (weight float64, found bool) {
	const steps = 1 << mostDepth
	u := min(int((math.Atan2(unit.Y, unit.X)/math.Pi+1)*steps/2), steps-1)
	v := min(int((unit.Z+1)*steps/2), steps-1)
	n := &m.root
	for bit := mostDepth - 1; n.quarters != nil; bit-- {
		halfOfU, halfOfV := (u>>bit)&1, (v>>bit)&1
		n = &n.quarters[2*halfOfU+halfOfV]
	}
	for _, i := range n.polygons {
		if m.polygons[i].holds(unit) {
			return m.polygons[i].weight, true
		}
	}
	return 0, false
}

// Cover is the solid angle of a region that holds every direction with a weight.
func (m *Mask) Cover() float64 {
	return 4 * math.Pi * float64(len(m.covered)) / (1 << (2 * sampledDepth))
}

// Draw returns a direction that is uniform in that region, which must not be empty.
func (m *Mask) Draw(random *rand.Rand) r3.Vec {
	p := m.covered[random.IntN(len(m.covered))]
	return direction(p.u+p.side*random.Float64(), p.v+p.side*random.Float64())
}
