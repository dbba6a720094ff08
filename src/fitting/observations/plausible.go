package observations

import (
	"fmt"
)

// limit is the values that a quantity can have, and the usual mistake behind others.
type limit struct {
	name      string
	low, high float64
	hint      string
}

var (
	redshiftLimit = limit{"the redshift", 0, 30, "are the columns in order?"}
	massLimit     = limit{"the log stellar mass", 3, 14, "it must be log10 of Msun"}
	valueLimits   = [WP]limit{
		SMF:   {"log_phi", -15, 0, "it must be log10 of galaxies per Mpc^3 and dex"},
		FQ:    {"the fraction", 0, 1, "is it in percent?"},
		SSFR:  {"log_ssfr", -16, -6, "it must be log10 of 1/yr, not of 1/Gyr"},
		CSFRD: {"log_density", -9, 0, "it must be log10 of Msun/yr/Mpc^3"},
	}
)

func (l limit) check(value float64) error {
	if value < l.low || value > l.high {
		return fmt.Errorf("%s is %.6g, but must lie between %.3g and %.3g: %s", l.name, value, l.low, l.high, l.hint)
	}
	return nil
}

// checkPossible refuses a block that no universe has.
func (b *Block) checkPossible(s Statistic) error {
	if s == WP {
		return massLimit.check(b.MassLow) // the upper limit may stand for infinity
	}
	return redshiftLimit.check(b.RedshiftHigh)
}

// checkPossible refuses a point of a block that no universe has.
func (p Point) checkPossible(s Statistic, b *Block) error {
	if err := redshiftLimit.check(p.Redshift); err != nil {
		return err
	}
	if s == WP {
		if p.Radius <= 0 {
			return fmt.Errorf("rp is %g, but must be positive: it is a length, not its logarithm", p.Radius)
		}
		return limit{"wp", -2*b.PiMax - 3*p.Sigma, 1e9, "no pair at all gives -2 pimax"}.check(p.Value)
	}
	if s != CSFRD {
		if err := massLimit.check(p.LogMass); err != nil {
			return err
		}
	}
	values := valueLimits[s]
	if s == FQ { // noise may carry a measured fraction a little way out
		room := min(0.25+3*p.Sigma, 0.6)
		values.low, values.high = values.low-room, values.high+room
	}
	return values.check(p.Value)
}
