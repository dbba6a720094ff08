package kernels

// The outputs of a network for galaxies: log10 of Msun, and of Msun/yr.
const (
	LogMass = iota
	LogSFR
)

// Galaxies are a tile of each output, or of the derivatives with respect to them.
type Galaxies = [Outputs]Row
