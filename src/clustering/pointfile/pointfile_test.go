package pointfile

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"galaxynet/src/testkit"
)

const boxSize = 16 // which the lattice divides exactly

func TestPointsUnderAnyHeader(t *testing.T) {
	for name, text := range map[string]string{
		"none":               "1 2 3\n4 5 -2\n",
		"a row of units":     "x y z\nMpc/h Mpc/h Mpc/h\n1 2 3\n4 5 14\n",
		"units beside names": "# x [Mpc] y [Mpc] z [Mpc]\n1 2 3\n4 5 14\n",
		"another order":      "z,mass,pos_y,X\n3,9,2,1\n14,9,5,4\n",
		"pandas' numbers":    "0,1,2\n1.0,2.0,3.0\n4.0,5.0,14.0\n",
		"a title as wide":    "Run 3 of 2026\n1 2 3 9\n4 5 14 9\n",
		"tabs among spaces":  "1.0 2.0 3.0\t9\n4.0 5.0 14.0\t9\n",
	} {
		got, err := Positions(testkit.Write(t, "points", text), boxSize, 1)
		if err != nil || fmt.Sprint(got) != "[{1 2 3} {4 5 14}]" {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestPointsMustFillTheirBox(t *testing.T) {
	read := func(side float64) error {
		random := rand.New(rand.NewPCG(1, 2))
		var text strings.Builder
		for range 5000 {
			fmt.Fprintln(&text, side*random.Float64(), side*random.Float64(), side*random.Float64())
		}
		_, err := Positions(testkit.Write(t, "points", text.String()), boxSize, 1)
		return err
	}
	const h = 0.7
	testkit.Check(t, read(boxSize))
	testkit.Refused(t, read(boxSize*h), "fill a smaller box")
	testkit.Refused(t, read(boxSize/h), "fill a larger box")
}
