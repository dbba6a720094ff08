// Kernels that run networks over haloes. A block takes one tile.
#pragma once
#include "tensor.cuh"

// forward takes float32 weights, or halves if half.
extern "C" __global__ void __launch_bounds__(tileSize) forward(const Layout *net, const void *weights, long long half, const float *features, float *logs) {
  features += size_t(blockIdx.x) * net->features * tileSize;
  Galaxy galaxy = half ? Tensor<widestLayer / square>(*net, features).galaxy(weights, 0) : Single{*net, features}.galaxy(weights, 0);
  logs += size_t(blockIdx.x) * outputs * tileSize + threadIdx.x;
  logs[0] = galaxy.logMass, logs[tileSize] = galaxy.logSFR;
}

// As in kernels/grid.go.
constexpr int gridColumns = 32, gridStride = gridColumns + 1, wholeStep = 1 << 12, ssfrUnitBits = 7;
constexpr float leastLogSSFR = -12;

struct Axis {
  float low, high, scale;

  __device__ float clamp(float value) const { return fminf(fmaxf(value, low), high); }
  __device__ int position(float value) const { return __float2int_rn((clamp(value) - low) * scale); }
};

// Stretch is a run of tiles of one population; device.stretch is its twin.
struct Stretch {
  const float *features;
  const int *weights;       // or null
  const float *massErrors;  // or null
  const float *peakMasses;  // or null
  const double *samples;    // low and high
  long long grid, members;  // where they start in a network's tally
  int firstBlock, haloes;
  int sampleCount, wordsPerSample, firstHalo;
  float logCeilingRate;
  Axis mass, ssfr;
};

// deposit is locateGo and Grid.Add, for one galaxy.
__device__ inline void deposit(Count *grid, const Stretch &s, float logMass, float logSSFR, int weight) {
  logSSFR = fmaxf(logSSFR, leastLogSSFR);
  int x = s.mass.position(logMass), y = s.ssfr.position(logSSFR), u = x % wholeStep, v = y % wholeStep;
  float power = (logSSFR + (logMass - s.mass.clamp(logMass)) - leastLogSSFR) * 3.321928094887362f;
  float rate = exp2f(fminf(power + ssfrUnitBits, 30.99f));
  int upper = __float2int_rn(rate * u / wholeStep);
  auto add = [&](int place, int share) {
    if (share) atomicAdd(grid + x / wholeStep * gridStride + place, Count((long long)weight * share));
  };
  add(y / wholeStep, (wholeStep - u) * (wholeStep - v));
  add(y / wholeStep + 1, (wholeStep - u) * v);
  add(gridStride + y / wholeStep, u * (wholeStep - v));
  add(gridStride + y / wholeStep + 1, u * v);
  add(gridColumns, __float2int_rn(rate) - upper);
  add(gridStride + gridColumns, upper);
}

// count adds a galaxy to the tally of its network: a mark of failure, the grids, and for each sample a bit for each halo.
__device__ inline void count(Count *tally, const Stretch &s, int halo, Galaxy galaxy) {
  float logSSFR = galaxy.logSFR - galaxy.logMass;
  if (!(fabsf(logSSFR) <= 3.4e38f)) {
    atomicOr(tally, Count(1));
    return;
  }
  if (s.peakMasses) logSSFR = fminf(galaxy.logSFR, s.peakMasses[halo] + s.logCeilingRate) - galaxy.logMass;
  deposit(tally + s.grid, s, galaxy.logMass, logSSFR, s.weights ? s.weights[halo] : 1);
  for (int sample = 0; sample < s.sampleCount; sample++) {
    double observed = galaxy.logMass + s.massErrors[halo];
    int bit = s.firstHalo + halo;
    if (observed >= s.samples[2 * sample] && observed < s.samples[2 * sample + 1])
      atomicOr(tally + s.members + (long long)sample * s.wordsPerSample + bit / 64, Count(1) << bit % 64);
  }
}

// census takes a tile through every gridDim.y-th network. Neighbouring blocks start at different ones,
// so that they do not add to the same counts at once.
template <class Pass>
__device__ void census(const Layout *net, const void *weights, int networks, const Stretch *stretches, int stretchCount, Count *tallies, long long tallyLength) {
  while (int(blockIdx.x) < stretches[stretchCount - 1].firstBlock) stretchCount--;
  const Stretch s = stretches[stretchCount - 1];
  int tile = blockIdx.x - s.firstBlock, halo = tile * tileSize + threadIdx.x, first = blockIdx.x % networks;
  Pass pass{*net, s.features + size_t(tile) * net->features * tileSize};
  for (int i = blockIdx.y; i < networks; i += gridDim.y) {
    int network = first + i < networks ? first + i : first + i - networks;
    Galaxy galaxy = pass.galaxy(weights, network);
    if (halo < s.haloes) count(tallies + network * tallyLength, s, halo, galaxy);
  }
}

// Each form is a kernel of its own, and so takes no more registers than it needs.
#define CENSUS(name, Pass)                                                                                                             \
  extern "C" __global__ void __launch_bounds__(tileSize) name(const Layout *net, const void *weights, long long networks,              \
                                                              const Stretch *stretches, long long count, Count *tallies, long long length) { \
    census<Pass>(net, weights, networks, stretches, count, tallies, length);                                                           \
  }
CENSUS(censusSingle, Single)
CENSUS(censusNarrow, Tensor<1>)
CENSUS(censusWide, Tensor<widestLayer / square>)
