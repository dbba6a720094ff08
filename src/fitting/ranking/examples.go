package ranking

import (
	"cmp"
	"fmt"
	"slices"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"

	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/numerics/forest"
	"galaxynet/src/numerics/random"
)

const fewestHaloes = 20

// Examples are the scaled haloes, the same on every rank, in a random order that follows from their IDs.
type Examples struct {
	Names                []string // of the features
	Training, Validation []forest.Row

	world mpi.Comm
	pool  *threads.Pool
	key   random.Key // of the trees
}

// NewExamples draws about so many haloes, of which 80% train and 10% validate. The snapshots are loaded with the model's
// features, with Labels and with Sampling. It empties them, to free their memory. Every rank calls it.
func NewExamples(world mpi.Comm, pool *threads.Pool, snapshots []*shard.Snapshot, model *network.Model,
	haloes int, seed int64) (*Examples, error) {
	const ofTrees = -1e6 // which no redshift's key has
	key := random.NewKey(seed, random.Forest)
	rows, draws := draw(snapshots, model, haloes, key)
	if world.Size > 1 { // or else this would only copy them
		rows = world.Gather(nil, rows)
		draws = world.Gather(nil, draws)
	}
	if len(rows) < fewestHaloes {
		return nil, fmt.Errorf("there are %d haloes, but a forest needs at least %d", len(rows), fewestHaloes)
	}
	rows = inOrder(pool, rows, draws)
	trainingEnd, validationEnd := len(rows)*8/10, len(rows)*9/10
	e := &Examples{world: world, pool: pool, key: key.With(ofTrees)}
	e.Training, e.Validation = rows[:trainingEnd], rows[trainingEnd:validationEnd]
	for _, feature := range model.Features {
		e.Names = append(e.Names, feature.Name)
	}
	return e, nil
}

// allFeatures lists their numbers.
func (e *Examples) allFeatures() (features []int) {
	for feature := range e.Names {
		features = append(features, feature)
	}
	return features
}

// draw takes this rank's part of the wanted haloes, each with a uniform number from (0, 1).
func draw(snapshots []*shard.Snapshot, model *network.Model, wanted int, key random.Key) (rows []forest.Row, draws []float64) {
	const headroom = 1.01
	var total, own float64
	for _, s := range snapshots {
		total += float64(s.Total)
		own += float64(s.Haloes)
	}
	share := min(1, float64(wanted)/total)
	room := int(headroom * share * own)
	rows, draws = make([]forest.Row, 0, room), make([]float64, 0, room)
	centres := model.Centres()
	var targets []network.Scaling
	for _, target := range model.Targets {
		targets = append(targets, target.Scaling())
	}
	for _, s := range snapshots {
		ofSnapshot := key.AtRedshift(s.Redshift())
		for halo, id := range s.ID[:s.Haloes] {
			u := ofSnapshot.Uniform(id) / share
			if u >= 1 {
				continue
			}
			var row forest.Row
			for i, centre := range centres {
				row.Features[i] = *s.Features.At(halo, i) + float32(centre)
			}
			for i, target := range targets {
				row.Labels[i] = target.Apply(float64(*s.Labels.At(halo, i)))
			}
			rows = append(rows, row)
			draws = append(draws, u)
		}
		*s = shard.Snapshot{}
	}
	return rows, draws
}

// inOrder sorts rows by their uniform draws, a bucket at a time.
func inOrder(pool *threads.Pool, rows []forest.Row, draws []float64) []forest.Row {
	const meanBucket, bucketRoom = 2000, 2200
	type drawn struct {
		draw float64
		row  int
	}
	buckets := make([][]drawn, 1+len(rows)/meanBucket)
	for row, u := range draws {
		bucket := &buckets[min(int(u*float64(len(buckets))), len(buckets)-1)]
		*bucket = append(slices.Grow(*bucket, max(0, bucketRoom-len(*bucket))), drawn{u, row})
	}
	starts := []int{0}
	sorted := make([]forest.Row, len(rows))
	for i, bucket := range buckets {
		starts = append(starts, starts[i]+len(bucket))
	}
	pool.Run(len(buckets), func(_, i int) {
		slices.SortFunc(buckets[i], func(a, b drawn) int {
			if a.draw != b.draw {
				return cmp.Compare(a.draw, b.draw)
			}
			return slices.Compare(rows[a.row].Features[:], rows[b.row].Features[:]) // only if IDs repeat
		})
		for k, t := range buckets[i] {
			sorted[starts[i]+k] = rows[t.row]
		}
	})
	return sorted
}

// shuffled gives each row another's value of one feature. Their order is random already.
func shuffled(rows []forest.Row, feature int) []forest.Row {
	changed := slices.Clone(rows)
	for i := range changed {
		changed[i].Features[feature] = rows[(i+1)%len(rows)].Features[feature]
	}
	return changed
}
