"""Times the command pairs beside Corrfunc in float32, at its best grid. `make bench-pairs` runs it."""
import argparse
import json
import os
import subprocess
import time

import Corrfunc.io
import Corrfunc.theory
import numpy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--tests", required=True, help="Corrfunc's folder theory/tests, with data/gals_Mr19.ff")
parser.add_argument("--folder", default="output/bench")
parser.add_argument("--only", default="", help="run the cases with this in their name")
parser.add_argument("--huge", action="store_true", help="add 1e8 points")
options = parser.parse_args()
os.makedirs(options.folder, exist_ok=True)
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
random = numpy.random.default_rng(1)


def ours(points, box, statistic, edges, *keys):
    """Returns the table, and the median times of counting and of the whole command."""
    numpy.save(f"{options.folder}/points.npy", points)
    os.sync()
    runs = []
    while len(runs) < (1 if runs and runs[0][0] > 10 else 3):
        start = time.perf_counter()
        table = subprocess.run(["bin/galaxynet", "pairs", f"OutputDir={options.folder}", f"PointFile={options.folder}/points.npy", f"BoxSize={box}",
                                f"Statistic={statistic}", "Bins=" + ",".join(map(str, edges)), *keys], check=True, capture_output=True, text=True).stdout
        wall = time.perf_counter() - start
        with open(f"{options.folder}/galaxynet/pairs.json") as summary:
            runs.append((json.load(summary)["seconds"]["count"], wall))
    return numpy.loadtxt(table.splitlines(), ndmin=2), *numpy.median(runs, axis=0)


def theirs(points, box, statistic, edges):
    x, y, z = numpy.ascontiguousarray(points.T, dtype="f4")
    runs = []
    sparse = len(x) * (edges[-1] / box) ** 3 < 20  # then fine grids only cost memory
    for grid in ((1, 1, 1), (2, 2, 1))[:1 + (len(x) < 2e7)] if sparse else ((2, 2, 1), (3, 3, 2)):
        keys = dict(zip(("xbin_refine_factor", "ybin_refine_factor", "zbin_refine_factor"), grid), isa="avx512f", max_cells_per_dim=max(100, int((len(x) / 30) ** (1 / 3))))
        start = time.perf_counter()
        if statistic == "wp":
            table = Corrfunc.theory.wp(box, 40, 1, edges, x, y, z, **keys)
        elif statistic == "xi":
            table = Corrfunc.theory.xi(box, 1, edges, x, y, z, **keys)
        else:
            table = Corrfunc.theory.DDsmu(1, 1, edges, 1, 20, x, y, z, boxsize=box, **keys)
        runs.append(time.perf_counter() - start)
    return table["npairs"], min(runs)


def galaxies():
    return numpy.transpose(Corrfunc.io.read_fastfood_catalog(f"{options.tests}/data/gals_Mr19.ff", numpy.float64))


def uniform(n, box):
    return lambda: random.random((int(n), 3), "f4") * numpy.float32(box * (1 - 1e-6))


def clumped():
    return (numpy.repeat(uniform(300, 500)(), 3000, axis=0) + random.standard_normal((900000, 3), "f4") * random.random((900000, 1), "f4") * 3) % numpy.float32(499.999)


MR19 = numpy.unique(numpy.loadtxt(f"{options.tests}/bins"))
CASES = [
    ("gals_Mr19, wp", galaxies, 420, "wp", MR19), ("gals_Mr19, xi", galaxies, 420, "xi", MR19), ("gals_Mr19, smu", galaxies, 420, "smu", MR19),
    ("1e6 uniform, 30 bins to 150", uniform(1e6, 1000), 1000, "xi", numpy.linspace(1e-3, 150, 31)),
    ("1e4 uniform, to 20 in 100", uniform(1e4, 100), 100, "xi", numpy.geomspace(0.1, 20, 11)),
    ("1e5 uniform, 200 bins", uniform(1e5, 300), 300, "xi", numpy.linspace(1e-3, 60, 201)),
    ("1e6 uniform, sparse", uniform(1e6, 1000), 1000, "xi", numpy.geomspace(0.1, 2, 6)),
    ("1e7 uniform, sparse", uniform(1e7, 2000), 2000, "xi", numpy.geomspace(0.1, 10, 11)),
    ("9e5 in 300 clumps", clumped, 500, "xi", numpy.geomspace(0.01, 10, 16)),
] + [("1e8 uniform, sparse", uniform(1e8, 4000), 4000, "xi", numpy.geomspace(0.1, 10, 11))] * options.huge

print(f"{'one core':30}{'counting':>10}{'command':>10}{'Corrfunc':>10}")
for name, make, box, statistic, edges in CASES:
    if options.only in name:
        points = make()
        (table, counting, command), (pairs, peer) = ours(points, box, statistic, edges, "PiMax=40"), theirs(points, box, statistic, edges)
        assert numpy.allclose(table[:, 2], pairs, rtol=2e-3, atol=30), "the two programs disagree"
        line = f"{name:30}{counting:8.3f} s{command:8.3f} s{peer:8.3f} s{peer / counting:6.1f} x{peer / command:6.1f} x"
        if make is galaxies and statistic != "smu":
            stored = numpy.loadtxt(f"{options.tests}/Mr19_{statistic}")
            line += f"; its stored counts within {abs(table[:, 2] / stored[:, 4] - 1).max():.1e}"
        print(line, flush=True)
