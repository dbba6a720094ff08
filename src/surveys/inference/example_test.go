package inference_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"galaxynet/src/formats/params"
	"galaxynet/src/formats/table"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/surveys/inference"
	"galaxynet/src/testkit"
)

// The summary is the parameter plus noise of 0.1, so observing 0.3 gives a posterior of 0.3 +- 0.1.
func Example() {
	folder := testkit.Must(os.MkdirTemp("", "inference"))
	defer func() { testkit.Must(0, os.RemoveAll(folder)) }()
	write := func(column string, rows [][]float64) string {
		path := filepath.Join(testkit.Must(os.MkdirTemp(folder, "")), "table.csv")
		testkit.Must(0, os.WriteFile(path, testkit.Must(table.Exact([]string{column}, rows)), 0o600))
		return path
	}
	random := rand.New(rand.NewPCG(1, 2))
	var parameters, summaries [][]float64
	for range 1000 {
		theta := 2*random.Float64() - 1
		parameters = append(parameters, []float64{theta})
		summaries = append(summaries, []float64{theta + 0.1*random.NormFloat64()})
	}

	setup := &inference.Setup{
		Inference: params.Defaults().Inference, Prior: params.Prior{Priors: "uniform(-1,1)"}, Seed: 1,
		World: mpi.Self, Pool: threads.NewPool(1), Monitor: inference.Silent{},
	}
	setup.ParameterTable = write("theta", parameters)
	setup.SummaryTable = write("x", summaries)
	setup.ObservedSummary = write("x", [][]float64{{0.3}})
	setup.InferMembers = 1
	setup.InferEpochs = 10

	estimator := testkit.Must(testkit.Must(inference.Read(setup)).Train())
	posterior := testkit.Must(estimator.Sample(0))
	theta := posterior.Intervals[0]
	fmt.Printf("%s = %.1f +- %.1f\n", theta.Name, theta.Mean, theta.Spread)
	fmt.Println(estimator.Judge([]inference.Posterior{posterior}))
	// Output:
	// theta = 0.3 +- 0.1
	// Calibration passed on 100 held-out simulations; the observation lies within the simulations. true <nil>
}
