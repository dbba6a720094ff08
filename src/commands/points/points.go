// Package points is the command pairs, which counts the pairs of anyone's points.
package points

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/clustering/periodic"
	"galaxynet/src/clustering/pointfile"
	"galaxynet/src/clustering/regions"
	"galaxynet/src/commands/job"
)

// Results joins the summary.
type Results struct {
	Points int64          `json:"points"`
	Effort regions.Effort `json:"by_rank"`
}

// Run is the command.
func Run(j *job.Job) (*Results, error) {
	if j.PointFile == "" || math.IsNaN(j.BoxSize) || len(j.Bins) < 2 {
		return nil, errors.New("give PointFile, BoxSize, and at least two edges as Bins")
	}
	box := periodic.NewBox(j.Sides())
	bins, err := newBins(j, box)
	if err != nil {
		return nil, err
	}
	j.NoteInputs(j.PointFile, j.CrossFile)
	if err := j.Prepare(); err != nil {
		return nil, err
	}
	task, err := readTask(j, box, bins)
	if err != nil {
		return nil, err
	}
	stop := j.Time("count")
	counts, err := box.Count(j.World, j.Device, task)
	if err != nil {
		return nil, err
	}
	stop()
	return &Results{counts.Points, counts.Effort}, printCounts(j, bins, counts, box.Correlation(task, counts))
}

func newBins(j *job.Job, box periodic.Box) (*pairs.Bins, error) {
	switch j.Statistic {
	case "wp":
		return box.Rings(j.Bins, j.PiMax)
	case "smu":
		return box.Shells(j.Bins, j.MuBins)
	}
	return box.Shells(j.Bins, 1)
}

// readTask reads the points to pair.
func readTask(j *job.Job, box periodic.Box, bins *pairs.Bins) (task regions.Task, err error) {
	defer j.Time("read")()
	r := pointfile.Reader{
		Box: box, Partial: j.PartialBox, World: j.World, Threads: j.Pool.Size(), ScratchFolder: j.Path(""),
		Remedy: ". Give three sides if it is no cube, as in BoxSize=100,100,50, or PartialBox=yes for the counts without a correlation",
		Tell:   func(message string) { j.Printf("%s", message) },
	}
	task = regions.Task{Bins: bins, Cross: j.CrossFile != ""}
	if !task.Cross {
		const pair = 2
		task.Points, err = r.Read(j.PointFile, pair)
		return task, err
	}
	if task.Points, err = r.Read(j.PointFile, 1); err != nil {
		return task, err
	}
	task.Others, err = r.Read(j.CrossFile, 1)
	return task, err
}

// printCounts prints a row for each cell.
func printCounts(j *job.Job, bins *pairs.Bins, counts *regions.Counts, correlation []float64) error {
	header := "low high npairs xi"
	switch j.Statistic {
	case "wp":
		header = "low high npairs wp"
	case "smu":
		header += " mu_low mu_high"
	}
	var rows strings.Builder
	for cell, n := range counts.Total() {
		bin := cell / bins.MuBins
		value := correlation[cell]
		if j.PartialBox {
			value = math.NaN()
		}
		fmt.Fprintf(&rows, "%.10g %.10g %d %.10g", bins.Edges[bin], bins.Edges[bin+1], n, value)
		if j.Statistic == "smu" {
			mu := float64(cell % bins.MuBins)
			fmt.Fprintf(&rows, " %.6g %.6g", mu/float64(bins.MuBins), (mu+1)/float64(bins.MuBins))
		}
		rows.WriteByte('\n')
	}
	j.Printf("%d points\n%s", counts.Points, header)
	return j.World.OnRoot(func() error {
		_, err := fmt.Print(strings.ToLower(rows.String())) // nan, as other programs read it
		return err
	})
}
