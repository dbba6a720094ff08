package kernels

import "math"

// Log10 is math.Log10 to within 3e-11 at several times its speed, for a positive, finite number
// that is not denormal.
func Log10(x float64) float64 {
	start, r := splitLog(math.Float64bits(x))
	return start + log10Near1(r)
}

// splitLog gives log x as start + log(1 + r), with r under 1/256.
func splitLog(bits uint64) (start, r float64) {
	near := &logTable[bits>>44&255]
	return float64(int64(bits>>52)-1023)*(math.Ln2/math.Ln10) + near.log, math.Float64frombits(bits&(1<<52-1)|1023<<52)*near.inverse - 1
}

func log10Near1(r float64) float64 { return r * (math.Log10E + r*(-math.Log10E/2+r*(math.Log10E/3))) }

// ScaleLogs clips values to a positive range, and maps their logs.
func ScaleLogs(out, values []float32, least, most float64, to Affine) {
	// Many growth rates are 0, in no order that a branch could foresee. Against a positive number,
	// floats compare as their bits do.
	low, high := int64(math.Float64bits(least)), int64(math.Float64bits(most))
	for i, value := range values[:len(out)] {
		start, r := splitLog(uint64(min(max(int64(math.Float64bits(float64(value))), low), high)))
		out[i] = float32((start+log10Near1(r))*to.Scale + to.Offset)
	}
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
