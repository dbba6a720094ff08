package report

import (
	"math"
	"strconv"
)

var nan = math.NaN()

// fixed is a number with so many decimals, or a dash for NaN.
func fixed(x float64, decimals int) string {
	if math.IsNaN(x) {
		return "–"
	}
	if math.Abs(x) >= 1e7 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// decimalsOf are enough for an error's first digit, or its first two if they are below 20.
func decimalsOf(sigma float64) int {
	if !(sigma > 0) || math.IsInf(sigma, 0) {
		return 3
	}
	return int(max(0, min(math.Ceil(-math.Log10(sigma/2)), 8)))
}

func withError(value, sigma float64) string {
	if math.IsNaN(value) {
		return "unconstrained"
	}
	return fixed(value, decimalsOf(sigma)) + " ± " + fixed(sigma, decimalsOf(sigma))
}

func interval(low, high float64, decimals int) string {
	return fixed(low, decimals) + " to " + fixed(high, decimals)
}

func percent(share float64) string { return fixed(100*share, 2) + "%" }
