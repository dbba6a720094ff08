package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/overview"
	"galaxynet/src/formats/params"
)

// The other values that a cell may have.
const (
	ofStart = iota
	ofScored
	ofHeldOut
	ofLow
	ofHigh
	otherValues
)

type cell struct {
	overview.Cell
	redshift, logMass, radius float64
	others                    [otherValues]float64 // NaN where there is none
}

func (c cell) pull() float64 { return (c.Model - c.Observed) / c.Sigma }

// scores are losses by the statistic's name, and "total". One that is infinite is too large for a float64.
type scores map[string]json.Number

// fitSummary is what the report needs of fit.json.
type fitSummary struct {
	Start       scores `json:"start_loss"`
	HeldOut     scores `json:"held_out_loss"`
	Evaluations int
}

// comparison is the cells of the fit, or else those that loss scored.
type comparison struct {
	fitSummary
	command string
	keys    *params.Parameters // of that command
	cells   []cell
	scored  string // what loss scored, if it has all the cells of the fit
}

// keysOf are the values that a command recorded. Those that cannot be read stay at their defaults.
func (r *report) keysOf(command string) *params.Parameters {
	keys, _ := params.Parse([]string{r.job.Path(command + ".param")})
	return keys
}

func (r *report) readCells() *comparison {
	const place, values = "z log_mass rp ", "observed sigma model"
	c := &comparison{command: "fit"}
	rows := r.records("fit", "fit.csv", "statistic", place+values)
	if scored := r.origins["loss"]; rows == nil && r.leftOut["fit"] != "" && (scored == nil || scored.Model != r.modelDigest) {
		return nil // no other scores may pass for the model's
	}
	if rows == nil {
		c.command, rows = "loss", r.records("loss", "loss.csv", "statistic", place+values)
	} else if own := summary[fitSummary](r, "fit"); own != nil {
		c.fitSummary = *own
	}
	c.keys = r.keysOf(c.command)
	if rows == nil {
		return nil
	}
	identity := func(row record) string {
		return fmt.Sprint(row.texts["statistic"], row.numbers["z"], row.numbers["log_mass"], row.numbers["rp"])
	}
	index := map[string]int{}
	for i, row := range rows {
		statistic, known := obs.Named(row.texts["statistic"])
		n := row.numbers
		own := cell{redshift: n["z"], logMass: n["log_mass"], radius: n["rp"]}
		own.Cell = overview.NewCell(statistic, own.redshift, own.logMass, own.radius, n["observed"], n["sigma"], n["model"])
		if !known || math.IsNaN(own.Group+own.X+own.redshift) {
			r.fail(fmt.Errorf("%s, row %d is no cell of a known statistic", r.job.Path(c.command+".csv"), i+1))
			return nil
		}
		for k := range own.others {
			own.others[k] = math.NaN()
		}
		c.cells = append(c.cells, own)
		index[identity(row)] = i
	}
	// An earlier run may have left a table, so one counts only if it is for the same cells.
	join := func(wanted bool, command, name, columns, column string, slot int) bool {
		if !wanted || c.command != "fit" {
			return false
		}
		others := r.records(command, name, "statistic", place+columns)
		if len(others) != len(rows) || slices.ContainsFunc(others, func(row record) bool {
			i, found := index[identity(row)]
			sameData := row.numbers["observed"] == c.cells[i].Observed && row.numbers["sigma"] == c.cells[i].Sigma
			return !found || columns == values && !sameData
		}) {
			return false
		}
		for _, row := range others {
			c.cells[index[identity(row)]].others[slot] = row.numbers[column]
		}
		return true
	}
	refitted := r.model != nil && r.model.Ensemble != nil
	join(true, "fit", "fit-start.csv", values, "model", ofStart)
	join(c.HeldOut != nil, "fit", "fit-held-out.csv", values, "model", ofHeldOut)
	join(refitted, "fit", "fit-spread.csv", "low high", "low", ofLow)
	join(refitted, "fit", "fit-spread.csv", "low high", "high", ofHigh)
	if join(true, "loss", "loss.csv", values, "model", ofScored) {
		c.scored = "Model scored by loss"
		if r.keysOf("loss").ModelFile == "" {
			c.scored = "Labels"
		}
	}
	return c
}

// total stands for all statistics, where one is named.
const total = "total"

// loss is that of a statistic, or the total, with some value as the model's.
func (c *comparison) loss(name string, value func(cell) float64) (loss float64, cells int) {
	for _, own := range c.cells {
		if name == own.Statistic.String() || name == total {
			loss += math.Pow((value(own)-own.Observed)/own.Sigma, 2)
			cells++
		}
	}
	return loss, cells
}

func modelOf(c cell) float64 { return c.Model }

func (s scores) of(name string) float64 {
	value, _ := cmp.Or(s[name], "NaN").Float64() // which is infinite, with an error, if it is too large
	return value
}

func (c *comparison) plain() (cells []overview.Cell) {
	for _, own := range c.cells {
		cells = append(cells, own.Cell)
	}
	return cells
}
