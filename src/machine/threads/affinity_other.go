//go:build !linux

package threads

import "runtime"

func allowedCores() (cores []int) {
	for core := range min(runtime.NumCPU(), mostCores) {
		cores = append(cores, core)
	}
	return cores
}
