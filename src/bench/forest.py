"""Holds the forests of `importance` to scikit-learn's, on the same rows and cores. `make bench-forest` runs it."""
import argparse
import json
import os
import subprocess
import time

import numpy as np
from sklearn.ensemble import RandomForestRegressor

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--folder", default="output/bench", help="for the mock and the results")
parser.add_argument("--haloes", help="glob of labelled catalogues; by default the paper-sized mock")
parser.add_argument("--rows", type=int, default=60000, help="haloes to draw")
parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
parser.add_argument("forests", nargs="*", default=["96,10,6,no", "96,4,4,yes", "96,8,8,no", "96,10,6,yes"],
                    help="each as trees,features per split,minimum split,bootstrap")
options = parser.parse_args()
FEATURES = ("Halo_mass Halo_mass_peak Halo_growth_rate Halo_growth_peak Scale Scale_peak_mass Scale_half_mass "
            "Concentration Halo_radius Halo_spin").split()


def galaxynet(command, *keys):
    start = time.perf_counter()
    subprocess.run(["bin/galaxynet", command, f"OutputDir={options.folder}", f"ModelName={command}", f"Threads={options.cores}", *keys],
                   check=True, stdout=subprocess.DEVNULL)
    with open(f"{options.folder}/{command}/{command}.json") as summary:
        return json.load(summary) | {"wall": time.perf_counter() - start}


if not options.haloes:
    galaxynet("mock")
    options.haloes = f"{options.folder}/mock/mock.z*.h5"

print(f"{'forest':14}{'rows':>9}{'ours':>9}{'command':>9}{'sklearn':>9}{'faster':>8}{'error':>9}{'theirs':>9}{'importances differ by':>23}{'by chance':>11}")
for forest in options.forests:
    trees, features, split, bootstrap = forest.split(",")
    ours = galaxynet("importance", f"HaloFiles={options.haloes}", f"ForestHaloes={options.rows}", "ForestGrid=skip", "ForestRemoval=no", "ForestRows=yes",
                     f"ForestTrees={trees}", f"ForestFeatures={features}", f"ForestMinSplit={split}", f"ForestBootstrap={bootstrap}")
    training, validation = (np.load(f"{options.folder}/importance/importance-{name}.npy").astype(np.float32) for name in ("training", "validation"))
    start = time.perf_counter()
    theirs = RandomForestRegressor(int(trees), max_features=ours["forest"]["features_per_split"], min_samples_split=int(split),
                                   bootstrap=bootstrap == "yes", n_jobs=options.cores, random_state=1).fit(training[:, :-2], training[:, -2:])
    error = np.sqrt(np.mean((theirs.predict(validation[:, :-2]) - validation[:, -2:]) ** 2))
    seconds = time.perf_counter() - start
    difference = np.abs([ours["importance"][name] for name in FEATURES if name in ours["importance"]] - theirs.feature_importances_).max()
    # Two forests of random trees differ by chance, whichever program grows them.
    chance = np.std([tree.feature_importances_ for tree in theirs.estimators_], axis=0).max() * np.sqrt(2 / int(trees))
    # Our time also covers the permutation importance, which scikit-learn is spared.
    print(f"{forest:14}{len(training):9}{ours['seconds']['forest']:8.2f}s{ours['wall']:8.2f}s{seconds:8.1f}s{seconds / ours['seconds']['forest']:8.1f}"
          f"{ours['validation_error']:9.5f}{error:9.5f}{difference:23.4f}{chance:11.4f}", flush=True)
    assert difference <= max(0.02, 3 * chance) and abs(ours["validation_error"] / error - 1) <= 0.03, "the two programs disagree"
