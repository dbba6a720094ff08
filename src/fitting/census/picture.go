package census

import (
	"galaxynet/src/formats/figure"
	"galaxynet/src/machine/mpi"
)

// picture is a density, with the mean of a third quantity in each cell. Its sums are whole numbers.
type picture struct {
	x, y         figure.Bins
	counts, sums []int64
}

// The third quantity is summed in units of pictureUnit, and held within largestThird of 0.
const pictureUnit, largestThird = 1e-6, 100

func newPicture(x, y figure.Bins) *picture {
	return &picture{x, y, make([]int64, x.Count*y.Count), make([]int64, x.Count*y.Count)}
}

func (p *picture) add(x, y, third float64) {
	if column, row := p.x.Index(x), p.y.Index(y); column >= 0 && row >= 0 {
		p.counts[row*p.x.Count+column]++
		p.sums[row*p.x.Count+column] += int64(max(-largestThird, min(third, largestThird)) / pictureUnit)
	}
}

// density joins the ranks' pictures. Every rank calls it, once.
func (p *picture) density(world mpi.Comm) *figure.Density {
	world.Sum(p.counts)
	world.Sum(p.sums)
	d := figure.NewDensity(p.x, p.y)
	for cell, count := range p.counts {
		d.Counts[cell] = float64(count)
		d.Means = append(d.Means, float64(p.sums[cell])*pictureUnit/float64(count))
	}
	return d
}
