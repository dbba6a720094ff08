package observations

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"galaxynet/src/formats/params"
	"galaxynet/src/formats/textfile"
)

// Read reads the files that are given, and converts them to the simulation's h.
func Read(files params.Observations, h float64) (set Set, err error) {
	given := false
	for s, path := range Paths(&files) {
		if *path != "" {
			given = true
			if set[s], err = readFile(Statistic(s), *path, h); err != nil {
				return set, err
			}
		}
	}
	if !given {
		return set, errors.New("no observations: give one or more of SMFfileName, FQfileName, SSFRfileName, CSFRDfileName and WPfileName")
	}
	return set, nil
}

type parser struct {
	statistic    Statistic
	h            float64
	blocks       []Block
	conversion   conversion
	announced    float64   // rows in the last block
	fileRedshift []float64 // of all blocks, for a statistic ByRadius
	ended        bool
}

func readFile(s Statistic, path string, h float64) ([]Block, error) {
	p := parser{statistic: s, h: h}
	for line, err := range textfile.Lines(path) {
		if err != nil {
			return nil, err
		}
		if err := p.parse(line); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, line.Number, err)
		}
	}
	if len(p.blocks) == 0 {
		return nil, fmt.Errorf("%s holds no block; each starts with %s", path, p.headerForm())
	}
	if err := p.checkCount(); err != nil {
		return nil, fmt.Errorf("%s, at its end: %w", path, err)
	}
	return p.blocks, nil
}

// headerNames are those of the numbers in a block's header, after the row count.
func (s Statistic) headerNames() []string {
	switch traits := s.Traits(); {
	case traits.inRedshiftBins:
		return []string{"zmin", "zmax", "imf", "h"}
	case traits.Axis == ByRadius:
		return []string{"mmin", "mmax", "pimax", "imf", "h"}
	}
	return []string{"imf", "h"}
}

func (p *parser) ofSamples() bool { return p.statistic.Traits().Axis == ByRadius }

func (p *parser) headerForm() string {
	return "`# N " + strings.Join(p.statistic.headerNames(), " ") + " source`"
}

// leadingNumbers parses fields up to the first that is no number.
func leadingNumbers(fields []string) (numbers []float64) {
	for _, field := range fields {
		x, err := strconv.ParseFloat(strings.ReplaceAll(field, "\u2212", "-"), 64)
		if err != nil {
			break
		}
		numbers = append(numbers, x)
	}
	return numbers
}

func (p *parser) parse(line textfile.Line) error {
	before, comment, _ := strings.Cut(line.Text, "#")
	fields := textfile.Fields(before)
	isHeader := len(fields) == 0
	if isHeader {
		fields = textfile.Fields(comment)
	}
	numbers := leadingNumbers(fields)
	switch {
	case isHeader && len(numbers) < 2: // blank, or a comment
		return nil
	case p.ended:
		return errors.New("there is more after END")
	case isHeader:
		return p.parseHeader(numbers, fields, line.Number)
	case strings.EqualFold(fields[0], "END"):
		p.ended = true
		return nil
	case len(p.blocks) > 0:
		return p.parseRow(numbers, fields)
	case len(numbers) < len(fields): // a title
		return nil
	case p.ofSamples() && len(numbers) == 1 && p.fileRedshift == nil:
		p.fileRedshift = numbers
		return checkFinite(numbers, []string{"the redshift"})
	}
	return fmt.Errorf("numbers before the first block, which starts with %s (is a comma decimal?)", p.headerForm())
}

func checkFinite(numbers []float64, names []string) error {
	for i, name := range names {
		if math.IsNaN(numbers[i]) || math.IsInf(numbers[i], 0) {
			return fmt.Errorf("%s is %v", name, numbers[i])
		}
	}
	return nil
}

func (p *parser) checkCount() error {
	if len(p.blocks) > 0 {
		last := p.blocks[len(p.blocks)-1]
		if rows := len(last.Points); float64(rows) != p.announced {
			return fmt.Errorf("the block that starts at line %d announces %g rows but has %d", last.line, p.announced, rows)
		}
	}
	return nil
}

func (p *parser) parseHeader(numbers []float64, fields []string, line int64) error {
	if err := p.checkCount(); err != nil {
		return err
	}
	names := p.statistic.headerNames()
	if len(numbers) <= len(names) {
		return fmt.Errorf("a block of %v starts with %s", p.statistic, p.headerForm())
	}
	header := numbers[1:][:len(names)]
	if err := checkFinite(header, names); err != nil {
		return err
	}
	imf, h := header[len(header)-2], header[len(header)-1]
	p.conversion = conversion{imf: imf, q: math.Log10(p.h / h)}
	p.announced = numbers[0]
	b := Block{Source: strings.Join(fields[1+len(names):], " "), line: line}
	if p.statistic.Traits().inRedshiftBins {
		b.RedshiftLow, b.RedshiftHigh = header[0], header[1]
	} else if p.ofSamples() {
		b.MassLow, b.MassHigh = p.conversion.logMass(header[0]), p.conversion.logMass(header[1])
		b.PiMax = p.conversion.length(header[2])
	}
	switch {
	case h <= 0 || h > 2 || math.Abs(imf) >= 1:
		return fmt.Errorf("imf is %g dex and h is %g; a block of %v starts with %s, with decimal points",
			imf, h, p.statistic, p.headerForm())
	case b.RedshiftLow > b.RedshiftHigh || b.RedshiftLow < 0:
		return errors.New("zmin must lie between 0 and zmax")
	case p.ofSamples() && (b.MassLow >= b.MassHigh || b.PiMax <= 0):
		return errors.New("mmin must be less than mmax, and pimax positive")
	case p.ofSamples() && p.fileRedshift == nil:
		return errors.New("a wp file starts with the redshift of all its blocks, on a line of its own")
	}
	p.blocks = append(p.blocks, b)
	if p.ofSamples() {
		return massLimit.check(b.MassLow) // the upper limit may stand for infinity
	}
	return redshiftLimit.check(b.RedshiftHigh)
}

func (p *parser) parseRow(numbers []float64, fields []string) error {
	names := p.statistic.Traits().columns
	if len(numbers) < len(fields) {
		return fmt.Errorf("%.40q is not a number", fields[len(numbers)])
	}
	if len(numbers) != len(names) {
		return fmt.Errorf("it has %d numbers, but a row of %v has %d, with decimal points: %s",
			len(numbers), p.statistic, len(names), strings.Join(names, " "))
	}
	if err := checkFinite(numbers, names); err != nil {
		return err
	}
	b := &p.blocks[len(p.blocks)-1]
	point := p.statistic.Definition().read(p.conversion, numbers)
	point.Weight = numbers[len(numbers)-1]
	switch {
	case point.Sigma <= 0:
		return fmt.Errorf("the error is %g, but must be positive", point.Sigma)
	case point.Weight < 0:
		return fmt.Errorf("the weight is %g, but must not be negative", point.Weight)
	case p.statistic.Traits().inRedshiftBins:
		point.Redshift = (b.RedshiftLow + b.RedshiftHigh) / 2
	case p.ofSamples():
		point.Redshift = p.fileRedshift[0]
	}
	b.Points = append(b.Points, point)
	return p.statistic.checkPoint(point, b)
}
