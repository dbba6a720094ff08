//go:build cuda

package device

import (
	"slices"

	"galaxynet/kernels"
)

const (
	taskLeaves    = 4 // the CPU walks the trees, and could not keep up with smaller tasks
	tasksAtOnce   = 1 << 14
	warpsPerBlock = 4
	cellsPerWarp  = 1024
)

type gpuPairCount struct {
	*gpu
	a, b    []kernels.Leaf
	metric  *kernels.Metric
	waiting [][]kernels.PairTask // by thread

	// If the trees do not fit, each launch gets the leaves of its own tasks.
	resident                                  bool
	leavesA, leavesB, tasks, edges, histogram buffer
	perLaunch                                 int
}

func (g *gpu) CountPairs(a, b []kernels.Leaf, metric *kernels.Metric) PairCount {
	p := &gpuPairCount{gpu: g, a: a, b: b, metric: metric, waiting: make([][]kernels.PairTask, g.pool.Size())}
	g.do(func() {
		upload(&p.edges, metric.SquaredEdges)
		p.histogram.zeroed(8 * metric.Cells())
		room := freeBytes() / 4 // for the tasks; as much again is for the leaves, and the rest for other ranks
		taskBytes := sizeOf(make([]kernels.PairTask, 1))
		p.resident = sizeOf(a)+sizeOf(b) < room
		if p.resident {
			upload(&p.leavesA, a)
			upload(&p.leavesB, b)
		} else {
			taskBytes += 2 * taskLeaves * sizeOf(a[:1])
		}
		p.perLaunch = min(max(1, room/taskBytes), tasksAtOnce)
	})
	return p
}

func (*gpuPairCount) TaskLeaves() int32 { return taskLeaves }

func (p *gpuPairCount) Add(thread int, tasks []kernels.PairTask) {
	p.waiting[thread] = append(p.waiting[thread], tasks...)
	if len(p.waiting[thread]) >= p.perLaunch {
		p.flush(thread)
	}
}

func (p *gpuPairCount) flush(thread int) {
	for tasks := range slices.Chunk(p.waiting[thread], p.perLaunch) {
		var a, b []kernels.Leaf
		for i := 0; i < len(tasks) && !p.resident; i++ {
			t := &tasks[i]
			a = append(a, p.a[t.A:][:t.LeavesA]...)
			b = append(b, p.b[t.B:][:t.LeavesB]...)
			t.A = int32(len(a) - int(t.LeavesA))
			t.B = int32(len(b) - int(t.LeavesB))
		}
		var cylinder uint64
		if p.metric.Cylinder {
			cylinder = 1
		}
		p.do(func() {
			const cellBytes = 4
			blocks := [2]int{(len(tasks) + warpsPerBlock - 1) / warpsPerBlock, 1}
			p.launch("countPairs", blocks, lanes*warpsPerBlock, cellBytes*cellsPerWarp*warpsPerBlock,
				upload(&p.leavesA, a), upload(&p.leavesB, b), upload(&p.tasks, tasks), uint64(len(tasks)), p.edges.address,
				uint64(len(p.metric.SquaredEdges)), uint64(p.metric.MuBins), cylinder, uint64(p.metric.MostDz),
				cellsPerWarp, p.histogram.address)
		})
	}
	p.waiting[thread] = p.waiting[thread][:0]
}

func (p *gpuPairCount) Finish(histogram []int64) {
	for thread := range p.waiting {
		p.flush(thread)
	}
	counts := make([]int64, len(histogram))
	p.do(func() {
		download(counts, p.histogram.address)
		for _, b := range []*buffer{&p.leavesA, &p.leavesB, &p.tasks, &p.edges, &p.histogram} {
			b.free()
		}
	})
	for cell, n := range counts {
		histogram[cell] += n
	}
}
