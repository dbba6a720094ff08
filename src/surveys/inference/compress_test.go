package inference

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"galaxynet/src/formats/table"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

// Each of 20 summaries is the parameter plus noise of 1, so their mean, the best estimate, has r^2 = 20 / 21 with it.
func TestCompressionKeepsWhatTheSummariesTell(t *testing.T) {
	const simulations, width, foldCount = 1000, 20, 5
	random := rand.New(rand.NewPCG(1, 2))
	var parameters, summaries [][]float64
	folds := make([][]int, foldCount)
	for i := range simulations {
		theta := random.NormFloat64()
		row := make([]float64, width)
		for k := range row {
			row[k] = theta + random.NormFloat64()
		}
		parameters = append(parameters, []float64{theta})
		summaries = append(summaries, row)
		folds[i%foldCount] = append(folds[i%foldCount], i)
	}
	observed := [][]float64{slices.Repeat([]float64{1}, width)}
	compress(threads.NewPool(1), summaries, parameters, folds, observed)

	best := math.Sqrt(width / (width + 1.0))
	testkit.Near(t, "summaries left", float64(len(summaries[0])), 1, 0)
	testkit.Near(t, "correlation", stat.Correlation(table.ColumnOf(summaries, 0), table.ColumnOf(parameters, 0), nil), best, 0.01)
	testkit.Near(t, "the observation, in standard deviations", observed[0][0], best, 0.1)
}
