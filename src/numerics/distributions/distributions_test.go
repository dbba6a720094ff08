package distributions

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"pgregory.net/rapid"

	"galaxynet/src/testkit"
)

func TestParse(t *testing.T) {
	for text, want := range map[string][]Prior{
		"uniform(-1,1),normal(0,0.3)":                 {{"", Uniform, -1, 1}, {"", Normal, 0, 0.3}},
		" Uniform (-1, 1) ; Log-Uniform(1e-2,4), ":    {{"", Uniform, -1, 1}, {"", LogUniform, 0.01, 4}},
		"m_nu:uniform(0,0.6), logM1 = normal(14,0.2)": {{"m_nu", Uniform, 0, 0.6}, {"logM1", Normal, 14, 0.2}},
	} {
		got := testkit.Must(Parse(text))
		if again := testkit.Must(Parse(got[0].String() + "," + got[1].String())); !slices.Equal(got, want) || !slices.Equal(again, want) {
			t.Errorf("%q gives %v, and then %v", text, got, again)
		}
	}
	for text, words := range map[string]string{
		"": "give Priors", "uniform(0,1),normal(0)": "normal(0)", "beta(1,2)": "uniform, normal or loguniform",
		"uniform(1,1)": "lower end", "normal(0,0)": "standard deviation", "loguniform(-1,1)": "not logs", "uniform(0,inf)": "finite",
		"uniform(nan,1)": "finite", "a:normal(0,1),normal(0,1)": "all priors", "a:normal(0,1),A:normal(0,1)": "already",
	} {
		_, err := Parse(text)
		testkit.Refused(t, err, words)
	}
}

func TestDensityIntegratesToTheQuantiles(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		a := rapid.Float64Range(0.5, 2).Draw(r, "a")
		kind := rapid.SampledFrom([]Kind{Uniform, Normal, LogUniform}).Draw(r, "kind")
		p := Prior{Kind: kind, A: a, B: a + rapid.Float64Range(0.1, 5).Draw(r, "width")}
		u := rapid.Float64Range(0.02, 0.99).Draw(r, "u")
		testkit.Near(t, p.String(), quad.Fixed(p.Density, p.Quantile(0.01), p.Quantile(u), 60, nil, 0), u-0.01, 1e-9)
		testkit.Near(t, p.String(), p.CDF(p.Quantile(u)), u, 1e-12)
	})
}
