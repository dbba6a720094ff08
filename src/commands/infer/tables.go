package infer

import (
	"fmt"
	"strconv"

	"galaxynet/src/formats/table"
	"galaxynet/src/surveys/inference"
)

const intervalsName = "intervals.csv"

func samplesName(observation int) string {
	if observation == 0 {
		return "samples.csv"
	}
	return fmt.Sprintf("samples-observation%d.csv", observation+1)
}

func samplesCSV(p inference.Posterior) ([]byte, error) {
	rows := make([][]string, 1+len(p.Samples))
	for _, interval := range p.Intervals {
		rows[0] = append(rows[0], table.Text(interval.Name))
	}
	for i, sample := range p.Samples {
		rows[i+1] = table.Numbers(sample...)
	}
	return table.CSV(rows)
}

func intervalsCSV(posteriors []inference.Posterior) ([]byte, error) {
	rows := [][]string{{"observation", "parameter", "mean", "standard_deviation", "median", "low_68", "high_68", "low_95", "high_95"}}
	for number, p := range posteriors {
		for _, i := range p.Intervals {
			row := []string{strconv.Itoa(number + 1), table.Text(i.Name)}
			numbers := table.Numbers(i.Mean, i.Spread, i.Median, i.Within68[0], i.Within68[1], i.Within95[0], i.Within95[1])
			rows = append(rows, append(row, numbers...))
		}
	}
	return table.CSV(rows)
}
