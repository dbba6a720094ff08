package mpi

import "galaxynet/src/machine/threads"

// Spread deals tasks to the ranks in turn, and to their threads as those come free. Every rank
// gets all the results.
func (c Comm) Spread[T Plain](pool *threads.Pool, tasks int, work func(thread, task int) []T) [][]T {
	results := make([][]T, tasks)
	pool.Run((tasks-c.Rank+c.Size-1)/c.Size, func(thread, turn int) {
		task := turn*c.Size + c.Rank
		results[task] = work(thread, task)
	})
	for task, own := range results {
		results[task] = c.Gather(nil, own)
	}
	return results
}
