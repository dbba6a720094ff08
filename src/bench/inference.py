"""Scores `galaxynet infer` on the sbibm tasks and on the CAMELS spectra, and times the sbi package.

    inference.py simulate FOLDER              tables of 10,000 and 100,000 simulations of each task
    inference.py infer FOLDER TASK N [KEYS]   samples for the five observations, from one training
    inference.py c2st FOLDER TASK N OBS...    their scores
    inference.py sbi FOLDER TASK N            seconds that sbi's NRE-B takes to train, and to sample once
    inference.py camels FOLDER [KEYS]         five-fold errors and ranks, beside ridge regression

GALAXYNET_DATA names the reference data, and GALAXYNET the program.
"""
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

DATA = Path(os.environ["GALAXYNET_DATA"]) / "inference"
PROGRAM = os.environ.get("GALAXYNET", "bin/galaxynet")
CAMELS_PRIORS = "uniform(0.1,0.5),uniform(0.6,1)" + 2 * ",loguniform(0.25,4)" + 2 * ",loguniform(0.5,2)"


def two_moons(t, rng):
    a, r = rng.uniform(-np.pi / 2, np.pi / 2, len(t)), rng.normal(0.1, 0.01, len(t))
    return np.c_[r * np.cos(a) + 0.25 - abs(t.sum(1)) / 2**0.5, r * np.sin(a) + (t[:, 1] - t[:, 0]) / 2**0.5]


def slcp(t, rng):
    s1, s2 = (t[:, 2:3] ** 4 + 1e-6) ** 0.5, (t[:, 3:4] ** 4 + 1e-6) ** 0.5
    rho = np.tanh(t[:, 4:5]) * (t[:, 2:3] * t[:, 3:4]) ** 2 / (s1 * s2)
    u, v = rng.normal(size=(2, len(t), 4))
    return np.stack([t[:, :1] + s1 * u, t[:, 1:2] + s2 * (rho * u + (1 - rho**2) ** 0.5 * v)], 2).reshape(-1, 8)


# A prior's kind and two numbers, the number of parameters, and the simulator.
TASKS = {
    "two_moons": ("uniform", -1, 1, 2, two_moons),
    "gaussian_linear": ("normal", 0, 0.1**0.5, 10, lambda t, rng: rng.normal(t, 0.1**0.5)),
    "gaussian_mixture": ("uniform", -10, 10, 2, lambda t, rng: rng.normal(t, rng.choice([1, 0.1], (len(t), 1)))),
    "slcp": ("uniform", -3, 3, 5, slcp),
}


def read(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)


def simulate(folder):
    for task, (kind, a, b, size, simulator) in TASKS.items():
        np.save(folder / f"{task}.observed.npy", np.vstack([read(DATA / f"sbibm/{task}/obs{i}/observation.csv") for i in range(1, 6)]))
        for n in 10_000, 100_000:
            rng = np.random.default_rng([int(os.environ.get("SEED", 1)), n])
            t = getattr(rng, kind)(a, b, (n, size))
            np.save(folder / f"{task}.{n}.parameters.npy", t)
            np.save(folder / f"{task}.{n}.summaries.npy", simulator(t, rng))


def run(folder, name, keys, **tables):
    given = {key.split("=")[0] for key in keys}
    tables = [f"{key}={value}" for key, value in tables.items() if key not in given]
    subprocess.run([PROGRAM, "infer", f"OutputDir={folder}", f"ModelName={name}", *tables, *keys], check=True)


def infer(folder, task, n, *keys):
    kind, a, b, size, _ = TASKS[task]
    run(folder, f"{task}.{n}", keys, Priors=",".join([f"{kind}({a},{b})"] * size), ObservedSummary=folder / f"{task}.observed.npy",
        ParameterTable=folder / f"{task}.{n}.parameters.npy", SummaryTable=folder / f"{task}.{n}.summaries.npy")


def samples(folder, observation):
    return read(folder / ("samples.csv" if observation == 1 else f"samples-observation{observation}.csv"))


