package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func parseOne(word, gap string) float64 {
	var w Words
	text := slices.Grow([]byte("7 "+word+gap+"8\n"), TextPadding)
	values := []float64{0, 0, 0}
	w.Split(text)
	ParseNumbers(values, text, w.Starts, []uint32{0, 1})
	return values[1]
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[-+]?\d{0,17}\.?\d{0,9}([eE][-+]?[012]?\d{0,2})?[-x./:]?\d?`), 100, 100)
		rapid.Check(t, func(t *rapid.T) {
			gap := rapid.SampledFrom([]string{" ", ",", "\r"}).Draw(t, "gap")
			for _, word := range slices.DeleteFunc(words.Draw(t, "words"), func(word string) bool { return word == "" }) {
				got := parseOne(word, gap)
				want, err := strconv.ParseFloat(word, 64)
				if !math.IsNaN(got) && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
					t.Fatalf("%s: got %v, want %v, %v", word, got, want, err)
				}
			}
		})
		for word, want := range map[string]float64{
			"0": 0, "-1": -1, "5.62200e+13": 5.622e13, "-4.184E-12": -4.184e-12,
			"238000000000000": 2.38e14, "-1346.671509": -1346.671509, "1e5": 1e5, ".5": 0.5,
		} {
			if got := parseOne(word, " "); got != want {
				t.Errorf("%s was left to the caller, or gave %v", word, got)
			}
		}
	})
}

func TestLog10AndExp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100000 {
		if x := 1500*random.Float64() - 750; Exp(x) != math.Exp(x) && !(math.Abs(Exp(x)/math.Exp(x)-1) < 2e-13) {
			t.Fatalf("%v: got %v, want %v", x, Exp(x), math.Exp(x))
		}
		if x := math.Exp(200*random.Float64() - 100); !(math.Abs(Log10(x)-math.Log10(x)) < 3e-11) {
			t.Fatalf("%v: got %v, want %v", x, Log10(x), math.Log10(x))
		}
	}
}
