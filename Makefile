# `make demo` and `make test` need only Go. On a cluster, load MPI and HDF5 first.
MPICC  ?= mpicc
MPIRUN ?= mpirun
H5CC   ?= $(shell command -v h5cc || command -v h5pcc || true)
PYTHON ?= python3
PREFIX ?= /usr/local
TESTS  ?= ./...

# The compiler wrappers on the PATH say where MPI and HDF5 are, because those follow a cluster's
# modules. These are expanded only in recipes, after `libraries` has run.
mpi_flags  = $(filter -% /%.so /%.a,$(shell $(MPICC) -show))
hdf5_flags = $(filter -I% -L%,$(shell $(if $(H5CC),$(H5CC) -shlib -show,pkg-config --cflags --libs hdf5) 2>/dev/null || true))
run_paths  = $(foreach folder,$(filter -L%,$(mpi_flags) $(hdf5_flags)),-Wl,-rpath,$(folder:-L%=%))
with_flags = CGO_ENABLED=1 CGO_CFLAGS="-O2 $(filter -I%,$1) $(CGO_CFLAGS)" CGO_LDFLAGS="$(filter-out -I%,$1) $(CGO_LDFLAGS)"
site_flags = $(mpi_flags) $(hdf5_flags) -lhdf5 $(run_paths)
cgo        = $(call with_flags,$(site_flags))

# The program records its commit, even where Go is set not to.
stamp = -buildvcs=$(shell git rev-parse HEAD >/dev/null 2>&1 && echo true || echo false)

# Qhull serves only the void finder, so the program is built without it where it cannot be had.
has_qhull  = $(CC) $(CGO_CFLAGS) -E -include libqhull_r/qhull_ra.h -x c /dev/null >/dev/null 2>&1
tags       = sitelibs$(shell $(has_qhull) || echo ,noqhull)

