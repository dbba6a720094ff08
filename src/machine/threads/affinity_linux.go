package threads

import "golang.org/x/sys/unix"

func allowedCores() (cores []int) {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return nil
	}
	for core := range mostCores {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores
}
