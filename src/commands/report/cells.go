package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/formats/figure"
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
	figure.Cell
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
	keys, _ := params.Parse([]string{r.Path(command + ".param")})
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
	if c.keys = r.keysOf(c.command); rows == nil {
		return nil
	}
	identity := func(row record) string {
		return fmt.Sprint(row.texts["statistic"], row.numbers["z"], row.numbers["log_mass"], row.numbers["rp"])
	}
	index := map[string]int{}
	for i, row := range rows {
		statistic, n := obs.SMF, row.numbers
		for statistic < obs.Statistics && statistic.String() != row.texts["statistic"] {
			statistic++
		}
		own := cell{figure.NewCell(statistic, n["z"], n["log_mass"], n["rp"], n["observed"], n["sigma"], n["model"]), n["z"], n["log_mass"], n["rp"], [otherValues]float64{}}
		if statistic == obs.Statistics || math.IsNaN(own.Group+own.X+own.redshift) {
			r.fail(fmt.Errorf("%s, row %d is no cell of a known statistic", r.Path(c.command+".csv"), i+1))
			return nil
		}
		for k := range own.others {
			own.others[k] = math.NaN()
		}
		c.cells, index[identity(row)] = append(c.cells, own), i
	}
	// An earlier run may have left a table, so one counts only if it is for the same cells.
	join := func(wanted bool, command, name, columns, column string, slot int) bool {
		if !wanted || c.command != "fit" {
			return false
		}
		others := r.records(command, name, "statistic", place+columns)
		if len(others) != len(rows) || slices.ContainsFunc(others, func(row record) bool {
			i, found := index[identity(row)]
			return !found || columns == values && (row.numbers["observed"] != c.cells[i].Observed || row.numbers["sigma"] != c.cells[i].Sigma)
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
		c.scored = map[bool]string{true: "Labels", false: "Model scored by loss"}[r.keysOf("loss").ModelFile == ""]
	}
	return c
}

// part is a statistic's name, or "total" for the one after the last.
func part(s obs.Statistic) string {
	if s == obs.Statistics {
		return "total"
	}
	return s.String()
}

// loss is that of a statistic, or of all, with some value as the model's.
func (c *comparison) loss(s obs.Statistic, value func(cell) float64) (loss float64, cells int) {
	for _, own := range c.cells {
		if s == own.Statistic || s == obs.Statistics {
			loss, cells = loss+math.Pow((value(own)-own.Observed)/own.Sigma, 2), cells+1
		}
	}
	return loss, cells
}

func modelOf(c cell) float64 { return c.Model }

func (s scores) of(statistic obs.Statistic) float64 {
	value, _ := cmp.Or(s[part(statistic)], "NaN").Float64() // which is infinite, with an error, if it is too large
	return value
}

func (c *comparison) plain() (cells []figure.Cell) {
	for _, own := range c.cells {
		cells = append(cells, own.Cell)
	}
	return cells
}
