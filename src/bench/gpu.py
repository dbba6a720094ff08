"""The baseline for a swarm step on a GPU: PyTorch in half precision under torch.compile.

It takes haloes through networks of the default shape and onto the same grids as bin/gpu-check
does, and reports the best of several ways to batch them. It leaves out the wp samples.
"""
import argparse
import statistics
import time

import torch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--haloes", type=int, default=5_000_000)
parser.add_argument("--particles", type=int, default=50)
options = parser.parse_args()

ROWS, COLUMNS = 440, 32
SIZES = [(8, 16), (16, 16), (16, 16), (16, 16), (16, 8), (8, 8), (16, 2)]


def galaxies(features, layers):
    x = features = features.expand(len(layers[0][0]), -1, -1)
    for weights, bias in layers[:-1]:
        x = torch.selu(x @ weights + bias)
    return torch.selu(torch.cat([features, x], 2) @ layers[-1][0] + layers[-1][1]).float()


def census(features, layers, grids):
    logs = galaxies(features, layers)
    ssfr = (logs[..., 1] - logs[..., 0] - 10).clamp(min=-12)
    u, v = ((logs[..., 0] + 6) / 0.025).clamp(0, ROWS - 1.01), ((ssfr + 11) / 0.06).clamp(0, COLUMNS - 1.01)
    row, column, u, v, rate = u.long() * (COLUMNS + 1), v.long(), u.frac(), v.frac(), 10 ** (ssfr + 12)
    for step, share in ((0, 1 - u), (COLUMNS + 1, u)):
        for place, amount in ((column, 1 - v), (column + 1, v), (COLUMNS, rate)):
            grids.scatter_add_(1, row + step + place, share * amount)


def seconds(work):
    times = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


torch.set_default_device("cuda")
features = (torch.rand(options.haloes, 8) - 0.5).half()
swarm = [[(torch.randn(options.particles, rows, nodes) / (inputs + 1) ** 0.5).half() for rows in (inputs, 1)] for inputs, nodes in SIZES]
print(torch.cuda.get_device_name(), "PyTorch", torch.__version__)
with torch.no_grad():
    for networks, haloes in ((1, options.haloes), (options.particles, options.haloes // 5), (options.particles, options.haloes // 125)):
        groups = [([[part[first:first + networks].clone() for part in layer] for layer in swarm], torch.zeros(networks, ROWS * (COLUMNS + 1)))
                  for first in range(0, options.particles, networks)]
        step, forward = torch.compile(census, dynamic=False), torch.compile(galaxies, dynamic=False)
        whole = seconds(lambda: [step(chunk, layers, grids) for layers, grids in groups for chunk in features.split(haloes)])
        alone = seconds(lambda: [forward(chunk, layers) is None for layers, _ in groups for chunk in features.split(haloes)])
        print(f"{networks} networks x {haloes} haloes at a time: swarm step {whole:.4f} s, of which the networks {alone:.4f} s", flush=True)
