package importance

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/sbinet/npyio"
	"gonum.org/v1/gonum/mat"

	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/forest"
	"galaxynet/src/numerics/random"
)

const fewestHaloes = 20

// examples are the scaled haloes, the same on every rank, in a random order that follows from their IDs.
type examples struct {
	names                []string // of the features
	training, validation []forest.Row
	published            bool
}

// needs asks for every feature that the haloes have, and for labels.
func needs(j *job.Job, sources []*catalogue.Snapshot) (shard.Needs, error) {
	fields := job.CommonFields(sources)
	all := append(network.DefaultFeatures(), network.Quantity{Name: schema.HaloRadius.String()}, network.Quantity{Name: schema.HaloSpin.String()})
	present, absent := network.Available(all, fields)
	if absent != nil {
		j.Printf("The haloes lack %s", network.Names(absent))
	}
	labelled := slices.ContainsFunc(sources, func(s *catalogue.Snapshot) bool { return s.Fields&schema.Labels != 0 })
	if !labelled && !j.ForestUnlabelled {
		return shard.Needs{}, fmt.Errorf("%s has no Stellar_mass or SFR to learn, and the published relations use only "+
			"a few features, which would always rank first: give trees or labelled catalogues, or insist with ForestUnlabelled=yes",
			sources[0].Paths()[0])
	}
	if !labelled {
		j.Printf("The haloes have no labels, so they get those of the published relations, which use few of the features")
	}
	model, err := network.New(params.Training{Layers: "1", Features: network.Names(present)}, fields, j.Seed) // for its scalings
	return shard.Needs{Model: model, Labels: true, Published: !labelled, Sampling: true}, err
}

func load(j *job.Job, sources []*catalogue.Snapshot) (*examples, error) {
	wanted, err := needs(j, sources)
	if err != nil {
		return nil, err
	}
	snapshots, err := j.LoadHaloes(sources, wanted)
	if err != nil {
		return nil, err
	}
	defer j.Time("read")()
	rows := gather(j, snapshots, wanted.Model)
	if len(rows) < fewestHaloes {
		return nil, fmt.Errorf("there are %d haloes, but a forest needs at least %d", len(rows), fewestHaloes)
	}
	e := &examples{training: rows[:len(rows)*8/10], validation: rows[len(rows)*8/10 : len(rows)*9/10], published: wanted.Published}
	for _, feature := range wanted.Model.Features {
		e.names = append(e.names, feature.Name)
	}
	return e, nil
}

// gather draws about ForestHaloes of the haloes, and gives them to every rank.
func gather(j *job.Job, snapshots []*shard.Snapshot, model *network.Model) []forest.Row {
	var total, own float64
	for _, s := range snapshots {
		total, own = total+float64(s.Total), own+float64(s.Haloes)
	}
	share := min(1, float64(j.ForestHaloes)/total)
	rows, draws := make([]forest.Row, 0, int(1.01*share*own)), make([]float64, 0, int(1.01*share*own))
	centres, targets := model.Centres(), []network.Scaling{model.Targets[0].Scaling(), model.Targets[1].Scaling()}
	for _, s := range snapshots {
		key := random.NewKey(j.Seed, random.Forest).With(int64(1000 * s.Redshift()))
		for halo, id := range s.ID[:s.Haloes] {
			if u := key.Uniform(id) / share; u < 1 {
				var row forest.Row
				for i, centre := range centres {
					row.Features[i] = *s.Features.At(halo, i) + float32(centre)
				}
				for i, target := range targets {
					row.Labels[i] = target.Apply(float64(*s.Labels.At(halo, i)))
				}
				rows, draws = append(rows, row), append(draws, u)
			}
		}
		*s = shard.Snapshot{}
	}
	if j.World.Size > 1 {
		rows, draws = j.World.Gather(nil, rows), j.World.Gather(nil, draws)
	}
	return inOrder(j, rows, draws)
}

// inOrder sorts rows by their uniform draws, a bucket at a time.
func inOrder(j *job.Job, rows []forest.Row, draws []float64) []forest.Row {
	type ticket struct {
		draw float64
		row  int
	}
	buckets := make([][]ticket, 1+len(rows)/2000)
	for row, u := range draws {
		bucket := &buckets[min(int(u*float64(len(buckets))), len(buckets)-1)]
		*bucket = append(slices.Grow(*bucket, max(0, 2200-len(*bucket))), ticket{u, row})
	}
	starts, sorted := []int{0}, make([]forest.Row, len(rows))
	for i, bucket := range buckets {
		starts = append(starts, starts[i]+len(bucket))
	}
	j.Pool.Run(len(buckets), func(_, i int) {
		slices.SortFunc(buckets[i], func(a, b ticket) int {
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

// npy is a table of the features and then the labels.
func (e *examples) npy(rows []forest.Row) func() ([]byte, error) {
	return func() ([]byte, error) {
		table := mat.NewDense(len(rows), len(e.names)+forest.Targets, nil)
		for i, row := range rows {
			for k, value := range append(row.Features[:len(e.names):len(e.names)], row.Labels[:]...) {
				table.Set(i, k, float64(value))
			}
		}
		var file bytes.Buffer
		err := npyio.Write(&file, table)
		return file.Bytes(), err
	}
}