# A CUDA 12 toolkit: a cluster's module, or else one that micromamba installs here. Building takes only
# its header and stub of the driver. The fatbin is the same to the byte only from one version of nvcc.
own_cuda   = $(CURDIR)/.tools/cuda
CUDA      ?= $(or $(CUDA_HOME),$(own_cuda))
# $(wildcard) would remember the folders as they were before the toolkit came.
existing   = $(shell ls -d $1 2>/dev/null)
cuda_files = $(firstword $(call existing,$(CUDA)/targets/*-linux) $(CUDA))
cuda_flags = -I$(cuda_files)/include $(addprefix -L,$(call existing,$(cuda_files)/lib/stubs $(cuda_files)/lib64/stubs))
cgo_cuda   = $(call with_flags,$(site_flags) $(cuda_flags))
emulator   = $(CURDIR)/.tools/emulator

# Open MPI otherwise refuses to run as root, or to start two ranks on one core.
export MPIRUN
export OMPI_ALLOW_RUN_AS_ROOT = 1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1
export OMPI_MCA_rmaps_base_oversubscribe = 1
export PRTE_MCA_rmaps_default_mapping_policy = :oversubscribe

.PHONY: install dist bench-gradient bench-commands build build-cuda gpu-check demo paper test test-cuda slurm-test bench bench-readers bench-pairs bench-forest lint kernels docs libraries toolkit

build: libraries
	@echo go build -o bin/galaxynet
	@$(cgo) go build $(stamp) -tags $(tags) -o bin/galaxynet ./src/cmd/galaxynet

build-cuda: build toolkit
	@echo go build -o bin/galaxynet-cuda
	@$(cgo_cuda) go build $(stamp) -tags $(tags),cuda -o bin/galaxynet-cuda ./src/cmd/galaxynet

gpu-check: toolkit
	@echo go build -o bin/gpu-check
	@$(call with_flags,$(cuda_flags)) go build -tags cuda -o bin/gpu-check ./src/cmd/gpu-check

# The CUDA program is taken along, and brought up to date, if it has been built.
programs = bin/galaxynet $(call existing,bin/galaxynet-cuda)
extras   = params jobs docs README.md LICENSE

install: $(if $(call existing,bin/galaxynet-cuda),build-cuda,build)
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share/galaxynet"
	install $(programs) "$(DESTDIR)$(PREFIX)/bin"
	cp -R $(extras) "$(DESTDIR)$(PREFIX)/share/galaxynet"
	ln -sfn ../../bin "$(DESTDIR)$(PREFIX)/share/galaxynet/bin" # where the job scripts look

dist: $(if $(call existing,bin/galaxynet-cuda),build-cuda,build)
	tar -czf bin/galaxynet-$(shell go env GOOS)-$(shell go env GOARCH).tar.gz --owner 0 --group 0 --transform 's,^,galaxynet/,' $(programs) $(extras)

demo: build
	bin/galaxynet mock params/demo.param
	bin/galaxynet fit output/demo/mock.param
	bin/galaxynet populate output/demo/mock.param
	bin/galaxynet relations output/demo/mock.param
	bin/galaxynet report output/demo/mock.param

# With PARAMETERS=FILE, this takes your own haloes and observations in place of the mocks.
paper: build
ifndef PARAMETERS
	bin/galaxynet mock params/paper-mock.param
	bin/galaxynet mock params/large-mock.param
	bin/galaxynet paper output/paper-mock/mock.param LargeBox=output/large-mock/mock.param
else
	bin/galaxynet paper "$(PARAMETERS)"
endif

# Only -v tells of skipped tests. Of its output, this keeps each package's last line, and the rest if the package failed.
summarise = awk '/GALAXYNET_DATA does not name/ { skipped++ } \
                 /^(ok |\? )/ { print; held = ""; fflush(); next } \
                 /^FAIL\t/ { print held $$0; held = ""; fflush(); next } \
                 !/^ *(=== [A-Z]+ |--- (PASS|SKIP):|PASS$$)|GALAXYNET_DATA does not name|s of processor time$$/ { held = held $$0 "\n" } \
                 END { print held skipped + 0 " tests were skipped for want of data" (skipped ? ": set GALAXYNET_DATA." : ".") }'

# The tests of commands wait for much of their time, so four run at once even on two cores.
# The long timeout is for a loaded machine; a command that hangs fails its own test far sooner.
test: SHELL = bash
test: libraries
	@set -o pipefail; $(cgo) go test -v -parallel 4 -timeout 30m -tags $(tags) $(TESTS) | $(summarise)

# The kernels' sources run on the host, behind an emulator of the driver.
test-cuda: build-cuda gpu-check
	mkdir -p $(emulator)
	$(CXX) -std=c++17 -O3 -march=native -ffp-contract=off -U_FORTIFY_SOURCE -Wall -Wno-unknown-pragmas -shared -fPIC -Ikernels/cuda/emulator \
	  -isystem $(cuda_files)/include -Wl,-soname,libcuda.so.1 -o $(emulator)/libcuda.so.1 kernels/cuda/emulator/libcuda.cpp
	LD_LIBRARY_PATH=$(emulator):$$LD_LIBRARY_PATH bin/gpu-check -haloes 0
	@LD_LIBRARY_PATH=$(emulator):$$LD_LIBRARY_PATH GALAXYNET_TEST_PROGRAM=$(CURDIR)/bin/galaxynet \
	  $(cgo_cuda) go test -count 1 -tags $(tags),cuda -run GPU ./src/cmd/galaxynet

slurm-test: build
	bash jobs/test/slurm.sh

bench: build
	$(PYTHON) src/bench/bench.py $(BENCH)

bench-gradient: build
	$(PYTHON) src/bench/gradient.py $(BENCH)

bench-commands: build
	$(PYTHON) src/bench/commands.py $(BENCH)

bench-readers: build
	$(PYTHON) src/bench/readers.py $(BENCH)

bench-pairs: build
	$(PYTHON) src/bench/pairs.py $(BENCH)

bench-forest: build
	$(PYTHON) src/bench/forest.py $(BENCH)

lint: libraries toolkit
	@$(cgo) go vet -tags $(tags) ./...
	@$(cgo_cuda) go vet -tags $(tags),cuda ./...
	@$(cgo) golangci-lint run --build-tags $(tags) ./...
	@$(cgo_cuda) golangci-lint run --build-tags $(tags),cuda ./src/machine/device ./src/cmd/...
	cd kernels/generate && go vet ./... && golangci-lint run ./...

kernels: toolkit
	cd kernels/generate && go run . -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg kernels
	cd kernels/cuda && $(CUDA)/bin/nvcc -ccbin $(CXX) -Wno-deprecated-gpu-targets -std=c++17 -fmad=false -ftz=true -fatbin -o kernels.fatbin kernels.cu \
	  -gencode 'arch=compute_70,code=[compute_70,sm_70]' -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
	PATH=$(CUDA)/bin:$$PATH cuobjdump -sass -arch sm_70 -fun censusNarrow,censusWide kernels/cuda/kernels.fatbin | grep -c HMMA

docs: libraries
	@$(cgo) go test -tags $(tags) ./src/formats/params -update

toolkit:
	@test -e $(cuda_files)/include/cuda.h || { test $(CUDA) = $(own_cuda) && command -v micromamba >/dev/null && \
	  echo "Installing CUDA 12 from conda-forge in $(own_cuda)" && micromamba create -y -q -p $(own_cuda) -c conda-forge \
	    cuda-version=12.9 cuda-nvcc-tools=12.9.86 cuda-nvcc-impl=12.9.86 cuda-cudart-dev cuda-driver-dev cuda-cuobjdump cuda-nvdisasm; } || \
	  { echo "There is no CUDA 12 toolkit in $(CUDA): load one ('module load cuda'), name it with CUDA=, or install micromamba." >&2; exit 1; }

missing = $(strip $(if $(shell command -v $(CC) || true),,gcc libc6-dev) \
          $(if $(shell command -v $(MPICC) >/dev/null && $(MPICC) -E -include mpi.h -x c /dev/null >/dev/null 2>&1 && echo found || true),,libopenmpi-dev openmpi-bin) \
          $(if $(shell $(CC) $(filter -I%,$(hdf5_flags)) $(CGO_CFLAGS) -E -include hdf5.h -x c /dev/null >/dev/null 2>&1 && echo found || true),,libhdf5-dev))
as_root = $(if $(filter 0,$(shell id -u)),,sudo)
install = { command -v apt-get >/dev/null && [ -z "$$MODULEPATH" ] && echo "Installing $1" && $(as_root) apt-get update -qq && \
            $(as_root) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $1 >/dev/null; }

libraries:
	@if [ -n "$(missing)" ]; then \
	  $(call install,$(missing) pkg-config) || \
	  { echo "GalaxyNet needs a C compiler, MPI ($(MPICC), $(MPIRUN)) and HDF5 (h5cc). What Debian calls $(missing) is missing."; \
	    echo "On a cluster, load them: for example 'module load gcc openmpi hdf5'."; \
	    echo "Fedora has them as openmpi-devel and hdf5-devel; Homebrew as open-mpi and hdf5."; exit 1; } >&2; \
	fi
	@$(has_qhull) || $(call install,libqhull-dev) || \
	  echo "Building without Qhull (Debian's libqhull-dev, or libqhull_r through CGO_CFLAGS and CGO_LDFLAGS), which only finding voids needs."
