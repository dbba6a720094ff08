"""Judges the gradient fit on the paper-sized mock: against the swarm, on other haloes, and against the mock's truth."""
import argparse
import glob
import json
import os
import subprocess

import numpy as np

from galaxies import log_galaxies, read_haloes, read_model

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("checks", nargs="+", choices=["speed", "folds", "boxes", "plausible", "truth"])
parser.add_argument("--folder", default="output/gradient", help="for the mocks and the results; it takes 2 GB")
parser.add_argument("--observations", help="folder with the published smf.dat and so on, for all checks but truth")
parser.add_argument("--realisations", type=int, default=4, help="noisy copies of the mock's observations, for truth")
options = parser.parse_args()

STATISTICS = ("smf", "fq", "ssfr", "csfrd", "wp")
# The mock's truth, the paper's Table 5, by redshift: log M1, e, beta and gamma.
TABLE_5 = np.array([[0, 11.94, .116, 1.26, .52], [.1, 11.97, .116, 1.25, .52], [.2, 11.99, .115, 1.23, .53], [.5, 12.05, .111, 1.21, .53],
                    [1, 12.15, .109, 1.14, .56], [2, 12.31, .097, 1.01, .58], [3, 12.51, .096, .84, .61], [4, 12.55, .095, .75, .62],
                    [6, 12.61, .062, .63, .64]])


def galaxynet(command, name, *keys):
    subprocess.run(["bin/galaxynet", command, f"OutputDir={options.folder}", f"ModelName={name}", *keys], check=True, stdout=subprocess.DEVNULL)
    with open(f"{options.folder}/{name}/{command}.json") as summary:
        return json.load(summary)


def mock(name, *keys):
    if not os.path.exists(f"{options.folder}/{name}/mock.json"):
        galaxynet("mock", name, *keys)
    return f"{options.folder}/{name}/mock.z*.h5"


def observed(pattern):
    return [f"{s.upper()}fileName={pattern.format(s)}" for s in STATISTICS]


def fit(name, *keys, files=None):
    return galaxynet("fit", name, f"HaloFiles={HALOES}", f"ModelFile={START}", *(files or PUBLISHED), *keys)


def parts(loss):
    return f"{loss['total']:.0f} (one-point {loss['total'] - loss['wp']:.0f}, wp {loss['wp']:.1f})"


def mass_bins(rows, least=10):
    """Masks of 0.2 dex in peak mass."""
    bins = (5 * rows["Halo_mass_peak"]).astype(int)
    return [bins == b for b in np.flatnonzero(np.bincount(bins) >= least)]


def baryon_share(attrs):
    return attrs["Omega_Baryon"] / attrs["Omega_0"]


def speed():
    whole = galaxynet("fit", "whole", f"HaloFiles={HALOES}", *PUBLISHED)
    print(f"files to model on {whole['threads']} threads: {whole['seconds']['total']:.1f} s, from {parts(whole['start_loss'])} to {parts(whole['loss'])}")
    for seed in (1, 2, 3):
        swarm = fit("swarm", "Optimiser=swarm", f"Seed={seed}")
        short = next(run for steps in range(1, 9) if (run := fit("short", f"GradientSteps={steps}", f"Seed={seed}"))["loss"]["total"] <= swarm["loss"]["total"])
        slow, fast = swarm["seconds"]["swarm"], short["seconds"]["gradient"]
        print(f"seed {seed}: the swarm reaches {parts(swarm['loss'])} in {slow:.2f} s ({swarm['seconds']['total']:.2f} in all); gradients reach "
              f"{short['loss']['total']:.0f} in {short['evaluations']} evaluations and {fast:.2f} s ({short['seconds']['total']:.2f}): {slow / fast:.0f} x")


def folds():
    for trial in fit("folds", "Restraint=0.1,0.3,1,3,10")["cross_validation"]:
        print(f"Restraint {trial['restraint']}: held-out loss {parts(trial['held_out_loss'])}")
    print("swarm: held-out loss", parts(fit("swarm", "Optimiser=swarm", "CrossValidation=5")["held_out_loss"]))


def boxes():
    def cells(haloes):
        loss = galaxynet("loss", "other", f"HaloFiles={haloes}", f"ModelFile={options.folder}/fit/model.json", *PUBLISHED)["loss"]
        table = np.genfromtxt(f"{options.folder}/other/loss.csv", delimiter=",", names=True)
        return loss, table["model"] / table["sigma"]

    print("the box that was fitted:", parts(fit("fit")["loss"]))
    (second, a), (third, b) = (cells(mock(f"seed{seed}", f"Seed={seed}")) for seed in (2, 3))
    # Each box's noise adds half of their squared difference, on average.
    print(f"two other boxes: {parts(second)} and {parts(third)}; a box's noise costs {np.sum((a - b) ** 2) / 2:.1f}")


