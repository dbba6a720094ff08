// Test equipment: a stand-in for libcuda.so.1 that runs our kernels' sources on the host. It shows
// that the Go driver code, the arguments, the indexing and the rounding are right, and says nothing
// of a real card. These variables set it up:
//   EMULATED_GPUS    how many there are; 1 by default
//   EMULATED_MEMORY  the bytes of each; 1e9 by default
//   EMULATED_FAULT   -1 spoils results; n fails the nth launch, on GPU 0 only
#include <cuda.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "../kernels.cu"

constexpr size_t mostShared = 48 << 10;
Index threadIdx, blockIdx, blockDim, gridDim;
__align__(32) char sharedMemory[2 * mostShared];

void refuse(const char *why) {
  std::fprintf(stderr, "emulated GPU: %s\n", why);
  std::abort();
}

namespace {

double setting(const char *name, double preset) { return std::getenv(name) ? std::atof(std::getenv(name)) : preset; }

// Each lane of a warp has a stack of its own.
struct Lane {
  jmp_buf place;
  bool finished;
  char stack[64 << 10];
} stacks[32];
jmp_buf scheduler;
std::function<void()> kernel;

void runLane() {
  for (;;) {
    __syncwarp();
    kernel();
    stacks[threadIdx.x % 32].finished = true;
  }
}

void startLanes() {
  for (threadIdx.x = 0; threadIdx.x < 32; threadIdx.x++) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stacks[threadIdx.x].stack, 0, sizeof stacks[0].stack};
    makecontext(&context, runLane, 0);
    if (!_setjmp(scheduler)) setcontext(&context);
  }
}

void resume(Lane &lane) {
  if (!_setjmp(scheduler)) _longjmp(lane.place, 1);
}

void runWarp(unsigned first, bool backwards) {
  for (Lane &lane : stacks) lane.finished = false;
  for (int finished = 0; finished < 32;) {
    for (int i = 0; i < 32; i++) {
      threadIdx.x = first + (backwards ? 31 - i : i);
      resume(stacks[threadIdx.x % 32]);
      finished += stacks[threadIdx.x % 32].finished;
    }
    if (finished % 32) refuse("only some lanes of a warp reached a __syncwarp");
  }
}

using Binder = std::function<std::function<void()>(void **)>;

template <class... Argument, size_t... i>
Binder binder(void (*function)(Argument...), std::index_sequence<i...>) {
  static_assert(((sizeof(Argument) == 8) && ...));
  return [=](void **arguments) { return [=] { function(*(Argument *)arguments[i]...); }; };
}

template <class... Argument>
Binder binder(void (*function)(Argument...)) { return binder(function, std::index_sequence_for<Argument...>{}); }

std::map<std::string, Binder> kernels = {
    {"narrow", binder(narrow)}, {"forward", binder(forward)}, {"learn", binder(learn)}, {"countPairs", binder(countPairs)},
    {"censusSingle", binder(censusSingle)}, {"censusNarrow", binder(censusNarrow)}, {"censusWide", binder(censusWide)}};

std::map<CUdeviceptr, size_t> allocations;
size_t used;
int device, launches;
thread_local bool hasContext;

constexpr size_t page = 4096;
size_t roundUp(size_t n, size_t step) { return (n + step - 1) / step * step; }

CUresult reaches(CUdeviceptr address, size_t size) {
  if (!hasContext) return CUDA_ERROR_INVALID_CONTEXT;
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return CUDA_ERROR_INVALID_VALUE;
  --after;
  return address + size <= after->first + after->second ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

void __syncwarp() {
  if (!_setjmp(stacks[threadIdx.x % 32].place)) _longjmp(scheduler, 1);
}

CUresult cuInit(unsigned) { return setting("EMULATED_GPUS", 1) > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
CUresult cuDeviceGetCount(int *count) { return *count = setting("EMULATED_GPUS", 1), CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *handle, int number) { return *handle = number, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int length, CUdevice) { return std::snprintf(name, length, "emulator"), CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice number) { return device = number, *context = CUcontext(&device), CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return hasContext = context, CUDA_SUCCESS; }
CUresult cuMemGetInfo(size_t *free, size_t *total) { return *total = setting("EMULATED_MEMORY", 1e9), *free = *total - used, CUDA_SUCCESS; }

CUresult cuModuleLoadData(CUmodule *, const void *image) {
  startLanes();
  return std::memcmp(image, "\x50\xed\x55\xba", 4) ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule, const char *name) {
  if (!kernels.count(name)) return CUDA_ERROR_NOT_FOUND;
  return *function = CUfunction(&kernels[name]), CUDA_SUCCESS;
}

// New memory holds NaNs, and ends at a page that cannot be touched.
CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  if (!hasContext || size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (used + size > setting("EMULATED_MEMORY", 1e9)) return CUDA_ERROR_OUT_OF_MEMORY;
  size_t usable = roundUp(size, page);
  char *start = (char *)mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memset(start, 0xff, usable);
  mprotect(start + usable, page, PROT_NONE);
  *address = CUdeviceptr(start + usable - roundUp(size, 256));
  return allocations[*address] = size, used += size, CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  if (!hasContext || !allocations.count(address)) return CUDA_ERROR_INVALID_VALUE;
  munmap((void *)(address / page * page), roundUp(allocations[address], page) + page);
  return used -= allocations[address], allocations.erase(address), CUDA_SUCCESS;
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char byte, size_t size) {
  if (CUresult failure = reaches(address, size)) return failure;
  return std::memset((void *)address, byte, size), CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
  if (CUresult failure = reaches(to, size)) return failure;
  return std::memcpy((void *)to, from, size), CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
  if (CUresult failure = reaches(from, size)) return failure;
  std::memcpy(to, (void *)from, size);
  if (setting("EMULATED_FAULT", 0) < 0) ((char *)to)[2] ^= 1;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocksX, unsigned blocksY, unsigned blocksZ, unsigned threads, unsigned threadsY,
                        unsigned threadsZ, unsigned shared, CUstream, void **arguments, void **) {
  if (!hasContext) return CUDA_ERROR_INVALID_CONTEXT;
  if (blocksX - 1 >= 0x7fffffff || blocksY - 1 >= 0xffff || blocksZ * threadsY * threadsZ != 1 || threads % 32 || threads > 1024 || shared > mostShared)
    return CUDA_ERROR_INVALID_VALUE;
  if (++launches == setting("EMULATED_FAULT", 0) && device == 0) return CUDA_ERROR_ECC_UNCORRECTABLE;
  kernel = (*(Binder *)function)(arguments), blockDim = {threads, 1}, gridDim = {blocksX, blocksY};
  char *beyond = sharedMemory + shared;
  std::memset(beyond, 0x55, mostShared);
  for (blockIdx.y = 0; blockIdx.y < blocksY; blockIdx.y++)
    for (blockIdx.x = 0; blockIdx.x < blocksX; blockIdx.x++) {
      std::memset(sharedMemory, 0xff, shared);
      for (unsigned first = 0; first < threads; first += 32) runWarp(first, blockIdx.x % 2);
    }
  if (*beyond != 0x55 || std::memcmp(beyond, beyond + 1, mostShared - 1)) refuse("a kernel wrote beyond its shared memory");
  return CUDA_SUCCESS;
}
