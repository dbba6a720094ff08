// Package mangle reads masks of the sky in mangle's polygon format (Swanson et al. 2008), and finds directions in them.
package mangle

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/formats/textfile"
)

// skyCap is the directions u with axis . u >= cos.
type skyCap struct {
	axis     r3.Vec
	cos, sin float64
}

// polygon is where all its caps overlap.
type polygon struct {
	caps   []skyCap
	weight float64
}

var (
	countLine   = regexp.MustCompile(`(?i)^(\d+)\s+polygons?\b`)
	polygonLine = regexp.MustCompile(`(?i)^polygon\s+-?\d+\s*\(\s*(\d{1,6})\s+caps?\s*(?:,\s*(\S+)\s+weight)?`)
	// Mangle has other formats for shapes, which may stand among its polygons.
	otherShape = regexp.MustCompile(`(?i)^(circle|vertices|edges|rectangle|region|spolygon|healpix_weight)\b`)
)

// Read reads a mask.
func Read(path string) (*Mask, error) {
	var polygons []polygon
	announced, capsLeft := -1, 0
	for line, err := range textfile.Lines(path) {
		if err != nil {
			return nil, err
		}
		text, _, _ := strings.Cut(line.Text, "#")
		words := textfile.Fields(text)
		if len(words) == 0 {
			continue
		}
		text = strings.TrimSpace(text)
		if capsLeft > 0 {
			err = polygons[len(polygons)-1].addCap(words)
			capsLeft--
		} else if match := polygonLine.FindStringSubmatch(text); match != nil {
			p := polygon{weight: 1}
			capsLeft, _ = strconv.Atoi(match[1]) // the pattern admits only digits
			if match[2] != "" {
				p.weight, err = number(match[2])
			}
			if p.weight < 0 {
				err = fmt.Errorf("the polygon has a weight of %g, but none is negative", p.weight)
			}
			polygons = append(polygons, p)
		} else if match := countLine.FindStringSubmatch(text); match != nil && polygons == nil {
			announced, err = strconv.Atoi(match[1])
		} else if otherShape.MatchString(text) {
			err = errors.New("only polygons are read: convert the file with mangle's poly2poly")
		} else if polygons != nil {
			err = fmt.Errorf("%.40q stands where a line like \"polygon 0 ( 4 caps, 1 weight, 0 pixel, 0.1 str):\" belongs", text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, line.Number, err)
		}
	}
	switch {
	case polygons == nil:
		return nil, fmt.Errorf("%s holds no polygon in mangle's text format", path)
	case capsLeft > 0:
		return nil, fmt.Errorf("%s is cut off within a polygon", path)
	case announced >= 0 && announced != len(polygons):
		return nil, fmt.Errorf("%s announces %d polygons, but holds %d", path, announced, len(polygons))
	}
	slices.Reverse(polygons) // as in mangle, the later of two polygons holds where they overlap
	return newMask(polygons), nil
}

func number(word string) (float64, error) {
	x, err := strconv.ParseFloat(word, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%.40q is not a number", word)
	}
	return x, nil
}

// addCap reads a unit vector and 1 - cos of the opening angle, which is negative for the rest of the sky.
func (p *polygon) addCap(words []string) (err error) {
	var v [4]float64
	if len(words) != len(v) {
		return errors.New("a cap is four numbers: x, y, z and 1 - cos of its radius")
	}
	for i, word := range words {
		if v[i], err = number(word); err != nil {
			return err
		}
	}
	axis := r3.Vec{X: v[0], Y: v[1], Z: v[2]}
	const mostRounding = 1e-3
	if math.Abs(r3.Norm(axis)-1) > mostRounding {
		return errors.New("a cap's axis is no unit vector")
	}
	cos := max(-1, 1-math.Abs(v[3]))
	sign := 1.0
	if v[3] < 0 {
		sign = -1
	}
	p.caps = append(p.caps, skyCap{r3.Scale(sign, r3.Unit(axis)), sign * cos, math.Sqrt((1 - cos) * (1 + cos))})
	return nil
}
