// Package points is the command pairs, which counts the pairs of anyone's points.
package points

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/clustering/regions"
	"galaxynet/src/commands/job"
)

// Results joins the summary.
type Results struct {
	Points int64          `json:"points"`
	Effort regions.Effort `json:"by_rank"`
}

// Separations are compared as float32 squares of whole lattice steps, so a bin must be wider than both roundings.
const (
	leastSteps         = 16
	leastRelativeWidth = 1e-6
)

func newBins(j *job.Job, b box) (*pairs.Bins, error) {
	if err := checkBins(j, b); err != nil {
		return nil, err
	}
	switch j.Statistic {
	case "wp":
		return pairs.NewRings(j.Bins, j.PiMax, b.lattice)
	case "smu":
		return pairs.NewShells(j.Bins, j.MuBins, b.lattice)
	}
	return pairs.NewShells(j.Bins, 1, b.lattice)
}

func checkBins(j *job.Job, b box) error {
	largest, finest := j.Bins[len(j.Bins)-1], leastSteps*b.lattice/pairs.LatticeSteps
	reach := [3]float64{largest, largest, largest}
	if j.Statistic == "wp" {
		if math.IsNaN(j.PiMax) {
			return errors.New("give PiMax, for wp")
		}
		if j.PiMax < finest {
			return fmt.Errorf("the key PiMax is %g, but positions in this box resolve only %.2g", j.PiMax, finest)
		}
		reach[2] = j.PiMax
	}
	for axis, side := range b.sides {
		if reach[axis] > side/2 {
			return fmt.Errorf("a separation of %g exceeds the limit of half the box, %g: lower Bins or PiMax", reach[axis], side/2)
		}
	}
	for i, high := range j.Bins[1:] {
		if width, least := high-j.Bins[i], max(finest, leastRelativeWidth*high); width > 0 && width < least {
			return fmt.Errorf("the key Bins has a bin from %.10g to %.10g, but positions in this box resolve only %.2g",
				j.Bins[i], high, least)
		}
	}
	return nil
}

// readTask reads the points to pair.
func readTask(j *job.Job, b box, bins *pairs.Bins) (task regions.Task, err error) {
	defer j.Time("read")()
	r := reader{box: b, partial: j.PartialBox, world: j.World, threads: j.Pool.Size(), scratchFolder: j.Path("")}
	r.tell = func(message string) { j.Printf("%s", message) }
	r.insist = ". Give three sides if it is no cube, as in BoxSize=100,100,50, or PartialBox=yes for the counts without a correlation"
	task = regions.Task{Bins: bins, Cross: j.CrossFile != ""}
	if !task.Cross {
		task.Points, err = r.read(j.PointFile, 2)
		return task, err
	}
	if task.Points, err = r.read(j.PointFile, 1); err == nil {
		task.Others, err = r.read(j.CrossFile, 1)
	}
	return task, err
}

// Run is the command.
func Run(j *job.Job) (*Results, error) {
	if j.PointFile == "" || math.IsNaN(j.BoxSize) || len(j.Bins) < 2 {
		return nil, errors.New("give PointFile, BoxSize, and at least two edges as Bins")
	}
	b := newBox(j.Sides())
	bins, err := newBins(j, b)
	if err != nil {
		return nil, err
	}
	j.NoteInputs(j.PointFile, j.CrossFile)
	if err := j.Prepare(); err != nil {
		return nil, err
	}
	task, err := readTask(j, b, bins)
	if err != nil {
		return nil, err
	}
	stop := j.Time("count")
	counts, err := b.count(j.World, j.Device, task)
	if err != nil {
		return nil, err
	}
	stop()

	header, value := "low high npairs xi", bins.Xi
	switch j.Statistic {
	case "wp":
		header, value = "low high npairs wp", bins.Wp
	case "smu":
		header += " mu_low mu_high"
	}
	var rows strings.Builder
	for cell, n := range counts.Total() {
		bin, mu := cell/bins.MuBins, float64(cell%bins.MuBins)
		// The bins take the points to be spread over the whole lattice.
		correlation := value(cell, float64(n)/counts.Possible(task.Cross)*b.volumeShare())
		if j.PartialBox {
			correlation = math.NaN()
		}
		fmt.Fprintf(&rows, "%.10g %.10g %d %.10g", bins.Edges[bin], bins.Edges[bin+1], n, correlation)
		if j.Statistic == "smu" {
			fmt.Fprintf(&rows, " %.6g %.6g", mu/float64(bins.MuBins), (mu+1)/float64(bins.MuBins))
		}
		rows.WriteByte('\n')
	}
	j.Printf("%d points\n%s", counts.Points, header)
	return &Results{counts.Points, counts.Effort}, j.World.OnRoot(func() error {
		_, err := fmt.Print(strings.ToLower(rows.String())) // nan, as other programs read it
		return err
	})
}
