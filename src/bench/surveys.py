"""Times `galaxynet summarise` beside NumPy and SciPy on the same points, and compares their results.

    python src/bench/surveys.py bin/galaxynet FOLDER spectra|voids [GALAXIES] [THREADS]

The peer follows the usual Python recipe: triangular clouds by bincount, pocketfft in float32, and Qhull's
Delaunay triangulation of the box with a periodic rim. It is given the points in memory; GalaxyNet's
time is that of the whole command.
"""
import pathlib
import subprocess
import sys
import time

import numpy as np
from scipy import fft, spatial, special


def clustered(count, size):
    """Half the points lie anywhere, and half in clumps of 20 that are 8 Mpc/h wide."""
    random = np.random.default_rng(1)
    points = random.uniform(0, size, (count, 3))
    half = count // 2
    points[:half] = points[half + random.integers(0, half // 20, half)] + random.normal(0, 8, (half, 3))
    return random.permutation(points % size)


def multipoles(points, size, edges, threads):
    n = int(2 * edges[-1] * size / np.pi) + 1
    side = fft.next_fast_len(n, real=True)
    scaled = (points * (side / size)).T
    cell = scaled.astype(np.int32)
    d = (scaled - cell - 0.5).astype(np.float32)
    share = [(0.5 - d) ** 2 / 2, 0.75 - d * d, (0.5 + d) ** 2 / 2]
    index = [(cell + step) % side for step in (-1, 0, 1)]
    corners = list(np.ndindex(3, 3, 3))
    mesh = np.bincount(np.concatenate([(index[i][0] * side + index[j][1]) * side + index[k][2] for i, j, k in corners]),
                       np.concatenate([share[i][0] * share[j][1] * share[k][2] for i, j, k in corners]), side**3)
    start = time.perf_counter()
    modes = fft.rfftn(mesh.astype(np.float32).reshape(side, side, side), workers=threads)
    print(f"  the peer's FFT alone, {side}^3: {time.perf_counter() - start:.3f} s")
    reach = int(edges[-1] * size / (2 * np.pi))
    x, y, z = np.ix_(np.arange(-reach, reach + 1), np.arange(-reach, reach + 1), np.arange(reach + 1))
    length = np.sqrt(x * x + y * y + z * z)
    window = (np.sinc(x / side) * np.sinc(y / side) * np.sinc(z / side)) ** 3
    power = (np.abs(modes[x, y, z] / window / len(points)) ** 2 - 1 / len(points)) * size**3
    bins, weight, mu = np.digitize(length * 2 * np.pi / size, edges).ravel(), np.broadcast_to(1 + (z > 0), length.shape), z / np.maximum(length, 1)
    mean = lambda values: (np.bincount(bins, (weight * values).ravel()) / np.bincount(bins, weight.ravel()))[1:len(edges)]
    return np.concatenate([(2 * order + 1) * mean(power * special.eval_legendre(order, mu)) for order in (0, 2)])


def triangulate(points, size):
    """This is only the first step of finding voids."""
    rim = 4 * size / len(points) ** (1 / 3)
    for axis in np.eye(3):
        along = points @ axis
        points = np.concatenate([points, points[along < rim] + size * axis, points[along > size - rim] - size * axis])
    return spatial.Delaunay(points)


def timed(name, work):
    start = time.perf_counter()
    result = work()
    print(f"{name}: {time.perf_counter() - start:.3f} s", flush=True)
    return result


def main(program, folder, task, count="1000000", threads="2"):
    folder, count = pathlib.Path(folder), int(count)
    size = round((count / 3e-4) ** (1 / 3))
    points = clustered(count, size)
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "points.npy", points)
    command = [program, "summarise", f"GalaxyFile={folder}/points.npy", f"BoxSize={size}", f"OutputDir={folder}", f"Threads={threads}"]
    print(f"{count} galaxies in {size} Mpc/h, {threads} threads")
    if task == "voids":
        timed("galaxynet, whole void finder", lambda: subprocess.run(command + ["Summaries=voids"], check=True, stdout=subprocess.DEVNULL))
        print("  volume of the zones over the box's:", np.loadtxt(folder / "galaxynet/voids.csv", delimiter=",", skiprows=1)[:, 4].sum() / size**3)
        timed("SciPy, triangulation only", lambda: triangulate(points, size))
        return
    for last in (0.2, 0.4):
        timed(f"galaxynet, k < {last}", lambda: subprocess.run(command + ["Summaries=power", f"KBins=lin:0.02:{last}:18"], check=True, stdout=subprocess.DEVNULL))
        theirs = timed("NumPy and SciPy", lambda: multipoles(points, size, np.linspace(0.02, last, 19), int(threads)))
        ours = np.loadtxt(folder / "galaxynet/observed.csv", delimiter=",", skiprows=1)
        print(f"  greatest difference, over P0 with shot noise: {np.max(np.abs(ours - theirs) / np.tile(theirs[:18] + size**3 / count, 2)):.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
