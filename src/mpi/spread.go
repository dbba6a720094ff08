package mpi

import "galaxynet/src/threads"

// Spread deals tasks to the ranks in turn, and to their threads as those come free. Every rank
// gets all the results.
func Spread[T Plain](world Comm, pool *threads.Pool, tasks int, work func(thread, task int) []T) [][]T {
	results := make([][]T, tasks)
	pool.Run((tasks-world.Rank+world.Size-1)/world.Size, func(thread, turn int) {
		task := turn*world.Size + world.Rank
		results[task] = work(thread, task)
	})
	for task, own := range results {
		results[task] = Gather(world, nil, own)
	}
	return results
}
