package threads

import "runtime"

// mostCores is the size of the kernel's affinity mask.
const mostCores = 1024

// Cores is the number of cores that this rank really has: those that it may run on, each divided
// among the ranks that may run there too, and no more than its part of a container's quota.
// sumOnNode must add up a list over the ranks of this machine.
func Cores(sumOnNode func([]int64)) int {
	mine := allowedCores()
	sharers := make([]int64, mostCores+1) // the last counts the ranks on this machine
	for _, core := range append(mine, mostCores) {
		sharers[core] = 1
	}
	sumOnNode(sharers)
	cores := 1e-9 // so that shares whose sum is whole do not round down
	for _, core := range mine {
		cores += 1 / float64(sharers[core])
	}
	if quota := runtime.GOMAXPROCS(0); quota < runtime.NumCPU() {
		cores = min(cores, float64(quota)/float64(sharers[mostCores]))
	}
	return max(1, int(cores))
}
