package kernels

import "math"

// Log10 is math.Log10 to within 3e-11 at several times its speed, for a positive, finite number
// that is not denormal.
func Log10(x float64) float64 {
	start, r := splitLog(math.Float64bits(x))
	return start + log10Near1(r)
}

// The layout of a float64.
const (
	fractionBits = 52
	fractionMask = 1<<fractionBits - 1
	exponentBias = 1023
)

// The tables of Log10 and Exp divide a factor of 2 into this many steps.
const (
	logStepBits, expStepBits = 8, 10
	logSteps, expSteps       = 1 << logStepBits, 1 << expStepBits
)

// splitLog gives log x as start + log(1 + r), with r under 1/256.
func splitLog(bits uint64) (start, r float64) {
	near := &logTable[bits>>(fractionBits-logStepBits)%logSteps]
	start = float64(int64(bits>>fractionBits)-exponentBias)*(math.Ln2/math.Ln10) + near.log
	r = math.Float64frombits(bits&fractionMask|exponentBias<<fractionBits)*near.inverse - 1
	return start, r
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

var logTable = func() (table [logSteps]struct{ inverse, log float64 }) {
	for i := range table {
		x := 1 + (float64(i)+0.5)/logSteps
		table[i].inverse = 1 / x
		table[i].log = math.Log10(x)
	}
	table[0].inverse, table[0].log = 1, 0 // so that the log of 1 is 0
	return table
}()

// Exp is math.Exp to within 2e-13, relatively, at several times its speed.
func Exp(x float64) float64 {
	const nearOverflow = 700
	if !(math.Abs(x) < nearOverflow) {
		return math.Exp(x)
	}
	const rounder = 3 << 51 // adding it leaves a whole number in the last bits
	shifted := x*(expSteps/math.Ln2) + rounder
	steps := math.Float64bits(shifted)
	r := x - (shifted-rounder)*(math.Ln2/expSteps)
	return math.Float64frombits(expTable[steps%expSteps]+steps>>expStepBits<<fractionBits) * (1 + r*(1+r*(0.5+r*(1.0/6))))
}

var expTable = func() (table [expSteps]uint64) {
	for i := range table {
		table[i] = math.Float64bits(math.Exp2(float64(i) / expSteps))
	}
	return table
}()
