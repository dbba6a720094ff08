// Package observations reads and writes EMERGE's five files of observed statistics.
package observations

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"galaxynet/src/formats/params"
)

// Statistic is a kind of observation.
type Statistic int

// The statistics.
const (
	SMF   Statistic = iota // log of galaxies per Mpc^3 and dex
	FQ                     // quenched fraction
	SSFR                   // log of the mean specific star formation rate in 1/yr
	CSFRD                  // log of the cosmic star formation rate density in Msun/yr/Mpc^3
	WP                     // projected correlation function in Mpc
	Statistics
)

func (s Statistic) String() string { return [...]string{"smf", "fq", "ssfr", "csfrd", "wp"}[s] }

// Point is one measurement, converted to the simulation's h and to a Chabrier IMF.
type Point struct {
	Redshift     float64
	LogMass      float64 // log Msun; smf, fq and ssfr only
	Radius       float64 // rp in Mpc; wp only
	Value, Sigma float64
	Weight       float64
}

// Block is one published data set.
type Block struct {
	Source                    string
	RedshiftLow, RedshiftHigh float64 // smf and fq only
	MassLow, MassHigh, PiMax  float64 // log Msun and Mpc; wp only
	Points                    []Point

	line int64 // of its header
}

// Set holds the blocks of each statistic.
type Set [Statistics][]Block

// Paths gives the key that names each statistic's file.
func Paths(files *params.Observations) [Statistics]*string {
	return [...]*string{&files.SMFfileName, &files.FQfileName, &files.SSFRfileName, &files.CSFRDfileName, &files.WPfileName}
}

// format names the numbers in a block's header, after the row count, and in a row.
type format struct{ header, row []string }

var formats = [Statistics]format{
	SMF:   {[]string{"zmin", "zmax", "imf", "h"}, []string{"log_m", "log_phi", "upper", "lower", "weight"}},
	FQ:    {[]string{"zmin", "zmax", "imf", "h"}, []string{"log_m", "fraction", "sigma", "weight"}},
	SSFR:  {[]string{"imf", "h"}, []string{"z", "log_m", "log_ssfr", "plus", "minus", "weight"}},
	CSFRD: {[]string{"imf", "h"}, []string{"z", "log_density", "plus", "minus", "weight"}},
	WP:    {[]string{"mmin", "mmax", "pimax", "imf", "h"}, []string{"rp", "wp", "sigma", "weight"}},
}

// conversion takes a block's numbers to the simulation's h and IMF.
type conversion struct {
	imf float64 // dex above Chabrier's masses
	q   float64 // log(h / the block's h)
}

func (c conversion) logMass(given float64) float64 { return given - c.imf - 2*c.q }
func (c conversion) length(given float64) float64  { return given * math.Pow(10, -c.q) }

func (c conversion) block(s Statistic, header []float64) (b Block) {
	switch s {
	case SMF, FQ:
		b.RedshiftLow, b.RedshiftHigh = header[0], header[1]
	case WP:
		b.MassLow, b.MassHigh, b.PiMax = c.logMass(header[0]), c.logMass(header[1]), c.length(header[2])
	}
	return b
}

func (c conversion) point(s Statistic, b *Block, row []float64) Point {
	p := Point{Redshift: (b.RedshiftLow + b.RedshiftHigh) / 2, Weight: row[len(row)-1]}
	switch s {
	case SMF:
		p.LogMass, p.Value, p.Sigma = c.logMass(row[0]), row[1]+3*c.q, math.Abs(row[2]-row[3])/2
	case FQ:
		p.LogMass, p.Value, p.Sigma = c.logMass(row[0]), row[1], row[2]
	case SSFR:
		p.Redshift, p.LogMass, p.Value, p.Sigma = row[0], c.logMass(row[1]), row[2], (math.Abs(row[3])+math.Abs(row[4]))/2
	case CSFRD:
		p.Redshift, p.Value, p.Sigma = row[0], row[1]-c.imf+c.q, (math.Abs(row[2])+math.Abs(row[3]))/2
	case WP:
		p.Radius, p.Value, p.Sigma = c.length(row[0]), c.length(row[1]), c.length(row[2])
	}
	return p
}

// globalError is the key that adds to the errors of a block, and its value. That of wp is relative.
func (b *Block) globalError(s Statistic, keys params.Loss) (key string, sigma float64) {
	meanScale := (1/(1+b.RedshiftLow) + 1/(1+b.RedshiftHigh)) / 2
	if s == SMF && meanScale >= 1/1.1-1e-12 {
		return "Global_Sigma_SMF_LZ", keys.GlobalSigmaSMFLZ
	}
	names := [Statistics]string{"SMF_HZ", "FQ", "SSFR", "CSFRD", "WP"}
	values := [Statistics]float64{keys.GlobalSigmaSMFHZ, keys.GlobalSigmaFQ, keys.GlobalSigmaSSFR, keys.GlobalSigmaCSFRD, keys.GlobalSigmaWP}
	return "Global_Sigma_" + names[s], values[s]
}

// AddGlobalErrors widens each one-point error in quadrature. That of wp is added to its cells.
func (set Set) AddGlobalErrors(keys params.Loss) {
	for s := range WP {
		for _, b := range set[s] {
			_, sigma := b.globalError(s, keys)
			for i := range b.Points {
				b.Points[i].Sigma = math.Hypot(b.Points[i].Sigma, sigma)
			}
		}
	}
}

// Outweighing lists the Global_Sigma keys that exceed the errors of most of their points. Call it before AddGlobalErrors.
func (set Set) Outweighing(keys params.Loss) (described []string) {
	exceeded, points := map[string]int{}, map[string]int{}
	for s := range Statistics {
		for _, b := range set[s] {
			key, sigma := b.globalError(s, keys)
			setting := fmt.Sprintf("%s=%g", key, sigma)
			for _, p := range b.Points {
				points[setting]++
				if s == WP && sigma*math.Abs(p.Value) > p.Sigma || s != WP && sigma > p.Sigma {
					exceeded[setting]++
				}
			}
		}
	}
	for _, setting := range slices.Sorted(maps.Keys(points)) {
		if 2*exceeded[setting] > points[setting] {
			described = append(described, fmt.Sprintf("%s (%d of %d points)", setting, exceeded[setting], points[setting]))
		}
	}
	return described
}

// CheckAgreement refuses blocks that would be averaged, but disagree far beyond their errors.
func (set Set) CheckAgreement(files params.Observations, keys params.Loss) error {
	for s := range Statistics {
		if err := checkAgreement(s, set[s], keys); err != nil {
			return fmt.Errorf("%s: %w", *Paths(&files)[s], err)
		}
	}
	return nil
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
