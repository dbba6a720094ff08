package main

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/testkit"
)

// runInFloat64 gives log mass and log SFR for every row, by the manual's account of a model file alone.
func runInFloat64(t *testing.T, path string, haloes table) (logs [2][]float64) {
	t.Helper()
	var model struct {
		Features, Targets []struct {
			Name     string
			Log      bool
			Min, Max float64
		}
		Wide   bool
		Layers []struct {
			Weights [][]float64
			Bias    []float64
		}
	}
	testkit.Check(t, json.Unmarshal([]byte(testkit.Text(path)), &model))
	for row := range haloes.rows {
		var features []float64
		for _, f := range model.Features {
			x := haloes.Scale
			if field, isColumn := schema.FieldNamed(f.Name); isColumn {
				x = haloes.at(row, field)
			}
			switch f.Name {
			case "Halo_mass", "Halo_mass_peak":
				x = math.Pow(10, x)
			case "Halo_radius":
				x /= 1000
			}
			x = min(max(x, f.Min), f.Max)
			share := (x - f.Min) / (f.Max - f.Min)
			if f.Log {
				share = math.Log(x/f.Min) / math.Log(f.Max/f.Min)
			}
			features = append(features, 0.01+0.99*share)
		}
		in := features
		for i, layer := range model.Layers {
			if model.Wide && i == len(model.Layers)-1 {
				in = append(features, in...)
			}
			var out []float64
			for node, weights := range layer.Weights {
				z := floats.Dot(weights, in) + layer.Bias[node]
				out = append(out, seluLambda*(max(z, 0)+seluAlpha*math.Expm1(min(z, 0))))
			}
			in = out
		}
		for i, target := range model.Targets {
			logs[i] = append(logs[i], math.Log10(target.Min)+(in[i]-0.01)/0.99*math.Log10(target.Max/target.Min))
		}
	}
	return logs
}

func checkAgainstFloat64(t *testing.T, haloFiles string) {
	t.Helper()
	for _, kernel := range kernels.Available() {
		galaxynet(t, 1, "populate", haloFiles, "Kernel="+kernel)
		var massErrors, sfrErrors []float64
		for _, path := range testkit.Must(filepath.Glob(results + "galaxies.*.h5")) {
			got := readTable(path)
			want := runInFloat64(t, results+"model.json", got)
			for row := range got.rows {
				massErrors = append(massErrors, math.Abs(got.at(row, schema.StellarMass)-want[0][row]))
				sfrErrors = append(sfrErrors, math.Abs(math.Log10(got.at(row, schema.SFR))-want[1][row]))
			}
		}
		testkit.Near(t, "the worst log mass with "+kernel, slices.Max(massErrors), 0, 1e-4)
		// Where quenching sets in, the last digit of a float32 input can move the SFR by 1e-4 dex.
		testkit.Near(t, "the worst log SFR with "+kernel, slices.Max(sfrErrors), 0, 5e-4)
		slices.Sort(sfrErrors)
		testkit.Near(t, "99.9% of log SFRs with "+kernel, sfrErrors[len(sfrErrors)*999/1000], 0, 1e-4)
	}
}

func TestRealBoxFitsThePublishedObservations(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	o := testkit.Observations(t)
	haloes := "HaloFiles=" + testkit.Data(t, "box/emerge/galaxies.S*.h5")
	keys := []string{haloes, "SMFfileName=" + o.SMFfileName, "FQfileName=" + o.FQfileName,
		"SSFRfileName=" + o.SSFRfileName, "CSFRDfileName=" + o.CSFRDfileName, "WPfileName=" + o.WPfileName}
	t.Chdir(t.TempDir())
	galaxynet(t, 1, append([]string{"fit", "TrainEpochs=25"}, keys...)...)
	fit := readSummary(t, results+"fit.json")
	if !(fit.Loss.Total < 0.7*fit.StartLoss.Total) || fit.Synthetic {
		t.Errorf("%+v", fit)
	}
	checkAgainstFloat64(t, haloes)

	// The reported loss is that of the stored model, on other ranks too, and of the galaxies that it makes.
	galaxynet(t, 2, append([]string{"loss", "ModelFile=" + results + "model.json"}, keys...)...)
	if got := readSummary(t, results+"loss.json").Loss; got != fit.Loss {
		t.Errorf("the stored model has %+v, but the fit reported %+v", got, fit.Loss)
	}
	galaxynet(t, 1, append([]string{"loss", "HaloFiles=" + results + "galaxies.*.h5"}, keys[1:]...)...)
	testkit.Near(t, "loss of the galaxies", readSummary(t, results+"loss.json").Loss.Total, fit.Loss.Total, 1e-3*fit.Loss.Total)
}

func TestFitRecoversTheTruthOfAMock(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=50", "OutputRedshifts=0.1,1,3")
	galaxynet(t, 1, "fit", mockKeys)
	fit := readSummary(t, results+"fit.json")
	if !(fit.Loss.Total < fit.StartLoss.Total/3) || !fit.Synthetic {
		t.Errorf("%+v", fit)
	}
	checkAgainstFloat64(t, "HaloFiles="+results+"mock.z0.100.h5")
	galaxies := readTable(results + "galaxies.z0.100.h5")
	const logM1, normalisation, beta, gamma = 11.97, 0.116, 1.25, 0.52 // the paper's Table 5 at z = 0.1
	var n, offset float64
	for row := range galaxies.rows {
		peak := galaxies.at(row, schema.HaloMassPeak)
		if x := math.Pow(10, peak-logM1); 11.5 < peak && peak < 13 {
			truth := peak + math.Log10(baryonShare*2*normalisation/(math.Pow(x, -beta)+math.Pow(x, gamma)))
			n++
			offset += galaxies.at(row, schema.StellarMass) - truth
		}
	}
	testkit.Near(t, "mean error of the stellar mass", offset/n, 0, 0.1)
	if !galaxies.Synthetic {
		t.Error("the galaxies are not marked synthetic")
	}
}

func TestOtherNetworksTrainOnOneSnapshot(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t, "BoxSize=40", "OutputRedshifts=0.1")
	for _, keys := range [][]string{
		{"Layers=4x8+2x4", "Features=Halo_mass_peak,Halo_growth_rate,Scale,Scale_peak_mass"},
		{"Layers=64+7-S", "Features=halo_spin,Halo_radius,Halo_mass_peak,Scale_peak_mass,Halo_growth_peak"},
		{"TrainSchedule=constant", "TrainThinning=0", "LearningRate=0.001", "BatchSize=256"},
	} {
		galaxynet(t, 1, append([]string{"train", mockKeys, "TrainEpochs=30"}, keys...)...)
		s := readSummary(t, results+"train.json")
		testkit.Near(t, keys[0]+": validation error", s.ValidationError, 0.025, 0.02)
		testkit.Near(t, keys[0]+": test error", s.TestError, 0.025, 0.02)
		galaxynet(t, 1, "fit", mockKeys, "ModelFile="+results+"supervised.json", bySwarm, quickFit)
		checkAgainstFloat64(t, "HaloFiles="+results+"mock.z0.100.h5")
	}
}
