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
		if distance(scales[step]) > max(reach, 1e-3) {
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
		header.Scale, p.outputs[step] = scales[step], output
		lists = append(lists, catalogue.NewRows(by.Scratch))
		snapshots = append(snapshots, catalogue.Spooled(header, schema.HaloFields|schema.Labels, share.Paths, lists[output]))
	}

	type batch struct {
		grower
		number int
		haloes []trees.Halo
	}
	runs := 0
	err := threads.Pipeline(by.Threads, func(b *batch) error {
		if b.number, runs = runs, runs+1; b.number == share.Haloes.Runs() {
			return io.EOF
		}
		return nil
	}, func(b *batch) (err error) {
		if b.plan == nil {
			b.plan, b.rows = p, make([][]schema.Row, len(steps))
		}
		b.haloes, err = share.Haloes.Run(b.haloes[:0], b.number)
		for first, i := 0, 0; i < len(b.haloes) && err == nil; i++ {
			if b.haloes[i].Descendant < 0 {
				err, first = b.grow(b.haloes[first:i+1]), i+1
			}
		}
		return err
	}, func(b *batch) (err error) {
		for output, rows := range b.rows {
			err, b.rows[output] = cmp.Or(err, lists[output].Append(rows...)), rows[:0]
		}
		return err
	})
	return snapshots, by.World.Agree(err)
}
