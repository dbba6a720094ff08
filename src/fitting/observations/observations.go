// Package observations defines the observed statistics, each in a file of its own, and reads and writes EMERGE's files of them.
package observations

import (
	"math"

	"galaxynet/src/formats/params"
)

// Point is one measurement, converted to the simulation's h and to a Chabrier IMF.
type Point struct {
	Redshift     float64
	LogMass      float64 // log Msun; only for a statistic ByMass
	Radius       float64 // rp in Mpc; only for one ByRadius
	Value, Sigma float64
	Weight       float64
}

// Block is one published data set.
type Block struct {
	Source                    string
	RedshiftLow, RedshiftHigh float64 // where a block has one bin of redshift
	MassLow, MassHigh, PiMax  float64 // log Msun and Mpc; only for a statistic ByRadius
	Points                    []Point

	line int64 // of its header
}

// Set holds the blocks of each statistic.
type Set [Statistics][]Block

// Paths gives the key that names each statistic's file.
func Paths(files *params.Observations) (paths [Statistics]*string) {
	for s := range Statistics {
		paths[s] = s.Definition().path(files)
	}
	return paths
}

// Given lists the statistics whose files are named.
func Given(files params.Observations) (given []Statistic) {
	for s, path := range Paths(&files) {
		if *path != "" {
			given = append(given, Statistic(s))
		}
	}
	return given
}

// conversion takes a block's numbers to the simulation's h and IMF.
type conversion struct {
	imf float64 // dex above Chabrier's masses
	q   float64 // log(h / the block's h)
}

func (c conversion) logMass(given float64) float64 { return given - c.imf - 2*c.q }
func (c conversion) length(given float64) float64  { return given * math.Pow(10, -c.q) }

func meanError(plus, minus float64) float64 { return (math.Abs(plus) + math.Abs(minus)) / 2 }
