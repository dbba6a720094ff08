package mock

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/clustering/pairs"
	"galaxynet/src/commands/job"
	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/haloes/schema"
)

const (
	source        = "SYNTHETIC"
	leastGalaxies = 10 // in a window of mass, for it to be observed
	leastPairs    = 20
	statedError   = 0.05 // dex, or of a fraction
	statedWpError = 0.1  // relative
	wpRedshift    = 0.1
	wpPiMax       = 15 // Mpc
)

var wpMassEdges = []float64{9.8, 10.3, 10.8, 11.3, 11.8}

// survey observes the true galaxies of one snapshot exactly as the loss would, without noise.
type survey struct {
	job      *job.Job
	header   schema.Header
	errors   loss.Errors
	observer *loss.Observer
	grid     *kernels.Grid
	complete float64 // log mass above which the halo mass limit takes no galaxy away
	samples  []loss.Sample
	points   [][]pairs.Point
	place    func(*schema.Block, int) pairs.Point
}

func newSurvey(j *job.Job, header schema.Header, leastLogMass float64, clustering bool) *survey {
	s := &survey{
		job: j, header: header, errors: loss.NewErrors(header, j.Scatter, j.Seed), place: shard.RedshiftSpace(header),
		observer: loss.NewObserver(header, j.Scatter, loss.Nodes(j.Loss)),
	}
	s.grid = s.observer.NewGrid()
	s.complete = leastLogMass + loss.Window + 2*s.errors.Sigma
	for i, low := range wpMassEdges[:len(wpMassEdges)-1] {
		if clustering && low >= s.complete {
			s.samples = append(s.samples, loss.Sample{MassLow: low, MassHigh: wpMassEdges[i+1],
				PiMax: min(wpPiMax, math.Floor(header.BoxSize/4))})
		}
	}
	s.points = make([][]pairs.Point, len(s.samples))
	return s
}

// add takes a block of haloes, with the true log mass and log SFR of each.
func (s *survey) add(block *schema.Block, logs *[kernels.Outputs][schema.BlockRows]float32) {
	for from := 0; from < block.Rows; from += kernels.TileSize {
		s.grid.Add((*kernels.Row)(logs[kernels.LogMass][from:]), (*kernels.Row)(logs[kernels.LogSFR][from:]),
			min(kernels.TileSize, block.Rows-from), nil)
	}
	if s.samples == nil {
		return
	}
	for row, logMass := range logs[kernels.LogMass][:block.Rows] {
		observed := logMass + s.errors.Mass(block.HaloID[row])
		for i, sample := range s.samples {
			if sample.Holds(observed) {
				s.points[i] = append(s.points[i], s.place(block, row))
			}
		}
	}
}

// report adds the snapshot's blocks to a set. Every rank calls it.
func (s *survey) report(set *obs.Set) error {
	nodes, z := loss.Nodes(s.job.Loss), s.header.Redshift()
	s.job.World.Sum(s.grid.Sums)
	table := s.observer.NewTable()
	table.Tabulate(s.grid, 0, nodes.Nodes)
	var seen []int // nodes
	for node := 1; node < nodes.Nodes; node += 2 {
		if nodes.Node(node) >= s.complete && table.Galaxies(node) >= leastGalaxies {
			seen = append(seen, node)
		}
	}
	for statistic, values := range table.Values {
		if seen == nil || len(values) == 0 {
			continue
		}
		block := obs.Block{Source: source, RedshiftLow: z, RedshiftHigh: z}
		if obs.Statistic(statistic).Traits().Axis == obs.WholeBox {
			block.Points = []obs.Point{{Redshift: z, Value: values[0], Sigma: statedError, Weight: 1}}
		} else {
			for _, node := range seen {
				block.Points = append(block.Points,
					obs.Point{Redshift: z, LogMass: nodes.Node(node), Value: values[node], Sigma: statedError, Weight: 1})
			}
		}
		set[statistic] = append(set[statistic], block)
	}
	for i, sample := range s.samples {
		bins, err := pairs.NewRings(loss.RadialEdges(s.job.Loss, s.header.BoxSize), sample.PiMax, s.header.BoxSize)
		if err != nil {
			return err
		}
		var tree pairs.Tree
		tree.Build(s.job.Pool, s.job.World.Gather(nil, s.points[i]), bins)
		counts := pairs.Count(s.job.World, s.job.Device, &tree, &tree, bins).Pairs
		block := obs.Block{Source: source, MassLow: sample.MassLow, MassHigh: sample.MassHigh, PiMax: sample.PiMax}
		for bin, wp := range bins.Correlation(counts, tree.Points) {
			if counts[bin] >= 2*leastPairs && wp > 0 {
				radius := math.Sqrt(bins.Edges[bin] * bins.Edges[bin+1])
				block.Points = append(block.Points, obs.Point{Redshift: z, Radius: radius, Value: wp, Sigma: statedWpError * wp, Weight: 1})
			}
		}
		if block.Points != nil {
			set[obs.WP] = append(set[obs.WP], block)
		}
	}
	return nil
}
