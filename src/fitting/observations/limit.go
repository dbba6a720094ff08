package observations

import "fmt"

// limit is the values that a quantity can have, and the usual mistake behind others.
type limit struct {
	name      string
	low, high float64
	hint      string
}

var (
	redshiftLimit = limit{"the redshift", 0, 30, "are the columns in order?"}
	massLimit     = limit{"the log stellar mass", 3, 14, "it must be log10 of Msun"}
)

func (l limit) check(value float64) error {
	if value < l.low || value > l.high {
		return fmt.Errorf("%s is %.6g, but must lie between %.3g and %.3g: %s", l.name, value, l.low, l.high, l.hint)
	}
	return nil
}

// checkPoint refuses a point that no universe has.
func (s Statistic) checkPoint(p Point, b *Block) error {
	err := redshiftLimit.check(p.Redshift)
	if err == nil && s.Traits().Axis == ByMass {
		err = massLimit.check(p.LogMass)
	}
	if err != nil {
		return err
	}
	return s.Definition().check(p, b)
}
