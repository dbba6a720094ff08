package mpi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, sendBeyond32Bits) }

func sendBeyond32Bits() {
	world := testkit.Must(mpi.Start())
	defer mpi.Exit(0)
	defer mpi.Stop()
	const words = (1<<31 + 8) / 8
	outgoing := make([][]int64, world.Size)
	if world.Rank == 0 {
		outgoing[1] = make([]int64, words)
		for i := 0; i < words; i += 1 << 10 { // most pages stay untouched, which saves memory
			outgoing[1][i] = int64(i)
		}
	}
	incoming := world.Exchange(nil, outgoing)
	var sum int64
	for _, word := range incoming {
		sum += word
	}
	fmt.Printf("rank %d: %d words, sum %d, pairs %d\n", world.Rank, len(incoming), sum, world.Total(2e9))
}

func TestMessagesAndCountsBeyond32Bits(t *testing.T) {
	output, err := testkit.Launch(t, 2)
	const marks = 1 << 18
	want := []string{
		"rank 0: 0 words, sum 0, pairs 4000000000",
		fmt.Sprintf("rank 1: %d words, sum %d, pairs 4000000000", 1<<28+1, 1<<10*marks*(marks+1)/2),
	}
	if err != nil || slices.ContainsFunc(want, func(line string) bool { return !strings.Contains(output, line) }) {
		t.Errorf("%v\n%s", err, output)
	}
}
