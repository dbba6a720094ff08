package synthetic

import (
	"math"
	"sort"

	"galaxynet/src/haloes/cosmology"
)

// The mass function of virial haloes has the form of Sheth and Tormen, with the constants of
// Despali et al. (2016).
const (
	abundanceA       = 0.3295
	abundanceLittleA = 0.7689
	abundanceP       = 0.2536
	collapseDensity  = 1.686

	logMassStep  = 0.02
	heaviestHalo = 16 // log Msun
)

// variances tabulates today's sigma(M) from the mass limit upwards.
type variances struct {
	leastLogMass  float64
	matterDensity float64
	sigma         []float64
}

func newVariances(c cosmology.Cosmology, power cosmology.Power, leastLogMass float64) variances {
	v := variances{leastLogMass: leastLogMass, matterDensity: c.MatterDensity()}
	for logMass := leastLogMass; logMass < heaviestHalo; logMass += logMassStep {
		v.sigma = append(v.sigma, power.Sigma(v.lagrangianRadius(math.Pow(10, logMass))))
	}
	return v
}

func (v variances) lagrangianRadius(mass float64) float64 {
	return math.Cbrt(3 * mass / (4 * math.Pi * v.matterDensity))
}

// massFunction is the host haloes at one time.
type massFunction struct {
	variances
	cumulative []float64 // hosts per Mpc^3 below each tabulated mass
	bias       []float64 // Lagrangian, from the peak-background split, against today's linear density
}

func (v variances) at(growth float64) massFunction {
	m := massFunction{variances: v, cumulative: []float64{0}}
	for i := range len(v.sigma) - 1 {
		x := abundanceLittleA * collapseDensity * collapseDensity / (growth * growth * v.sigma[i] * v.sigma[i+1]) // a nu^2
		multiplicity := abundanceA * (1 + math.Pow(x, -abundanceP)) * math.Sqrt(2*x/math.Pi) * math.Exp(-x/2)
		massShare := multiplicity * math.Log(v.sigma[i]/v.sigma[i+1])
		mass := math.Pow(10, v.leastLogMass+(float64(i)+0.5)*logMassStep)
		m.cumulative = append(m.cumulative, m.cumulative[i]+massShare*v.matterDensity/mass)
		m.bias = append(m.bias, growth*(x-1+2*abundanceP/(1+math.Pow(x, abundanceP)))/collapseDensity)
	}
	return m
}

// density is the number of hosts per Mpc^3.
func (m massFunction) density() float64 { return m.cumulative[len(m.cumulative)-1] }

// host returns the mass and bias at a quantile in (0, 1).
func (m massFunction) host(quantile float64) (mass, bias float64) {
	below := quantile * m.density()
	i := max(0, sort.SearchFloat64s(m.cumulative, below)-1)
	within := (below - m.cumulative[i]) / (m.cumulative[i+1] - m.cumulative[i])
	return math.Pow(10, m.leastLogMass+(float64(i)+within)*logMassStep), m.bias[i]
}
