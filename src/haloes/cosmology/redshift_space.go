package cosmology

// RedshiftSpaceShift is how far a peculiar velocity of 1 km/s along the line of sight moves a galaxy, as a distant
// observer sees it, in comoving Mpc:
//
//	s = r + v / (a H(a))
func (c Cosmology) RedshiftSpaceShift(a float64) float64 { return 1 / (a * c.Hubble(a)) }

// InMpcOverH is the same cosmology with h = 1, whose lengths are therefore in Mpc/h.
func (c Cosmology) InMpcOverH() Cosmology {
	c.H = 1
	return c
}
