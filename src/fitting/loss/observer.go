package loss

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"galaxynet/kernels"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/random"
)

const (
	nodeStep = 0.1 // dex between the masses at which statistics are tabulated
	// Window is the width in dex, around a node, of the observed masses that it counts.
	Window = 2 * nodeStep

	tailSigmas = 7.5 // beyond which a Gaussian is taken to vanish
	columns    = kernels.GridColumns
)

// Errors are the observational errors at one redshift.
type Errors struct {
	Sigma     float64 // dex, of both log mass and log SFR
	mass, sfr random.Key
}

// NewErrors returns the errors at a snapshot.
func NewErrors(header schema.Header, keys params.Scatter, seed int64) Errors {
	return Errors{
		Sigma: keys.ObservationError0 + keys.ObservationErrorZ*min(max(1/header.Scale-1, 0), 4),
		mass:  random.NewKey(seed, random.ObservedMass), sfr: random.NewKey(seed, random.ObservedSFR),
	}
}

// Mass is what one halo's galaxy adds to its log mass when it is observed.
func (e Errors) Mass(haloID int64) float32 { return float32(e.Sigma * e.mass.Normal(haloID)) }

// Observe fills in the observed masses and SFRs of the rows [from, to), from the true ones.
func (e Errors) Observe(block *schema.Block, from, to int) {
	for row := from; row < to; row++ {
		id := block.HaloID[row]
		block.Values[schema.StellarMassObs][row] = block.Values[schema.StellarMass][row] + e.Mass(id)
		block.Values[schema.SFRObs][row] = block.Values[schema.SFR][row] * float32(kernels.Exp(math.Ln10*e.Sigma*e.sfr.Normal(id)))
	}
}

// Observer turns a grid of true masses and sSFRs at one snapshot into the expected one-point
// statistics. With errors e1 and e2, a galaxy is seen at log mass m + e1 and log sSFR s + e2 - e1.
type Observer struct {
	nodes, mass, ssfr kernels.Axis
	rowsPerNode       int
	firstNodeRow      int
	volume            float64

	// Each kernel covers the rows within reach of a node.
	reach    int
	inWindow []float64 // P(m + e1 in the window)
	ssfrSeen []float64 // E[10^(e2 - e1), where it is]
	quenched []float64 // P(in the window and quenched), by row and column
	sfrSeen  []float64 // 10^m E[10^e2], for every row
}

// NewObserver computes the kernels.
func NewObserver(header schema.Header, keys params.Scatter, nodes kernels.Axis) *Observer {
	sigma := max(NewErrors(header, keys, 0).Sigma, 1e-3)
	o := &Observer{nodes: nodes, volume: math.Pow(header.BoxSize, 3)}
	o.rowsPerNode = int(min(max(4, math.Ceil(round9(4*nodeStep/sigma))), 40))
	step := nodeStep / float64(o.rowsPerNode)
	o.reach = o.rowsPerNode + int(math.Ceil((tailSigmas+math.Ln10*sigma)*sigma/step)) + 1

	// The grid also spans 1e4 to 1e15 Msun, for the CSFRD.
	o.firstNodeRow = max(o.reach, int((nodes.First-4)/step))
	lastNodeRow := o.firstNodeRow + (nodes.Nodes-1)*o.rowsPerNode
	o.mass = kernels.Axis{First: nodes.First - float64(o.firstNodeRow)*step, Step: step}
	o.mass.Nodes = max(lastNodeRow+o.reach+1, int((15-o.mass.First)/step))
	threshold := math.Log10(keys.QuenchingThreshold / header.Cosmology.Age(header.Scale))
	o.ssfr = kernels.Axis{First: threshold - (columns-1)*sigma/4, Step: sigma / 2, Nodes: columns}

	o.integrateKernels(sigma, threshold)
	return o
}

func (o *Observer) integrateKernels(sigma, threshold float64) {
	rows, step, normal := 2*o.reach+1, o.mass.Step, distuv.Normal{Sigma: sigma}
	o.inWindow = make([]float64, rows)
	o.ssfrSeen = make([]float64, rows)
	o.quenched = make([]float64, rows*columns)
	meanFactor := math.Exp(math.Pow(math.Ln10*sigma, 2) / 2) // E[10^e2]

	// e1 is integrated a row's width at a time. Each slice then counts for all the rows that it
	// carries into the window.
	offsets := make([]float64, 2+int(math.Ceil(4*step/sigma)))
	weights, quenched := make([]float64, len(offsets)), make([]float64, columns)
	quad.Legendre{}.FixedLocations(offsets, weights, 0, step)
	for slice := o.rowsPerNode - o.reach; slice < o.reach-o.rowsPerNode; slice++ {
		var probability, factor float64
		clear(quenched)
		for i, offset := range offsets {
			e1 := float64(slice)*step + offset
			p := weights[i] * normal.Prob(e1)
			probability += p
			factor += p * meanFactor * math.Pow(10, -e1)
			for column := range quenched {
				quenched[column] += p * normal.CDF(threshold-o.ssfr.Node(column)+e1)
			}
		}
		for row := o.reach - o.rowsPerNode - slice; row < o.reach+o.rowsPerNode-slice; row++ {
			o.inWindow[row] += probability
			o.ssfrSeen[row] += factor
			floats.Add(o.quenched[row*columns:][:columns], quenched)
		}
	}
	for row := range o.mass.Nodes {
		o.sfrSeen = append(o.sfrSeen, meanFactor*math.Pow(10, o.mass.Node(row)))
	}
	sharpen(o.inWindow, 1)
	sharpen(o.ssfrSeen, 1)
	sharpen(o.sfrSeen, 1)
	sharpen(o.quenched, columns)
	for row := range rows {
		sharpen(o.quenched[row*columns:][:columns], 1)
	}
}

// sharpen undoes the mean smoothing of cloud-in-cell, which adds a twelfth of the second difference.
func sharpen(kernel []float64, stride int) {
	smooth := append([]float64(nil), kernel...)
	for i := stride; i < len(kernel)-stride; i++ {
		kernel[i] = max(0, smooth[i]-(smooth[i-stride]-2*smooth[i]+smooth[i+stride])/12)
	}
}

// NewGrid returns an empty grid for the true galaxies.
func (o *Observer) NewGrid() *kernels.Grid { return kernels.NewGrid(o.mass, o.ssfr) }

// firstRow is the first of the grid's that is within reach of a node.
func (o *Observer) firstRow(node int) int { return o.firstNodeRow + node*o.rowsPerNode - o.reach }