def c2st(folder, task, n, *observations):
    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.neural_network import MLPClassifier

    for i in map(int, observations):
        reference = read(DATA / f"sbibm/{task}/obs{i}/reference_posterior_samples.csv.gz")
        both = (np.r_[reference, samples(folder / f"{task}.{n}", i)] - reference.mean(0)) / reference.std(0, ddof=1)
        classifier = MLPClassifier((10 * both.shape[1],) * 2, max_iter=10000, random_state=1)
        scores = cross_val_score(classifier, both.astype("f4"), np.arange(len(both)) >= len(reference), cv=KFold(5, shuffle=True, random_state=1))
        print(task, n, i, f"{scores.mean():.3f}", flush=True)


def sbi(folder, task, n):
    import torch
    from sbi.inference import NRE_B
    from sbi.utils import BoxUniform

    kind, a, b, size, _ = TASKS[task]
    ones = torch.ones(size)
    prior = BoxUniform(a * ones, b * ones) if kind == "uniform" else torch.distributions.MultivariateNormal(a * ones, b * b * ones.diag())
    t, x, observed = (torch.tensor(np.load(folder / f"{task}.{name}.npy"), dtype=torch.float32) for name in (f"{n}.parameters", f"{n}.summaries", "observed"))
    os.chdir(folder)  # it leaves logs
    torch.manual_seed(1)
    clocks = lambda: np.array([time.perf_counter(), time.process_time()])
    start = clocks()
    trainer = NRE_B(prior, show_progress_bars=False)
    trainer.append_simulations(t, x).train()
    trained = clocks()
    drawn = trainer.build_posterior().sample((10000,), x=observed[0], show_progress_bars=False)
    print(f"\n{task} {n}: wall and processor seconds to train {trained - start}, to sample {clocks() - trained}")
    os.makedirs(f"sbi/{task}.{n}", exist_ok=True)
    np.savetxt(f"sbi/{task}.{n}/samples.csv", drawn, delimiter=",", header="sbi")


def camels(folder, *keys):
    from scipy.stats import kstest
    from sklearn.linear_model import RidgeCV

    for suite in "IllustrisTNG", "SIMBA":
        power = np.load(DATA / f"camels_galaxy_pk/pk_{suite}_z0.0.npy")
        t = np.loadtxt(DATA / f"camels_galaxy_pk/params_{suite}.csv", delimiter=",", skiprows=1, usecols=range(1, 7))
        means, ridge, ranks = np.zeros((3, len(t), 2))
        for fold in range(5):
            out = np.arange(len(t)) % 5 == fold
            tables = {"ParameterTable": t[~out], "SummaryTable": power[~out], "ObservedSummary": power[out]}
            for key, table in tables.items():
                np.save(folder / f"{key}.npy", table)
            run(folder, "camels", ["PosteriorSamples=500", *keys], Priors=CAMELS_PRIORS, **{key: folder / f"{key}.npy" for key in tables})
            drawn = np.array([samples(folder / "camels", i + 1)[:, :2] for i in range(out.sum())])
            means[out], ranks[out] = drawn.mean(1), (drawn < t[out, None, :2]).mean(1)
            ridge[out] = RidgeCV(np.logspace(-3, 3, 25)).fit(np.log(power[~out]), t[~out, :2]).predict(np.log(power[out]))
        rms = lambda guess: np.sqrt(((guess - t[:, :2]) ** 2).mean(0)).round(4)
        print(suite, "rms", rms(means), "ridge", rms(ridge), "KS p of the ranks", [round(float(kstest(r, "uniform").pvalue), 3) for r in ranks.T],
              "within 68%", (abs(ranks - 0.5) < 0.34).mean(0), "95%", (abs(ranks - 0.5) < 0.475).mean(0))


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    {f.__name__: f for f in (simulate, infer, c2st, sbi, camels)}[sys.argv[1]](Path(sys.argv[2]).resolve(), *sys.argv[3:])
