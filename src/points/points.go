// Package points is the command pairs, which counts the pairs of anyone's points.
package points

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"galaxynet/src/domain"
	"galaxynet/src/job"
	"galaxynet/src/pairs"
)

// Results joins the summary.
type Results struct {
	Points int64         `json:"points"`
	Effort domain.Effort `json:"by_rank"`
}

func newBins(j *job.Job) (*pairs.Bins, error) {
	switch {
	case j.PointFile == "" || math.IsNaN(j.BoxSize) || len(j.Bins) < 2:
		return nil, errors.New("give PointFile, BoxSize, and at least two edges as Bins")
	case j.Statistic == "wp" && math.IsNaN(j.PiMax):
		return nil, errors.New("give PiMax, for wp")
	case j.Statistic == "wp":
		return pairs.NewRings(j.Bins, j.PiMax, j.BoxSize)
	case j.Statistic == "smu":
		return pairs.NewShells(j.Bins, j.MuBins, j.BoxSize)
	}
	return pairs.NewShells(j.Bins, 1, j.BoxSize)
}

// Run is the command.
func Run(j *job.Job) (*Results, error) {
	bins, err := newBins(j)
	if err != nil {
		return nil, err
	}
	j.NoteInputs(j.PointFile, j.CrossFile)
	if err := j.Prepare(); err != nil {
		return nil, err
	}
	stop, task := j.Time("read"), domain.Task{Bins: bins, Cross: j.CrossFile != ""}
	if task.Points, err = read(j.PointFile, j.BoxSize, j.World, j.Pool.Size()); err == nil && task.Cross {
		task.Others, err = read(j.CrossFile, j.BoxSize, j.World, j.Pool.Size())
	}
	if err != nil {
		return nil, err
	}
	stop()
	stop = j.Time("count")
	counts, err := domain.Count(j.World, j.Device, task)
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
		fmt.Fprintf(&rows, "%.10g %.10g %d %.10g", bins.Edges[bin], bins.Edges[bin+1], n, value(cell, float64(n)/counts.Possible(task.Cross)))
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
