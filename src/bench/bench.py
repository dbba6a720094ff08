"""Times GalaxyNet beside the baseline in peer.py, on the paper-sized mock. `make bench` runs it."""
import argparse
import glob
import json
import os
import statistics
import subprocess
import time

import torch

import peer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--folder", default="output/bench", help="for the mock and the results; it takes 0.6 GB")
parser.add_argument("--observations", help="folder with smf.dat and so on; by default the mock's own")
parser.add_argument("--seeds", type=int, default=0, help="also compare thinned and exact searches, for this many seeds (minutes each)")
parser.add_argument("--paper-seconds", type=float, default=120, help="most time for the peer's training by the paper's recipe")
options = parser.parse_args()

HALOES = f"{options.folder}/mock/mock.z*.h5"
FILES = {s: f"{options.observations}/{s}.dat" if options.observations else f"{options.folder}/mock/mock.{s}.dat" for s in peer.STATISTICS}
MODEL = f"{options.folder}/train/supervised.json"
CORES = sorted(os.sched_getaffinity(0))[:2]


def use_cores(n):
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), CORES[:n])
    torch.set_num_threads(n)


def galaxynet(command, *keys, ranks=1, name=None):
    """Returns the command's summary, with its wall time and the memory of its largest process."""
    name = name or command
    inputs = [f"HaloFiles={HALOES}"] + [f"{s.upper()}fileName={path}" for s, path in FILES.items()]
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    memory = f"{options.folder}/memory"
    start = time.perf_counter()
    subprocess.run(["time", "-f", "%M", "-o", memory, *launcher, "bin/galaxynet", command, f"OutputDir={options.folder}", f"ModelName={name}",
                    *inputs, *keys], check=True, stdout=subprocess.DEVNULL)
    wall = time.perf_counter() - start
    with open(f"{options.folder}/{name}/{command}.json") as summary, open(memory) as kilobytes:
        return json.load(summary) | {"wall": wall, "bytes": 1024 * int(kilobytes.read())}


def median_run(command, *keys, ranks=1):
    return sorted((galaxynet(command, *keys, ranks=ranks) for _ in range(3)), key=lambda run: run["wall"])[1]


def exact_loss_seconds(*keys, ranks=1):
    run = median_run("fit", f"ModelFile={MODEL}", "Optimiser=swarm", "Thinning=0", "SwarmParticles=20", "SwarmSteps=1", "SwarmSpread=0.01", *keys, ranks=ranks)
    return run["seconds"]["swarm"] / (run["evaluations"] + 1)  # the best is evaluated once more


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def tuned_peer_seconds(loss, network):
    """Gives the peer its best chunk size and Corrfunc its best grid."""
    for setting, values in (("chunk", (1024, 2048, 4096, 8192, 16384, 65536)), ("refinement", ((2, 2, 1), (1, 1, 1), (3, 3, 1), (3, 3, 2)))):
        setattr(loss, setting, min(values, key=lambda value: (setattr(loss, setting, value), seconds(lambda: loss(network)))[1]))
    return statistics.median(seconds(lambda: loss(network)) for _ in range(5))


def row(name, ours, theirs):
    print(f"{name:58}{ours:9.3f} s{theirs:9.2f} s{theirs / ours:8.1f} x", flush=True)


def one_point(loss):
    return loss["total"] - loss["wp"]


os.makedirs(options.folder, exist_ok=True)
mock = galaxynet("mock")
galaxynet("train")
snapshots, model = peer.load(glob.glob(HALOES), MODEL)
loss, network = peer.Loss(snapshots, FILES, seed=1), peer.Network(model)
ours, theirs = galaxynet("loss", f"ModelFile={MODEL}"), loss(network)
print(f"{mock['haloes']} haloes, made in {mock['wall']:.1f} s; {ours['kernel']} kernels; {ours['cells']} cells, and {len(loss.cells)} in the peer")
for s in peer.STATISTICS:
    print(f"  loss of {s}: {ours['loss'][s]:.2f}, and {theirs[s]:.2f} in the peer")
    assert abs(ours["loss"][s] - theirs[s]) <= max(0.3, 0.005 * theirs[s]), "the two programs disagree"

print(f"\n{'':58}{'GalaxyNet':>11}{'peer':>11}")
times = {}
for cores in range(1, len(CORES) + 1):
    use_cores(cores)
    where = f"{cores} core" + "s" * (cores > 1)
    peer_loss = tuned_peer_seconds(loss, network)
    swarm, training = median_run("fit", f"ModelFile={MODEL}", "Optimiser=swarm", "SwarmStop=0", ranks=cores), median_run("train", ranks=cores)
    times[cores] = {"exact loss": exact_loss_seconds(ranks=cores), "swarm's search": swarm["seconds"]["swarm"],
                    "swarm's whole command": swarm["wall"], "training": training["seconds"]["train"]}
    row(f"exact loss, {where}", times[cores]["exact loss"], peer_loss)
    if cores == 1:
        row("  with AVX2", exact_loss_seconds("Kernel=avx2"), peer_loss)
    else:
        row("  as threads of one rank", exact_loss_seconds(), peer_loss)
    row(f"swarm of {swarm['evaluations']}, whole command, {where}", swarm["wall"], peer_loss * swarm["evaluations"])
    error = training["validation_error"]
    for recipe in ("quick", "paper")[:cores]:
        took, reached = peer.train(snapshots, model, 1, recipe, error, options.paper_seconds)
        row(f"training to {error:.2%} (peer's {recipe} recipe: {reached:.2%}), {where}", times[cores]["training"], took)

print()
for name in times.get(2, ()):
    print(f"two ranks against one, {name}: {times[1][name] / times[2][name]:.2f} x")
fit = median_run("fit", "Optimiser=swarm")
populate = median_run("populate", f"ModelFile={MODEL}")
for name, run in (("fit with training", fit), ("populate", populate)):
    print(f"{name}, one rank of {run['threads']} threads: {run['wall']:.2f} s, {run['bytes'] / mock['haloes']:.0f} bytes per halo")
print(f"one-point loss: {one_point(fit['start_loss']):.0f} before the swarm, {one_point(fit['loss']):.0f} after")

for seed in range(1, options.seeds + 1):
    galaxynet("train", f"Seed={seed}", name="seed")
    thinned, exact = (galaxynet("fit", "Optimiser=swarm", f"Seed={seed}", f"ModelFile={options.folder}/seed/supervised.json", *keys) for keys in ([], ["Thinning=0"]))
    print(f"seed {seed}: loss {thinned['start_loss']['total']:.0f} to {thinned['loss']['total']:.1f} with thinning and {exact['loss']['total']:.1f} without; "
          f"one-point ratio {one_point(thinned['loss']) / one_point(thinned['start_loss']):.2f}", flush=True)
