// Pair counts, with the same rounding as kernels/plain.go, and so the same counts.
#pragma once
#include "network.cuh"

constexpr int leafSize = 32;

// The twins of kernels.Leaf and kernels.PairTask.
struct Leaf {
  unsigned x[leafSize], y[leafSize], z[leafSize], box[6];
  int points, padding[9];
};

struct PairTask {
  int a, b, low, high;
  unsigned char leavesA, leavesB, twice, inWindow;
};

// countPairs gives each warp a task, and each of its threads a point of a leaf in b. The task's rows
// of the histogram are kept in shared memory, if they fit into cellsPerWarp.
extern "C" __global__ void countPairs(const Leaf *leavesA, const Leaf *leavesB, const PairTask *tasks, long long taskCount,
                                      const float *squaredEdges, long long edges, long long muBins, long long cylinder,
                                      long long mostDz, long long cellsPerWarp, Count *histogram) {
  int lane = threadIdx.x % 32, number = (blockIdx.x * blockDim.x + threadIdx.x) / 32, width = muBins;
  if (number >= taskCount) return;
  const PairTask task = tasks[number];
  int cells = (task.high - task.low + 1) * width;
  bool fits = cells <= cellsPerWarp;
  unsigned *counts = (unsigned *)sharedMemory + threadIdx.x / 32 * cellsPerWarp;
  histogram += task.low * width;
  for (int cell = lane; fits && cell < cells; cell += 32) counts[cell] = 0;
  __syncwarp();

  for (const Leaf *b = leavesB + task.b; b < leavesB + task.b + task.leavesB; b++) {
    unsigned x = b->x[lane], y = b->y[lane], z = b->z[lane];
    for (const Leaf *a = leavesA + task.a; lane < b->points && a < leavesA + task.a + task.leavesA; a++)
      for (int i = 0; i < a->points; i++) {
        float dx = int(x - a->x[i]), dy = int(y - a->y[i]), dz = int(z - a->z[i]), squared = fmaf(dx, dx, dy * dy);
        if (!cylinder) squared = fmaf(dz, dz, squared);
        if (cylinder && z - a->z[i] + unsigned(mostDz) > 2 * unsigned(mostDz)) continue;
        int row = task.low;
        for (int end = task.high; row < end;) {
          int middle = (row + end) / 2;
          if (squaredEdges[middle] <= squared) row = middle + 1;
          else end = middle;
        }
        if (row == edges) continue;
        int mu = width > 1 ? int(fabsf(dz) / sqrtf(fmaxf(squared, 1)) * width) : 0;
        int cell = (row - task.low) * width + (mu < width ? mu : width - 1);
        if (fits) atomicAdd(counts + cell, 1u);
        else atomicAdd(histogram + cell, Count(1 + task.twice));
      }
  }
  __syncwarp();
  for (int cell = lane; fits && cell < cells; cell += 32)
    if (counts[cell]) atomicAdd(histogram + cell, Count(counts[cell]) << task.twice);
}
