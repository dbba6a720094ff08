package emerge

import (
	"cmp"
	"io"
	"math"
	"slices"

	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/haloes/trees"
	"galaxynet/src/machine/spool"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
)

// mostBeyond is how far a redshift may lie outside the trees and still be reached, as a share of 1 + z.
const mostBeyond = 0.05

// leastReach is the difference of scale factors within which a redshift is always reached, as by trees of one snapshot.
const leastReach = 1e-3

// NearestSteps picks a step for each redshift, latest first and each only once. A redshift that
// lies beyond the first or last step, by more than the spacing there or than mostBeyond, gets none.
func NearestSteps(scales []float32, redshifts []float64) (steps []int, beyond []float64) {
	for _, z := range redshifts {
		distance := func(scale float32) float64 { return math.Abs(float64(scale) - 1/(1+z)) }
		step := slices.Index(scales, slices.MinFunc(scales, func(a, b float32) int { return cmp.Compare(distance(a), distance(b)) }))
		spacing := scales[min(step+1, len(scales)-1)] - scales[max(step-1, 0)]
		reach := float64(spacing)
		if a := 1 / (1 + z); a < float64(scales[0]) || a > float64(scales[len(scales)-1]) {
			reach = min(reach, mostBeyond*a)
		}
		if distance(scales[step]) > max(reach, leastReach) {
			beyond = append(beyond, z)
		} else {
			steps = append(steps, step)
		}
	}
	slices.Sort(steps)
	slices.Reverse(steps)
	return slices.CompactFunc(steps, func(a, b int) bool {
		return schema.Header{Scale: float64(scales[a])}.Redshift() == schema.Header{Scale: float64(scales[b])}.Redshift()
	}), beyond
}

// Snapshots grows the galaxies of a rank's trees, and returns the haloes of some steps, with all
// their features and labels. Every rank calls it.
func Snapshots(share *trees.Share, steps []int, keys *params.Parameters, by catalogue.Readers) ([]*catalogue.Snapshot, error) {
	var scales []float64
	for _, scale := range share.Scales {
		scales = append(scales, float64(scale))
	}
	p := &plan{
		share: share, timeline: NewTimeline(share.Header.Cosmology, keys.Emerge, scales), outputs: slices.Repeat([]int{-1}, len(scales)),
		orbits: random.NewKey(keys.Seed, random.Orbit), withOrphans: keys.Orphans,
	}
	var lists []*spool.List[schema.Row]
	var snapshots []*catalogue.Snapshot
	for output, step := range steps {
		header := share.Header
		header.Scale = scales[step]
		p.outputs[step] = output
		lists = append(lists, catalogue.NewRows(by.Scratch))
		snapshots = append(snapshots, catalogue.Spooled(header, schema.HaloFields|schema.Labels, share.Paths, lists[output]))
	}
	return snapshots, by.World.Agree(p.growAll(lists, by.Threads))
}

// batch is a run of whole trees, which one thread grows.
type batch struct {
	grower
	run    int
	haloes []trees.Halo
}

// growAll grows the rank's trees on several threads, and appends the rows of each output to its list, in the trees' order.
func (p *plan) growAll(lists []*spool.List[schema.Row], workers int) error {
	nextRun := 0
	claim := func(b *batch) error {
		if nextRun == p.share.Haloes.Runs() {
			return io.EOF
		}
		b.run = nextRun
		nextRun++
		return nil
	}
	grow := func(b *batch) error {
		if b.plan == nil {
			b.grower = grower{plan: p, rows: make([][]schema.Row, len(lists))}
		}
		return b.growRun()
	}
	store := func(b *batch) error {
		for output, rows := range b.rows {
			if err := lists[output].Append(rows...); err != nil {
				return err
			}
			b.rows[output] = rows[:0]
		}
		return nil
	}
	return threads.Pipeline(workers, claim, grow, store)
}

func (b *batch) growRun() (err error) {
	if b.haloes, err = b.share.Haloes.Run(b.haloes[:0], b.run); err != nil {
		return err
	}
	first := 0
	for i := range b.haloes {
		if isRoot := b.haloes[i].Descendant < 0; !isRoot {
			continue
		}
		if err := b.grow(b.haloes[first : i+1]); err != nil {
			return err
		}
		first = i + 1
	}
	return nil
}