def plausible():
    fit("fit")
    model = read_model(f"{options.folder}/fit/model.json")
    for name, haloes in (("fitted", HALOES), ("in between", mock("between", "OutputRedshifts=0.05,0.35,0.75,1.5,2.5,3.5,5,7", "Seed=4"))):
        rises, shares, scatters, shifts = [], [], [], []
        for rows, attrs in map(read_haloes, glob.glob(haloes)):
            mass, peak = log_galaxies(model, rows, attrs)[0], rows["Halo_mass_peak"]
            rises.extend(np.diff([np.median(mass[b]) for b in mass_bins(rows)]))
            shares.extend(10 ** np.median((mass - peak)[b]) / baryon_share(attrs) for b in mass_bins(rows))
            shifts.extend(mass - log_galaxies(read_model(START), rows, attrs)[0])
            for b in mass_bins(rows):
                if (b := b & (rows["Type"] == 0) & (peak > 11.5)).sum() >= 10:
                    scatters.append(np.std(mass[b] - np.polyval(np.polyfit(peak[b], mass[b], 1), peak[b])))
        print(f"redshifts {name}: the median rises by {min(rises):.3f} dex or more per bin, and holds {max(shares):.2f} of the baryons at most; "
              f"scatter up to {max(scatters):.2f} dex; shift {np.std(shifts + [-s for s in shifts]):.2f} dex rms, {np.abs(shifts).max():.2f} at most")


def noisy_copy(seed):
    """The mock's observations, each moved by the error that the loss gives it. wp's cells hold one point each."""
    random = np.random.default_rng(seed)
    for statistic, column, overall in (("smf", 1, 0.3), ("fq", 1, 0.1), ("ssfr", 2, 0.15), ("csfrd", 1, 0.1), ("wp", 1, 0)):
        with open(f"{options.folder}/mock/mock.{statistic}.dat") as clean, open(f"{options.folder}/noisy.{statistic}.dat", "w") as noisy:
            for words in map(str.split, clean):
                if words[0] == "#" and words[1].isdigit():
                    sigma = np.hypot(0.05, 0.15 if statistic == "smf" and float(words[2]) <= 0.1 else overall)
                elif words[0] != "#" and len(words) > 1:
                    error = random.normal() * (float(words[2]) if statistic == "wp" else sigma)
                    for i in (1, 2, 3) if statistic == "smf" else (column,):
                        words[i] = str(float(words[i]) + error)
                print(*words, file=noisy)
    return observed(options.folder + "/noisy.{}.dat")


def errors_and_spreads(path):
    """Of the median relation, in the bins whose true galaxies lie among the mock's observed masses."""
    model, found = read_model(path), []
    cells = np.genfromtxt(f"{options.folder}/truth/fit.csv", delimiter=",", names=True, dtype=None, encoding=None)
    for rows, attrs in (read_haloes(path, 300) for path in glob.glob(HALOES)):
        z, peak = 1 / attrs["Scale Factor"] - 1, rows["Halo_mass_peak"]
        seen = cells["log_mass"][(cells["statistic"] == "smf") & np.isclose(cells["z"], z, atol=1e-3)]
        log_m1, e, beta, gamma = (np.interp(z, TABLE_5[:, 0], column) for column in TABLE_5.T[1:])
        truth = peak + np.log10(baryon_share(attrs) * 2 * e / (10 ** (-beta * (peak - log_m1)) + 10 ** (gamma * (peak - log_m1))))
        misses = np.array([log_galaxies(model, rows, attrs, layers)[0] - truth for layers in [model["layers"], *model.get("ensemble", [])]])
        for b in mass_bins(rows, 30):
            if len(seen) and seen.min() <= np.median(truth[b]) <= seen.max():
                best, *members = np.median(misses[:, b], axis=1)
                found.append((best, np.std(members, ddof=1) if members else np.nan, z < 5 and peak[b].min() >= 11))
    return np.transpose(found)


def truth():
    def describe(name, path):
        errors, spreads, inner = errors_and_spreads(path)
        band = f"; the band is {np.median(spreads):.3f} dex, and holds {np.mean(abs(errors) <= spreads):.0%}" if np.isfinite(spreads).all() else ""
        print(f"{name}: {np.sqrt(np.mean(errors**2)):.3f} dex rms, {abs(errors).max():.3f} at worst, {np.mean(abs(errors) < 0.1):.0%} of {len(errors)} bins within 0.1 "
              f"({np.mean(abs(errors[inner > 0]) < 0.1):.0%} of those above 1e11 Msun at z < 5){band}", flush=True)

    fit("truth", files=observed(options.folder + "/mock/mock.{}.dat"))
    describe("the starting model", START)
    describe("fitted to the mock's observations", f"{options.folder}/truth/model.json")
    for seed in range(1, options.realisations + 1):
        fit("truth", "Ensemble=10", f"Seed={seed}", files=noisy_copy(seed))
        describe(f"with noise {seed}", f"{options.folder}/truth/model.json")


HALOES, START, PUBLISHED = mock("mock"), f"{options.folder}/start/supervised.json", observed(f"{options.observations}/{{}}.dat")
if not os.path.exists(START):
    galaxynet("train", "start", f"HaloFiles={HALOES}")
for check in options.checks:
    globals()[check]()
