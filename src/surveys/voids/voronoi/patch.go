package voronoi

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/machine/qhull"
	"galaxynet/src/surveys/kdtree"
)

// patch is some sites whose cells are still open, followed by others around them.
type patch struct {
	*tessellation
	siteSet
	open       int
	complete   r3.Box // in which no point is missing
	separation float64
}

// cell is what the tetrahedra about a site tell of it.
type cell struct {
	volume         float64
	wrong, outside bool
	neighbours     []int32 // sites of the patch
}

// settle records the open cells that are right, and returns a patch for the others.
func (p *patch) settle() (*patch, error) {
	sites := slices.Concat(p.sites, p.guards)
	places := make([]r3.Vec, len(sites))
	for i, s := range sites {
		places[i] = s.Vec
	}
	tetrahedra, err := qhull.Delaunay(places)
	if err != nil {
		return nil, err
	}
	cells, intruders := p.measure(tetrahedra, places)

	next := &patch{tessellation: p.tessellation, complete: kdtree.Nowhere, separation: p.separation}
	var around []site
	for i, c := range cells {
		if c.wrong {
			next.add(sites[i])
			for _, n := range c.neighbours {
				around = append(around, sites[n])
			}
			continue
		}
		indices := c.neighbours[:0]
		for _, n := range c.neighbours {
			if sites[n].Index != guard {
				indices = append(indices, sites[n].Index)
			}
		}
		p.Neighbours[sites[i].Index] = indices
		if !c.outside {
			p.Volumes[sites[i].Index] = c.volume
		}
	}
	next.open = len(next.sites)
	for _, s := range append(around, intruders...) {
		if s.Index != guard {
			next.add(s)
		}
	}
	return next, nil
}

// measure sums the open cells from the tetrahedra, and finds points that the wrong ones lack.
func (p *patch) measure(tetrahedra [][4]int32, places []r3.Vec) (cells []cell, intruders []site) {
	const room = 20 // for the neighbours of most cells
	cells = make([]cell, p.open)
	lists := make([]int32, room*p.open)
	for i := range cells {
		cells[i].neighbours = lists[room*i:][:0:room]
	}
	for _, corners := range tetrahedra {
		first := slices.Min(corners[:])
		if int(first) >= p.open {
			continue
		}
		vertex, shares := dual([4]r3.Vec{places[corners[0]], places[corners[1]], places[corners[2]], places[corners[3]]})
		intruder, wrong := p.intruder(places[first], vertex)
		if wrong {
			intruders = append(intruders, intruder)
		}
		outside := !wrong && p.BoxSize == 0 && (int(slices.Max(corners[:])) >= len(p.sites) || !p.Inside(vertex))
		for i, corner := range corners {
			if int(corner) >= p.open {
				continue
			}
			c := &cells[corner]
			c.volume += shares[i]
			c.wrong = c.wrong || wrong
			c.outside = c.outside || outside
			for _, other := range corners {
				if other != corner && !slices.Contains(c.neighbours, other) {
					c.neighbours = append(c.neighbours, other)
				}
			}
		}
	}
	return cells, intruders
}

// intruder finds a point that the patch lacks, in the sphere about a vertex through its site. It looks
// in smaller spheres through the site first, as near points cut most from the cell.
func (p *patch) intruder(place, vertex r3.Vec) (found site, exists bool) {
	toVertex := r3.Sub(vertex, place)
	radius := math.Sqrt(r3.Norm2(toVertex))
	if sphere := kdtree.Around(vertex, radius); p.complete.Contains(sphere.Min) && p.complete.Contains(sphere.Max) {
		return found, false
	}
	for reach := 2 * p.separation; !exists && reach < 2*max(radius, 2*p.separation); reach *= 2 {
		r := min(reach, radius)
		centre := r3.Add(place, r3.Scale(r/radius, toVertex))
		search := kdtree.Search{Squared: r * r * (1 - 1e-10)}
		p.shifts(kdtree.Around(centre, r), func(shift r3.Vec) {
			search.From = r3.Sub(centre, shift)
			search.Found = nil
			p.tree.Nearest(&search)
			if search.Found != nil {
				found = site{r3.Add(search.Found.Vec, shift), search.Found.Index}
				exists = true
			}
		})
		exists = exists && !p.has[found.Vec] // which rounding alone can bring about
	}
	return found, exists
}

// dual returns the centre of a tetrahedron's sphere, and what the tetrahedron adds to the cell of each
// corner. The Voronoi face across an edge is a sum of signed kites, between the middle of the edge, the
// centres of the two triangles on it, and that of the sphere. A face is the base of a pyramid in either cell.
func dual(corners [4]r3.Vec) (centre r3.Vec, shares [4]float64) {
	v := [4]r3.Vec{{}, r3.Sub(corners[1], corners[0]), r3.Sub(corners[2], corners[0]), r3.Sub(corners[3], corners[0])}
	normals := [4]r3.Vec{1: r3.Cross(v[2], v[3]), 2: r3.Cross(v[3], v[1]), 3: r3.Cross(v[1], v[2])} // of the triangle opposite
	determinant := r3.Dot(v[1], normals[1])
	for i := 1; i < 4; i++ {
		centre = r3.Add(centre, r3.Scale(r3.Norm2(v[i])/(2*determinant), normals[i]))
		normals[0] = r3.Add(normals[0], normals[i])
	}
	var drops [4]r3.Vec // from the sphere's centre to each triangle's
	for i, normal := range normals {
		drops[i] = r3.Scale(r3.Dot(r3.Sub(v[(i+1)%4], centre), normal)/r3.Norm2(normal), normal)
	}
	for _, e := range [...][4]int{{0, 1, 2, 3}, {0, 2, 3, 1}, {0, 3, 1, 2}, {1, 2, 0, 3}, {1, 3, 2, 0}, {2, 3, 0, 1}} { // even permutations
		a, b := v[e[0]], v[e[1]]
		kite := r3.Cross(r3.Sub(centre, r3.Scale(0.5, r3.Add(a, b))), r3.Sub(drops[e[2]], drops[e[3]]))
		pyramid := r3.Dot(r3.Sub(b, a), kite) * math.Copysign(1.0/12, determinant)
		shares[e[0]] += pyramid
		shares[e[1]] += pyramid
	}
	return r3.Add(centre, corners[0]), shares
}
