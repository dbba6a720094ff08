package published

// Citation names the paper in a legend.
const Citation = "Moster et al. (2021)"

// Symbols are those of Table 1 and of the targets, as figures set them.
var Symbols = map[string]string{
	"Halo_mass": "M_{h}", "Halo_mass_peak": "M_{p}", "Halo_growth_rate": "Ṁ_{h}", "Halo_growth_peak": "Ṁ_{p}", "Scale": "a",
	"Scale_peak_mass": "a_{p}", "Scale_half_mass": "a_{1/2}", "Concentration": "c", "Halo_radius": "R_{h}", "Halo_spin": "λ",
	"Stellar_mass": "m_{∗}", "SFR": "SFR",
}

// Importance is each feature's share (section 2.4).
var Importance = map[string]float64{
	"Halo_mass_peak": 0.64, "Halo_growth_peak": 0.10, "Scale_peak_mass": 0.10, "Scale": 0.06, "Halo_mass": 0.03,
	"Concentration": 0.025, "Halo_growth_rate": 0.02, "Scale_half_mass": 0.01, "Halo_spin": 0.005, "Halo_radius": 0,
}

// ForestErrors are those that the text gives, to one digit, by the number of features.
var ForestErrors = map[int]float64{4: 0.06, 10: 0.04}

// NetworkErrors are the best validation errors that section 3.2 gives. The last is with four features.
var NetworkErrors = map[string]float64{"4x16+2x8": 0.0125, "6x16+2x8": 0.0124, "4x8+2x4": 0.0139}

// The losses of section 4, in Cells cells, by the statistic's name.
var (
	Loss       = map[string]float64{"smf": 211, "fq": 191, "ssfr": 34, "csfrd": 79, "wp": 29, "total": 544}
	EmergeLoss = map[string]float64{"smf": 1353, "fq": 267, "ssfr": 204, "csfrd": 362, "wp": 34, "total": 2220}
)

// Further figures of sections 4 to 6.
const (
	Cells          = 520
	SupervisedLoss = 2268
	Evaluations    = 3000
	ZeroCrossing   = 123 // Mpc/h
	// BreakRedshift is that above which the efficiency's normalisation is constant.
	BreakRedshift = 0.7
)

// Table5 is m / (fb Mpeak) as a double power law: log M1, the normalisation, beta and gamma.
var Table5 = []struct {
	Redshift       float64
	Values, Errors [4]float64
}{
	{0, [4]float64{11.94, 0.116, 1.26, 0.52}, [4]float64{0.04, 0.003, 0.06, 0.02}},
	{0.1, [4]float64{11.97, 0.116, 1.25, 0.52}, [4]float64{0.03, 0.003, 0.05, 0.02}},
	{0.2, [4]float64{11.99, 0.115, 1.23, 0.53}, [4]float64{0.02, 0.002, 0.03, 0.01}},
	{0.5, [4]float64{12.05, 0.111, 1.21, 0.53}, [4]float64{0.02, 0.001, 0.03, 0.01}},
	{1, [4]float64{12.15, 0.109, 1.14, 0.56}, [4]float64{0.02, 0.002, 0.04, 0.01}},
	{2, [4]float64{12.31, 0.097, 1.01, 0.58}, [4]float64{0.04, 0.002, 0.04, 0.03}},
	{3, [4]float64{12.51, 0.096, 0.84, 0.61}, [4]float64{0.03, 0.001, 0.02, 0.03}},
	{4, [4]float64{12.55, 0.095, 0.75, 0.62}, [4]float64{0.06, 0.002, 0.03, 0.11}},
	{6, [4]float64{12.61, 0.062, 0.63, 0.64}, [4]float64{0.10, 0.001, 0.02, 0.19}},
}

// Evolution is the conversion efficiency of section 5: each of the four parameters is the first number
// plus the second times z / (1 + z).
var Evolution = [4][2]float64{{11.23, 1.5}, {0.09, 0.5}, {2.48, -2.34}, {0.96, 0}}

// Table6 is the bias b0 (1 + z)^b1 + b2, in six bins of rising stellar mass whose values we lack.
var Table6 = []struct{ Values, Errors [3]float64 }{
	{[3]float64{0.10, 2.55, 0.86}, [3]float64{0.01, 0.08, 0.05}},
	{[3]float64{0.11, 2.72, 1.07}, [3]float64{0.01, 0.06, 0.03}},
	{[3]float64{0.12, 2.88, 1.30}, [3]float64{0.01, 0.05, 0.04}},
	{[3]float64{0.16, 3.07, 1.52}, [3]float64{0.03, 0.14, 0.18}},
	{[3]float64{0.28, 3.28, 1.76}, [3]float64{0.03, 0.05, 0.07}},
	{[3]float64{0.71, 3.50, 2.15}, [3]float64{0.09, 0.08, 0.30}},
}
