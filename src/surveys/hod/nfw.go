package hod

import (
	"math"
	"sync"

	"galaxynet/src/haloes/cosmology"
)

// nfw is a halo with the profile of Navarro, Frenk and White.
type nfw struct{ concentration, mass float64 }

// enclosed is the mass within x scale radii, up to a factor.
func enclosed(x float64) float64 { return math.Log1p(x) - x/(1+x) }

func newNFW(concentration float64) nfw { return nfw{concentration, enclosed(concentration)} }

// profile gives x, and sqrt(x (1 + x)^2 J), by the root of the enclosed mass. J is the integral from x on
// of enclosed / (x^3 (1 + x)^2), which solves Jeans's equation for isotropic orbits.
var profile = sync.OnceValues(func() (radius, dispersion func(float64) float64) {
	const steps, lnStep, lnFirst = 1000, 0.02, -10
	roots := make([]float64, steps)
	radii := make([]float64, steps)
	dispersions := make([]float64, steps)
	for i, jeans := steps-1, 0.0; i >= 0; i-- {
		x := math.Exp(lnFirst + lnStep*float64(i))
		middle := x * math.Exp(lnStep/2)
		jeans += lnStep * enclosed(middle) / math.Pow(middle*(1+middle), 2)
		roots[i] = math.Sqrt(enclosed(x))
		radii[i] = x
		dispersions[i] = (1 + x) * math.Sqrt(x*jeans)
	}
	return cosmology.Line(roots, radii), cosmology.Line(roots, dispersions)
})

// at is the radius that holds a share of the mass, in Rvir, and the dispersion there along one axis, in Vvir.
func (h nfw) at(share float64) (distance, dispersion float64) {
	radius, jeans := profile()
	root := math.Sqrt(share * h.mass)
	return radius(root) / h.concentration, jeans(root) * math.Sqrt(h.concentration/h.mass)
}
