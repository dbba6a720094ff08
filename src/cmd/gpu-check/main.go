// Command gpu-check compares every CUDA kernel with the CPU, and times it. It needs only the GPU's driver.
package main

import (
	"flag"
	"fmt"
	"log"
	"runtime"
	"slices"
	"time"

	"galaxynet/kernels"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/threads"
)

func main() {
	haloes := flag.Int("haloes", 5_000_000, "haloes in a timed swarm step; 0 times nothing")
	particles := flag.Int("particles", 50, "networks in that step")
	flag.Parse()
	log.SetFlags(0)
	pool := threads.NewPool(runtime.GOMAXPROCS(0))
	gpu, card, err := device.OpenGPU(pool, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(card)
	const trialNetworks, trialHaloes, trialLeaves = 3, 1000, 9
	for _, shape := range []kernels.Shape{
		device.PaperShape, device.WideShape, {Features: 1, Hidden: []int{3}, Wide: true}, {Features: 4, Hidden: []int{17, 48}, Wide: true},
	} {
		if err := device.NewTrial(shape, trialNetworks, trialHaloes, trialLeaves).Compare(gpu); err != nil {
			log.Fatalf("%+v: %v", shape, err)
		}
		fmt.Printf("every kernel agrees with the CPU, for %+v\n", shape)
	}
	if *haloes > 0 {
		const haloesPerLeaf = 2500
		timeKernels(device.NewTrial(device.PaperShape, *particles, *haloes, max(2, *haloes/haloesPerLeaf)), gpu, device.CPU(pool))
	}
}

// seconds is the median of three runs, after one that warms up.
func seconds(work func()) float64 {
	var times []float64
	for range 4 {
		start := time.Now()
		work()
		times = append(times, time.Since(start).Seconds())
	}
	return slices.Sorted(slices.Values(times[1:]))[1]
}

func timeKernels(t *device.Trial, devices ...device.Device) {
	for _, d := range devices {
		report := func(task string, work func()) { fmt.Printf("%-8s%-48s%10.5f s\n", d.Name(), task, seconds(work)) }
		census := d.NewCensus([]device.Population{t.Population}, false)
		for precision, name := range []string{device.Single: "float32", device.Half: "half"} {
			report(fmt.Sprintf("swarm step, %d x %d haloes, %s", len(t.Networks), t.Population.Haloes, name), func() {
				census.Take(t.Networks, device.Precision(precision), func(_, _ int, tally *device.Tally) { clear(tally.Grids[0].Sums) })
			})
		}
		census.Close()
		outputs := make([][kernels.Outputs]kernels.Row, kernels.Tiles(t.Population.Haloes))
		report("forward pass, from and to host memory", func() { d.Forward(t.Networks[0], device.Single, outputs, t.Population.Tiles) })
		report(fmt.Sprintf("gradient of %d examples", len(t.Batch)*kernels.TileSize), func() { t.Gradient(d) })
		for _, metric := range device.Metrics()[:3] {
			points := len(t.Leaves) * kernels.LeafSize
			task := fmt.Sprintf("%d^2 pairs, cylinder %v, %d mu bins", points, metric.Cylinder, metric.MuBins)
			report(task, func() { t.Pairs(d, metric) })
		}
	}
}
