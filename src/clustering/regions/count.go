package regions

import (
	"fmt"
	"math"
	"slices"
	"time"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

// mostPoints is the most that one rank's tree holds.
const mostPoints = math.MaxInt32

// Task says what to count. Its points are this rank's, from anywhere in the box, and are reordered.
type Task struct {
	Points []pairs.Point
	Cross  bool // pair the Points with Others, rather than with one another
	Others []pairs.Point
	Bins   *pairs.Bins
	// Divisions cuts each side of the box, into regions that are counted apart.
	Divisions int
}

// Counts are the same on all ranks, and for any number of them.
type Counts struct {
	// ByRegion has, for each cell, the neighbours of the points in a region. So a pair of Points counts twice.
	ByRegion       [][]int64
	Points, Others int64
	Effort         Effort
}

// Effort is what each rank had to do.
type Effort struct {
	PairsCompared  []int64 `json:"pairs_compared"`
	PointsOwned    []int64 `json:"points_owned"`
	BytesReceived  []int64 `json:"bytes_received"`
	CountingMillis []int64 `json:"milliseconds_counting"`
}

// Add adds the effort of another count.
func (e *Effort) Add(other Effort) {
	e.PairsCompared = addByRank(e.PairsCompared, other.PairsCompared)
	e.PointsOwned = addByRank(e.PointsOwned, other.PointsOwned)
	e.BytesReceived = addByRank(e.BytesReceived, other.BytesReceived)
	e.CountingMillis = addByRank(e.CountingMillis, other.CountingMillis)
}

// addByRank starts from zeros if there are no sums yet.
func addByRank(sums, counts []int64) []int64 {
	for len(sums) < len(counts) {
		sums = append(sums, 0)
	}
	add(sums, counts)
	return sums
}

// Total is the pairs in each cell.
func (c *Counts) Total() []int64 {
	total := make([]int64, len(c.ByRegion[0]))
	for _, counts := range c.ByRegion {
		add(total, counts)
	}
	return total
}

func add(sums, counts []int64) {
	for cell, n := range counts {
		sums[cell] += n
	}
}

// Possible is the number of pairs at any separation.
func (c *Counts) Possible(cross bool) float64 {
	if cross {
		return float64(c.Points) * float64(c.Others)
	}
	return float64(c.Points) * float64(c.Points-1)
}

// Count counts the pairs of a task, whose points may lie on any rank. Every rank calls it.
func Count(world mpi.Comm, d device.Device, t Task) (*Counts, error) {
	c := &Counts{Points: world.Total(int64(len(t.Points))), Others: world.Total(int64(len(t.Others)))}
	own, ghosts, received := t.Points, t.Others, 0
	if world.Size > 1 {
		own, ghosts, received = t.exchange(world, d)
	}
	var err error
	if max(len(own), len(ghosts)) > mostPoints {
		err = fmt.Errorf("one rank would hold over %d points: use more ranks", mostPoints)
	}
	if err = world.Agree(err); err != nil {
		return nil, err
	}

	start := time.Now()
	regions := byRegion(own, max(1, t.Divisions))
	trees := make([]pairs.Tree, len(regions)+1)
	for i, points := range append(regions, ghosts) {
		trees[i].Build(d.Pool(), points, t.Bins)
	}
	cells := t.Bins.Len()
	sums := make([]int64, len(regions)*cells)
	c.ByRegion = slices.Collect(slices.Chunk(sums, cells))
	var compared int64
	for i := range regions {
		for k := i; k < len(trees); k++ {
			if t.Cross && k < len(regions) {
				continue
			}
			counts := pairs.Count(mpi.Self, d, &trees[i], &trees[k], t.Bins)
			add(c.ByRegion[i], counts.Pairs)
			compared += counts.Visited
			if k != i && k < len(regions) { // a ghost's own rank counts for it
				add(c.ByRegion[k], counts.Pairs)
			}
		}
	}
	gather := func(n int64) []int64 { return world.Gather(nil, []int64{n}) }
	millis := time.Since(start).Milliseconds()
	const bytesPerPoint = 3 * 4
	c.Effort = Effort{
		PairsCompared:  gather(compared),
		PointsOwned:    gather(int64(len(own))),
		BytesReceived:  gather(bytesPerPoint * int64(received)),
		CountingMillis: gather(millis),
	}
	world.Sum(sums)
	return c, nil
}

// exchange gives each rank the Points in its region, and all others that they can pair with.
func (t *Task) exchange(world mpi.Comm, d device.Device) (own, ghosts []pairs.Point, received int) {
	neighbours := t.Points
	if t.Cross {
		neighbours = t.Others
	}
	cuts := split(world, d.Pool(), t.Points, neighbours, t.Bins)
	reach := t.Bins.Reach()
	outgoing := make([][]pairs.Point, world.Size)
	send := func() []pairs.Point {
		incoming := world.Exchange(nil, outgoing)
		received += len(incoming) - len(outgoing[world.Rank])
		clear(outgoing)
		return incoming
	}
	for _, p := range t.Points {
		rank := cuts.owner(p)
		outgoing[rank] = append(outgoing[rank], p)
	}
	own = send()
	var near []int
	for _, p := range neighbours {
		near = cuts.appendNear(near[:0], p, &reach)
		if len(near) == 1 && !t.Cross {
			continue
		}
		for _, rank := range near {
			if t.Cross || rank != cuts.owner(p) {
				outgoing[rank] = append(outgoing[rank], p)
			}
		}
	}
	ghosts = send()
	return own, ghosts, received
}

// cellOf is the cell that holds a point, in a mesh with so many along each side.
func cellOf(p pairs.Point, side int) int {
	along := func(axis int) int { return int(p[axis]) * side >> 32 }
	return (along(0)*side+along(1))*side + along(2)
}

// byRegion sorts the points in place: it swaps each to the end of its region's points so far, as in a counting sort.
func byRegion(points []pairs.Point, divisions int) [][]pairs.Point {
	if divisions == 1 {
		return [][]pairs.Point{points}
	}
	regions := make([][]pairs.Point, divisions*divisions*divisions)
	sizes := make([]int, len(regions))
	for _, p := range points {
		sizes[cellOf(p, divisions)]++
	}
	for i, size := range sizes {
		regions[i] = points[:0:size]
		points = points[size:]
	}
	for i := range regions {
		for len(regions[i]) < sizes[i] {
			next := &regions[i][:sizes[i]][len(regions[i])]
			home := &regions[cellOf(*next, divisions)]
			*home = (*home)[:len(*home)+1]
			*next, (*home)[len(*home)-1] = (*home)[len(*home)-1], *next
		}
	}
	return regions
}
