// Package voronoi finds the volume and the neighbours of each point's Voronoi cell.
//
// Points are triangulated a tile at a time, with a thin rim of their surroundings. That keeps Qhull in
// the cache, and lets threads share the work. A cell is right if no other point lies in a sphere through
// its site about any of its vertices. The few that fail are done again, with the intruders.
package voronoi

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
	"galaxynet/src/surveys/kdtree"
)

const (
	tileSize = 8192
	rimWidth = 1.5 // mean separations
	// joggle, in mean separations, parts points that coincide or lie on a lattice.
	joggle = 1e-5
)

// Region is where the points lie: in a periodic box, or else in a survey.
type Region struct {
	BoxSize float64
	Inside  func(r3.Vec) bool // the survey
}

// Cells holds a cell for each point. One that reaches out of a survey has the volume 0.
type Cells struct {
	Volumes    []float64
	Neighbours [][]int32
}

// tessellation is what the tiles share.
type tessellation struct {
	Region
	Cells
	tree   *kdtree.Tree
	guards []site // far points, which close every cell
}

// Tessellate finds the cells. Those of a box need points in [0, BoxSize].
func Tessellate(pool *threads.Pool, points []r3.Vec, region Region) (Cells, error) {
	t := &tessellation{Region: region, Cells: Cells{make([]float64, len(points)), make([][]int32, len(points))}}
	bounds := kdtree.Bounds(points)
	size := max(r3.Norm(bounds.Size()), 2*region.BoxSize)
	if len(points) == 0 || size == 0 {
		return t.Cells, nil
	}
	for _, axis := range []r3.Vec{{X: 1}, {Y: 1}, {Z: 1}, {X: -1.01}, {Y: -1.02}, {Z: -1.03}} {
		t.guards = append(t.guards, site{r3.Add(bounds.Center(), r3.Scale(2*size, axis)), guard})
	}
	moved := make([]r3.Vec, len(points))
	step := joggle * size / math.Cbrt(float64(len(points)))
	for i, p := range points {
		key := random.NewKey(0, random.Survey).With(int64(i))
		moved[i] = r3.Add(p, r3.Scale(step, r3.Vec{X: key.Uniform(0) - 0.5, Y: key.Uniform(1) - 0.5, Z: key.Uniform(2) - 0.5}))
	}
	t.tree = kdtree.New(moved)
	tiles := t.tree.Tiles(tileSize)
	failures := make([]error, len(tiles))
	pool.Run(len(tiles), func(_, i int) { failures[i] = t.solve(tiles[i]) })
	return t.Cells, cmp.Or(failures...)
}

// site is a point, one of its periodic images, or a guard.
type site kdtree.Point

const guard = -1

// shifts visits the periodic shifts that bring any of the box into a region.
func (t *tessellation) shifts(region r3.Box, visit func(r3.Vec)) {
	if t.BoxSize == 0 {
		visit(r3.Vec{})
		return
	}
	// The slack is for the joggle. Without the shear, a point's own images would lie on one sphere.
	const slack, shear = 1e-4, 1e-7
	low := r3.Scale(1/t.BoxSize, region.Min)
	high := r3.Scale(1/t.BoxSize, region.Max)
	for x := math.Floor(low.X - slack); x < high.X+slack; x++ {
		for y := math.Floor(low.Y - slack); y < high.Y+slack; y++ {
			for z := math.Floor(low.Z - slack); z < high.Z+slack; z++ {
				visit(r3.Scale(t.BoxSize, r3.Vec{X: x + shear*y, Y: y + 1.7*shear*z, Z: z + 0.6*shear*x}))
			}
		}
	}
}

func (t *tessellation) solve(tile kdtree.Node) error {
	const usualRounds = 20 // each of which shrinks every open cell
	bounds := t.tree.Bounds(tile)
	p := &patch{tessellation: t, open: len(tile.Points)}
	p.separation = max(r3.Norm(bounds.Size()), t.BoxSize*1e-3) / math.Sqrt(3) / math.Cbrt(float64(p.open))
	rim := kdtree.Around(r3.Vec{}, rimWidth*p.separation)
	p.complete = r3.Box{Min: r3.Add(bounds.Min, rim.Min), Max: r3.Add(bounds.Max, rim.Max)}
	for _, point := range tile.Points {
		p.add(site(point))
	}
	t.shifts(p.complete, func(shift r3.Vec) {
		t.tree.Within(p.complete.Add(r3.Scale(-1, shift)), func(point kdtree.Point) { p.add(site{r3.Add(point.Vec, shift), point.Index}) })
	})
	for round := 0; p.open > 0; round++ {
		next, err := p.settle()
		if err != nil {
			return err
		}
		// Qhull passes over points that it cannot tell apart, which could then leave and come back for ever.
		for i := 0; round > usualRounds && i < len(p.sites); i++ {
			next.add(p.sites[i])
		}
		p = next
	}
	return nil
}

// siteSet lists sites, each once.
type siteSet struct {
	sites []site
	has   map[r3.Vec]bool
}

func (s *siteSet) add(member site) {
	if s.has == nil {
		s.has = map[r3.Vec]bool{}
	}
	if !s.has[member.Vec] {
		s.has[member.Vec] = true
		s.sites = append(s.sites, member)
	}
}
