package kernels

import "math"

// mostPower is the greatest power of ten that a float64 holds exactly.
const mostPower = 22

// ParseNumbers sets values[c] to the number at text[starts[c]], for each c in columns. It takes at
// most 15 digits and a power of ten up to 22. Both are exact in a float64, so that one operation
// rounds the number correctly (Clinger 1990). Any other word may give NaN, and is left to the
// caller. The text must have been through Words.Split.
func ParseNumbers(values []float64, text []byte, starts, columns []uint32) {
	if len(columns) > 0 {
		active.parseNumbers(values, text, starts, columns)
	}
}

// numberTables is what the vector form looks up.
var numberTables = func() (t struct {
	// shuffles moves the digits to the right, by their number before the point and where they end.
	shuffles              [16][16][16]byte
	multipliers, divisors [2*mostPower + 1]float64 // by power of ten
	gaps                  [256]bool
}) {
	for whole := range 16 {
		for end := whole; end < 16; end++ {
			from := end
			for to := 15; to >= 0; to-- {
				from--
				if from == whole {
					from--
				}
				t.shuffles[whole][end][to] = byte(max(from, -1)) // -1 gives a zero
			}
		}
	}
	for i := range t.divisors {
		t.multipliers[i] = math.Pow10(max(i-mostPower, 0))
		t.divisors[i] = math.Pow10(max(mostPower-i, 0))
	}
	t.gaps = IsGap
	return t
}()
