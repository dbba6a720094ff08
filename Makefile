# `make demo` and `make test` need only Go. On a cluster, load MPI and HDF5 first.
MPICC  ?= mpicc
MPIRUN ?= mpirun
H5CC   ?= $(shell command -v h5cc || command -v h5pcc || true)
PYTHON ?= python3

# The compiler wrappers on the PATH say where MPI and HDF5 are, because those follow a cluster's
# modules. These are expanded only in recipes, after `libraries` has run.
mpi_flags  = $(filter -% /%.so /%.a,$(shell $(MPICC) -show))
hdf5_flags = $(filter -I% -L%,$(shell $(if $(H5CC),$(H5CC) -shlib -show,pkg-config --cflags --libs hdf5)))
run_paths  = $(foreach folder,$(filter -L%,$(mpi_flags) $(hdf5_flags)),-Wl,-rpath,$(folder:-L%=%))
cgo = CGO_ENABLED=1 CGO_CFLAGS="-O2 $(filter -I%,$(mpi_flags) $(hdf5_flags)) $(CGO_CFLAGS)" \
      CGO_LDFLAGS="$(filter-out -I%,$(mpi_flags) $(hdf5_flags)) -lhdf5 $(run_paths) $(CGO_LDFLAGS)"

# Open MPI otherwise refuses to run as root, or to start two ranks on one core.
export MPIRUN
export OMPI_ALLOW_RUN_AS_ROOT = 1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1
export OMPI_MCA_rmaps_base_oversubscribe = 1
export PRTE_MCA_rmaps_default_mapping_policy = :oversubscribe

.PHONY: build demo test bench bench-readers lint kernels docs libraries

build: libraries
	@echo go build -o bin/galaxynet
	@$(cgo) go build -tags sitelibs -o bin/galaxynet ./src/cmd/galaxynet

demo: build
	bin/galaxynet mock params/demo.param
	$(MPIRUN) -n 2 bin/galaxynet fit output/demo/mock.param
	bin/galaxynet populate output/demo/mock.param
	@echo "The figure of the fit is output/demo/fit.png"

test: libraries
	@$(cgo) go test -tags sitelibs ./...

bench: build
	$(PYTHON) src/bench/bench.py $(BENCH)

bench-readers: build
	$(PYTHON) src/bench/readers.py $(BENCH)

lint: libraries
	@$(cgo) go vet -tags sitelibs ./...
	@$(cgo) go vet -tags sitelibs,cuda ./...
	@$(cgo) golangci-lint run --build-tags sitelibs ./...
	cd kernels/generate && go vet ./... && golangci-lint run ./...

kernels:
	cd kernels/generate && go run . -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg kernels

docs: libraries
	@$(cgo) go test -tags sitelibs ./src/params -update

missing = $(strip $(if $(shell command -v $(CC) || true),,gcc libc6-dev) \
          $(if $(shell command -v $(MPICC) >/dev/null && $(MPICC) -E -include mpi.h -x c /dev/null >/dev/null 2>&1 && echo found || true),,libopenmpi-dev openmpi-bin) \
          $(if $(H5CC)$(shell pkg-config --exists hdf5 2>/dev/null && echo found || true),,libhdf5-dev))
as_root = $(if $(filter 0,$(shell id -u)),,sudo)

libraries:
	@if [ -n "$(missing)" ]; then \
	  { command -v apt-get >/dev/null && [ -z "$$MODULEPATH" ] && echo "Installing $(missing) pkg-config" && \
	    $(as_root) apt-get update -qq && \
	    $(as_root) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(missing) pkg-config >/dev/null; } || \
	  { echo "GalaxyNet needs a C compiler, MPI ($(MPICC), $(MPIRUN)) and HDF5 (h5cc). What Debian calls $(missing) is missing."; \
	    echo "On a cluster, load them: for example 'module load gcc openmpi hdf5'."; \
	    echo "Fedora has them as openmpi-devel and hdf5-devel; Homebrew as open-mpi and hdf5."; exit 1; } >&2; \
	fi
