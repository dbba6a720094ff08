package params_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"galaxynet/src/formats/params"
	"galaxynet/src/testkit"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/parameters.md")

func TestEmergesOwnFileIsAccepted(t *testing.T) {
	p := testkit.Must(params.Parse([]string{testkit.Data(t, "observations/emerge.param"), "Seed=7", "Mstar_min=8"}))
	if p.ModelName != "P100" || p.HubbleParam != 0.6781 || p.DeltaMstar != 0.2 || p.EffLowMassSlopeZ != -2.019841 ||
		!slices.Equal(p.OutputRedshifts, []float64{0.1, 0.5, 1}) || p.Seed != 7 || p.MstarMin != 8 || len(p.Ignored) != 24 {
		t.Errorf("%+v", p)
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "% A title\nSeed 3 % why not\nBoxSize 30\nHaloFiles a.h5,b.h5\nOutputRedshifts 0,0.5\n"
	forms := testkit.Resaved(clean)
	forms["typed"] = "# A title\nSEED = 3\nboxsize: 3e1\n  HaloFiles \"a.h5,b.h5\" # two\nOutputRedshifts 0, 0.5"
	want := testkit.Must(params.Parse([]string{"Seed=3", "BoxSize=30", "HaloFiles=a.h5,b.h5", "OutputRedshifts=0,0.5"})).Format("mock")
	for name, text := range forms {
		if p, err := params.Parse([]string{testkit.Write(t, "p", text)}); err != nil || p.Format("mock") != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAllMistakesAreReportedTogether(t *testing.T) {
	path := testkit.Write(t, "p", "SwarmStep 3\nSeed 1\nSeed 2\nBoxSize 3,5\nThinning 1.5\nOmega0 nan\nDevice gpu\nThreads\n")
	_, err := params.Parse([]string{path, "SwarmParticles=1", "stray.h5"})
	testkit.Refused(t, err, `line 1: unknown key "SwarmStep"; the nearest is SwarmSteps`, "line 3: Seed is given twice",
		`line 4: BoxSize: "3,5" is not a number`, "line 5: Thinning", "line 6: Omega0", "line 7: Device", "line 8: Threads",
		"SwarmParticles: 1 lies outside", `"stray.h5" is not Key=Value`)
}

func TestRecordedValuesReadBackExactly(t *testing.T) {
	path := testkit.Write(t, "p", "")
	rapid.Check(t, func(t *rapid.T) {
		p := params.Defaults()
		p.HaloFiles = rapid.String().Draw(t, "text")
		p.Seed = rapid.Int64().Draw(t, "seed")
		p.BoxSize = rapid.Float64Range(1e-3, 1e6).Draw(t, "box")
		testkit.Must(0, os.WriteFile(path, []byte(p.Format("fit")), 0o600))
		back, err := params.Parse([]string{path})
		if err != nil || back.HaloFiles != p.HaloFiles || back.Seed != p.Seed || back.BoxSize != p.BoxSize {
			t.Fatalf("%v\n%s", err, p.Format("fit"))
		}
	})
}

func TestValuesHoldTheDefaultsThatChangedLeavesOut(t *testing.T) {
	p := testkit.Must(params.Parse([]string{"MuBins=5", "Layers=3"}))
	if got := p.Values("Binning"); !maps.Equal(got, map[string]string{"Seed": "1", "Bins": "", "PiMax": "", "MuBins": "5"}) {
		t.Errorf("the values are %v", got)
	}
	if got := p.Changed("Binning"); !maps.Equal(got, map[string]string{"MuBins": "5"}) {
		t.Errorf("the changed ones are %v", got)
	}
}

func TestAnUnknownGroupIsNotPassedOver(t *testing.T) {
	for name, ask := range map[string]func(){
		"Values":    func() { params.Defaults().Values("Loss", "Scater") },
		"Changed":   func() { params.Defaults().Changed("Seed") },
		"Variables": func() { params.Variables("") },
		"In":        func() { params.Setting{}.In("File") },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it did not panic")
				}
			}()
			ask()
		})
	}
}

func TestManualListsTheDeclaredKeys(t *testing.T) {
	const path, heading = "../../../docs/parameters.md", "\n## Keys\n"
	prose, tables, _ := strings.Cut(testkit.Text(path), heading)
	if *update {
		testkit.Check(t, os.WriteFile(path, []byte(prose+heading+params.Tables()), 0o600))
	} else if tables != params.Tables() {
		t.Error("docs/parameters.md is out of date: run `make docs`")
	}
}
