package cosmology

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// Spectrum is today's linear matter spectrum, with the transfer function of Eisenstein and Hu
// (1998), baryon wiggles included. Numbers in brackets are their equations.
type Spectrum struct {
	amplitude, index             float64
	baryonShare                  float64
	kEquality, kSilk, horizon    float64 // 1/Mpc, 1/Mpc, Mpc
	alphaC, betaC, alphaB, betaB float64
	betaNode                     float64
}

// Spectrum returns the spectrum with the given amplitude and primordial slope.
func (c Cosmology) Spectrum(sigma8, index float64) Spectrum {
	const theta2 = 2.7255 / 2.7 * 2.7255 / 2.7 // (T_CMB / 2.7 K)^2
	pow := math.Pow
	m, b := c.OmegaMatter*c.H*c.H, c.OmegaBaryon*c.H*c.H
	fb := c.OmegaBaryon / c.OmegaMatter
	s := Spectrum{amplitude: 1, index: index, baryonShare: fb, kEquality: 7.46e-2 * m / theta2} // (3)

	zEquality := 2.5e4 * m / (theta2 * theta2) // (2)
	zDrag := 1291 * pow(m, 0.251) / (1 + 0.659*pow(m, 0.828)) *
		(1 + 0.313*pow(m, -0.419)*(1+0.607*pow(m, 0.674))*pow(b, 0.238*pow(m, 0.223))) // (4)
	rDrag, rEquality := 31.5e3*b/(theta2*theta2*zDrag), 31.5e3*b/(theta2*theta2*zEquality) // (5)
	s.horizon = 2 / (3 * s.kEquality) * math.Sqrt(6/rEquality) *
		math.Log((math.Sqrt(1+rDrag)+math.Sqrt(rDrag+rEquality))/(1+math.Sqrt(rEquality))) // (6)
	s.kSilk = 1.6 * pow(b, 0.52) * pow(m, 0.73) * (1 + pow(10.4*m, -0.95)) // (7)

	a1, a2 := pow(46.9*m, 0.670)*(1+pow(32.1*m, -0.532)), pow(12*m, 0.424)*(1+pow(45*m, -0.582))
	s.alphaC = pow(a1, -fb) * pow(a2, -fb*fb*fb)                                          // (11)
	s.betaC = 1 / (1 + 0.944/(1+pow(458*m, -0.708))*(pow(1-fb, pow(0.395*m, -0.0266))-1)) // (12)

	y := (1 + zEquality) / (1 + zDrag)
	root := math.Sqrt(1 + y)
	g := y * (-6*root + (2+3*y)*math.Log((root+1)/(root-1)))            // (15)
	s.alphaB = 2.07 * s.kEquality * s.horizon * pow(1+rDrag, -0.75) * g // (14)
	s.betaNode = 8.41 * pow(m, 0.435)                                   // (23)
	s.betaB = 0.5 + fb + (3-2*fb)*math.Hypot(17.2*m, 1)                 // (24)

	s.amplitude = pow(sigma8/Power(s.Power).Sigma(8/c.H), 2)
	return s
}

// Power is P(k) in Mpc^3, for k in 1/Mpc.
func (s Spectrum) Power(k float64) float64 {
	q := k / (13.41 * s.kEquality) // (10)
	ks := k * s.horizon
	shape := func(alpha, beta float64) float64 { // (19, 20)
		l := math.Log(math.E + 1.8*beta*q)
		return l / (l + (14.2/alpha+386/(1+69.9*math.Pow(q, 1.08)))*q*q)
	}
	f := 1 / (1 + math.Pow(ks/5.4, 4))
	cold := f*shape(1, s.betaC) + (1-f)*shape(s.alphaC, s.betaC) // (17)
	shifted := ks / math.Cbrt(1+math.Pow(s.betaNode/ks, 3))      // (22)
	baryons := (shape(1, 1)/(1+ks*ks/(5.2*5.2)) +
		s.alphaB/(1+math.Pow(s.betaB/ks, 3))*math.Exp(-math.Pow(k/s.kSilk, 1.4))) * math.Sin(shifted) / shifted // (21)
	transfer := s.baryonShare*baryons + (1-s.baryonShare)*cold
	return s.amplitude * math.Pow(k, s.index) * transfer * transfer
}

// Sigma is today's rms linear overdensity in spheres of the given radius.
func (p Power) Sigma(radius float64) float64 {
	const leastX, mostX, nodes = 1e-3, 60, 300 // x = k radius
	variance := quad.Fixed(func(lnX float64) float64 {
		x := math.Exp(lnX)
		k := x / radius
		window := 3 * (math.Sin(x) - x*math.Cos(x)) / (x * x * x)
		return k * k * k * p(k) * window * window
	}, math.Log(leastX), math.Log(mostX), nodes, nil, 0)
	return math.Sqrt(variance / (2 * math.Pi * math.Pi))
}
