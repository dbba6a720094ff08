package kernels

import "math"

// Log10 is math.Log10 to within 3e-11 at several times its speed, for a positive, finite number
// that is not denormal.
func Log10(x float64) float64 {
	bits := math.Float64bits(x)
	near := &logTable[bits>>44&255]
	r := math.Float64frombits(bits&(1<<52-1)|1023<<52)*near.inverse - 1 // under 1/256
	return float64(int64(bits>>52)-1023)*(math.Ln2/math.Ln10) + near.log + r*(math.Log10E+r*(-math.Log10E/2+r*(math.Log10E/3)))
}

var logTable = func() (table [256]struct{ inverse, log float64 }) {
	for i := range table {
		x := 1 + (float64(i)+0.5)/256
		table[i].inverse, table[i].log = 1/x, math.Log10(x)
	}
	table[0].inverse, table[0].log = 1, 0 // so that the log of 1 is 0
	return table
}()

// Exp is math.Exp to within 2e-13, relatively, at several times its speed.
func Exp(x float64) float64 {
	if !(math.Abs(x) < 700) {
		return math.Exp(x)
	}
	const rounder = 3 << 51 // adding it leaves a whole number in the last bits
	shifted := x*(1024/math.Ln2) + rounder
	steps, r := math.Float64bits(shifted), x-(shifted-rounder)*(math.Ln2/1024)
	return math.Float64frombits(expTable[steps%1024]+steps>>10<<52) * (1 + r*(1+r*(0.5+r*(1.0/6))))
}

var expTable = func() (table [1024]uint64) {
	for i := range table {
		table[i] = math.Float64bits(math.Exp2(float64(i) / 1024))
	}
	return table
}()
