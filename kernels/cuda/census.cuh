// Kernels that run networks over haloes. A block takes one tile through one network.
#pragma once
#include "network.cuh"

extern __shared__ __align__(32) char sharedMemory[];

// narrow copies each network's weights to half precision, with a thread for each.
extern "C" __global__ void narrow(const Layout *net, const float *weights, __half *halves) {
  int index = blockIdx.x * blockDim.x + threadIdx.x, i = net->layers - 1;
  if (index >= net->halves) return;
  while (index < net->layer[i].halves) i--;
  const Layer &l = net->layer[i];
  int node = (index - l.halves) / l.rowLength(), column = (index - l.halves) % l.rowLength();
  bool feature = column < l.firstHiddenColumn();
  int input = feature ? column % net->features : l.featureInputs + column - l.firstHiddenColumn();
  bool exists = node < l.nodes && (feature ? column < 3 * net->features : input < l.inputs());
  float weight = exists ? weights[blockIdx.y * net->floats + l.floats + packedIndex(node, input, l.inputs())] : 0;
  halves[blockIdx.y * net->halves + index] = halfOf(weight, feature && column >= 2 * net->features);
}

extern "C" __global__ void __launch_bounds__(tileSize)
    forward(const Layout *net, const float *weights, const __half *halves, const float *features, float *logs) {
  Galaxy galaxy = forwardTile(*net, weights, halves, features + size_t(blockIdx.x) * net->features * tileSize, sharedMemory);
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
  const double *samples;    // low and high
  long long grid, members;  // where they start in a network's tally
  int firstBlock, haloes;
  int sampleCount, wordsPerSample, firstHalo, unused;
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

// census adds galaxies to the tally of their network: a mark of failure, the grids, and for each
// sample a bit for each halo. Blocks that follow one another take the same tile through different
// networks, so that they find it in the cache and do not add to the same counts.
extern "C" __global__ void __launch_bounds__(tileSize)
    census(const Layout *net, const float *weights, const __half *halves, long long networks, const Stretch *stretches,
           long long stretchCount, Count *tallies, long long tallyLength) {
  int network = blockIdx.x % unsigned(networks), block = blockIdx.x / unsigned(networks), i = stretchCount - 1;
  while (block < stretches[i].firstBlock) i--;
  const Stretch &s = stretches[i];
  int tile = block - s.firstBlock, halo = tile * tileSize + threadIdx.x;
  Galaxy galaxy = forwardTile(*net, weights + network * net->floats, halves ? halves + network * net->halves : nullptr,
                              s.features + size_t(tile) * net->features * tileSize, sharedMemory);
  if (halo >= s.haloes) return;

  Count *tally = tallies + network * tallyLength;
  float logSSFR = galaxy.logSFR - galaxy.logMass;
  if (!(fabsf(logSSFR) <= 3.4e38f)) {
    atomicOr(tally, Count(1));
    return;
  }
  deposit(tally + s.grid, s, galaxy.logMass, logSSFR, s.weights ? s.weights[halo] : 1);
  for (int sample = 0; sample < s.sampleCount; sample++) {
    double observed = galaxy.logMass + s.massErrors[halo];
    int bit = s.firstHalo + halo;
    if (observed >= s.samples[2 * sample] && observed < s.samples[2 * sample + 1])
      atomicOr(tally + s.members + (long long)sample * s.wordsPerSample + bit / 64, Count(1) << bit % 64);
  }
}
