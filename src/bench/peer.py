"""The baseline: GalaxyNet's loss and training as a careful user would write them.

PyTorch evaluates the network in cache-sized chunks, bincount fills the histograms and Corrfunc
counts the pairs. It shares no code with GalaxyNet, so its loss is also an independent check.
Every key of the loss is at its default.
"""
import json
import math
import time
from collections import defaultdict

import h5py
import numpy as np
import torch
from Corrfunc.theory import wp as corrfunc_wp
from scipy.integrate import quad
from scipy.special import erfinv, ndtr

STATISTICS = ("smf", "fq", "ssfr", "csfrd", "wp")
NODES = 6.8 + 0.1 * np.arange(58)
STEP = 0.025  # dex, of the grid of true log mass and log sSFR
GRID_MASS, GRID_SSFR = 4 + STEP * np.arange(400), -12 + STEP * np.arange(240)


def scaled(values, quantity):
    low, high = quantity["min"], quantity["max"]
    values = np.clip(values, low, high)
    if quantity["log"]:
        values, low, high = np.log10(values), math.log10(low), math.log10(high)
    return 0.01 + 0.99 * (values - low) / (high - low)


class Snapshot:
    def __init__(self, path, model):
        with h5py.File(path) as file:
            rows, self.attrs = file["Galaxies"][:], dict(file["Galaxies"].attrs)
        self.a = float(self.attrs["Scale Factor"])
        self.z, self.box = round(1 / self.a - 1, 3), self.attrs["Box Size"]
        self.sigma = 0.08 + 0.06 * min(1 / self.a - 1, 4)

        def linear(name):
            values = np.full(len(rows), self.a) if name == "Scale" else rows[name].astype(float)
            return 10 ** values if name in ("Halo_mass", "Halo_mass_peak", "Stellar_mass") else values / (1e3 if name == "Halo_radius" else 1)

        def table(quantities):
            return torch.tensor(np.stack([scaled(linear(q["name"]), q) for q in quantities], 1), dtype=torch.float32)

        self.features, self.labels = table(model["features"]), table(model["targets"])
        self.log_mass, self.ids = rows["Stellar_mass"].copy(), rows["Halo_ID"].copy()
        shifted = rows["Z_pos"].astype(float) + rows["Z_vel"] / (self.a * self.hubble(self.a))
        self.positions = (np.stack([rows["X_pos"], rows["Y_pos"], shifted]) % self.box).astype(np.float32) % np.float32(self.box)

    def hubble(self, a):
        return 100 * self.attrs["Hubble Parameter"] * math.sqrt(self.attrs["Omega_0"] / a**3 + self.attrs["Omega_Lambda"])


class Network(torch.nn.Module):
    """With weights=False, only the model's shape is taken, with LeCun's initialisation."""

    def __init__(self, model, weights=True):
        super().__init__()
        self.wide, self.layers = model["wide"], torch.nn.ModuleList()
        for layer in model["layers"]:
            w, b = torch.tensor(layer["weights"]), torch.tensor(layer["bias"])
            dense = torch.nn.Linear(w.shape[1], w.shape[0])
            dense.weight.data = w if weights else torch.randn(w.shape) / math.sqrt(w.shape[1])
            dense.bias.data = b if weights else torch.zeros(b.shape)
            self.layers.append(dense)

    def forward(self, features):
        x = features
        for layer in self.layers[:-1]:
            x = torch.selu_(layer(x))
        return torch.selu_(self.layers[-1](torch.cat([features, x], 1) if self.wide else x))


def read_points(statistic, path, h):
    """Yields (z, log mass or rp, value, sigma, weight, the block's wp sample)."""
    for line in open(path):
        words = line.replace("#", "# ").split()
        if len(words) == 1 and words[0] != "END":
            z = float(words[0])
        elif words and words[0] == "#" and words[1].isdigit():
            *head, imf, own_h = map(float, words[2:{"smf": 6, "fq": 6, "wp": 7}.get(statistic, 4)])
            q = math.log10(h / own_h)
            shift = -imf - 2 * q
        elif len(words) > 1 and words[0] != "#":
            *row, weight = map(float, words)
            if statistic == "smf":
                local = (1 / (1 + head[0]) + 1 / (1 + head[1])) / 2 >= 1 / 1.1 - 1e-12
                yield sum(head) / 2, row[0] + shift, row[1] + 3 * q, math.hypot((row[2] - row[3]) / 2, 0.15 if local else 0.3), weight, None
            elif statistic == "fq":
                yield sum(head) / 2, row[0] + shift, row[1], math.hypot(row[2], 0.1), weight, None
            elif statistic == "ssfr":
                yield row[0], row[1] + shift, row[2], math.hypot((row[3] + row[4]) / 2, 0.15), weight, None
            elif statistic == "csfrd":
                yield row[0], 7, row[1] - imf + q, math.hypot((row[2] + row[3]) / 2, 0.1), weight, None
            else:
                yield z, *(x * own_h / h for x in row), weight, (head[0] + shift, head[1] + shift, head[2] * own_h / h)


def mix(key, ids):
    x = key + (np.asarray(ids).astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ x >> np.uint64(shift)) * np.uint64(factor)
    return x ^ x >> np.uint64(31)


def uniform(ids, *key):
    """GalaxyNet's draw for each ID, so that both programs see the same samples."""
    state = np.zeros(1, np.uint64)
    for part in key:
        state = mix(state, [part])
    return ((mix(state, ids) >> np.uint64(12)) + 0.5) / 2**52


class Loss:
    def __init__(self, snapshots, files, seed):
        self.snapshots, box = snapshots, snapshots[0].box
        self.volume = box**3
        self.edges = np.array([r for r in 0.01 * 10 ** (0.3 * np.arange(20)) if r <= min(50, box / 3)])
        self.cells = self.measurable(self.binned(files))
        self.kernels = [self.expectations(s) for s in snapshots]
        self.samples = {key[3] for key in self.cells if key[0] == "wp"}
        self.errors = {i: torch.tensor(snapshots[i].sigma * math.sqrt(2) * erfinv(2 * uniform(snapshots[i].ids, seed, 1) - 1), dtype=torch.float32)
                       for i in {key[1] for key in self.cells if key[0] == "wp"}}
        self.chunk, self.refinement = 8192, (2, 2, 1)

    def binned(self, files):
        zs = [s.z for s in self.snapshots]
        middles = [(a + b) / 2 for a, b in zip(zs, zs[1:])]
        bounds = [2 * zs[0] - middles[0], *middles, 2 * zs[-1] - middles[-1]] if middles else [-99, 99]
        groups, samples = defaultdict(list), []
        for statistic, path in files.items():
            for z, x, value, sigma, weight, sample in read_points(statistic, path, self.snapshots[0].attrs["Hubble Parameter"]):
                if sample:
                    sample = next((s for s in samples if abs(s[0] - sample[0]) <= 0.02 and abs(s[1] - sample[1]) <= 0.02 and abs(s[2] / sample[2] - 1) <= 0.01), sample)
                    samples.append(sample)
                    place = int(np.searchsorted(self.edges, x, "right")) - 1
                    inside = 0 <= place < len(self.edges) - 1 and sample[0] >= 9.6
                else:
                    place = math.floor(round((x - 6.8) / 0.4, 9))
                    inside = 0 <= place < 14
                for i, own in enumerate(zs):
                    low, high = max(bounds[i], own - 0.25 * (1 + own)), min(bounds[i + 1], own + 0.25 * (1 + own))
                    if inside and round(low, 9) <= round(z, 9) < round(high, 9):
                        groups[statistic, i, place, sample].append((x, value, weight / sigma**2))
        return {key: np.array(points).T for key, points in groups.items()}

    def measurable(self, groups):
        means = {key: np.average(values, weights=weights) for key, (_, values, weights) in groups.items()}
        expected = [{key[2]: 10**mean * 0.4 * self.volume for key, mean in means.items() if key[:2] == ("smf", i)} for i in range(len(self.snapshots))]
        cells = {}
        for key, (x, _, weights) in groups.items():
            statistic, i, place, sample = key
            snapshot, counts, variance = self.snapshots[i], expected[i], 1 / weights.sum()
            complete = max([7.2 + 0.4 * b for b in counts if sum(n for c, n in counts.items() if c >= b) > len(snapshot.ids)]
                           + [snapshot.attrs.get("Minimum Stellar Mass", -99) + 0.2])
            if {"csfrd": 9.3, "wp": sample and sample[0]}.get(statistic, 6.8 + 0.4 * place) < complete - 1e-9:
                continue
            if sample:
                counts = expected[min((j for j in range(len(expected)) if expected[j]), key=lambda j: abs(self.snapshots[j].z - snapshot.z))]
                galaxies = sum(n * max(0, min(sample[1], 7.2 + 0.4 * b) - max(sample[0], 6.8 + 0.4 * b)) / 0.4 for b, n in counts.items())
                depth = means[key] + 2 * sample[2]
                pairs = galaxies**2 / 2 * math.pi * (self.edges[place + 1] ** 2 - self.edges[place] ** 2) * depth / self.volume
                if pairs < 1 or sample[2] > snapshot.box / 2:
                    continue
                variance += (0.4 * means[key]) ** 2 + depth**2 / pairs
            elif statistic != "csfrd" and place in counts:
                if counts[place] < 1:
                    continue
                variance += 0.25 / counts[place] if statistic == "fq" else math.log10(1 + counts[place] ** -0.5) ** 2
            cells[key] = x, weights / weights.sum(), means[key], variance
        return cells

    @staticmethod
    def expectations(snapshot):
        """What a galaxy at each point of the grid adds to the window around each node."""
        sigma = snapshot.sigma
        threshold = math.log10(0.5 / (9.777922e11 * quad(lambda a: 1 / (a * snapshot.hubble(a)), 0, snapshot.a)[0]))
        offsets, weights = np.polynomial.legendre.leggauss(12)
        error = NODES[:, None, None] + 0.1 * offsets - GRID_MASS[None, :, None]
        density = 0.1 * weights * np.exp(-0.5 * (error / sigma) ** 2) / (sigma * math.sqrt(2 * math.pi))
        quenched = np.stack([np.einsum("mq,mqs->ms", d, ndtr((threshold + e[..., None] - GRID_SSFR) / sigma)) for d, e in zip(density, error)])
        boost = math.exp((math.log(10) * sigma) ** 2 / 2)
        return density.sum(2), torch.tensor(quenched.reshape(len(NODES), -1), dtype=torch.float32), boost * (density * 10**-error).sum(2), boost

    def galaxies(self, network, snapshot):
        logs = torch.cat([network(chunk) for chunk in snapshot.features.split(self.chunk)])
        mass = 6 + (logs[:, 0] - 0.01) * (7 / 0.99)
        return mass, (-6 + (logs[:, 1] - 0.01) * (10 / 0.99) - mass).clamp_(min=-12)

    def tabulate(self, mass, ssfr, kernels):
        columns, size = len(GRID_SSFR), len(GRID_MASS) * len(GRID_SSFR)
        grid = torch.zeros(size)
        for m, s in zip(mass.split(1 << 17), ssfr.split(1 << 17)):
            u, v = ((m - 4) / STEP).clamp_(0, len(GRID_MASS) - 1.001), ((s + 12) / STEP).clamp_(0, columns - 1.001)
            cell = u.int() * columns + v.int()
            u, v = u.frac_(), v.frac_()
            both = u * v
            for shift, share in ((0, 1 - u - v + both), (1, v - both), (columns, u - both), (columns + 1, both)):
                grid[shift:] += torch.bincount(cell, share, size - shift)
        in_window, quenched, ssfr_seen, boost = kernels
        counts = grid.view(-1, columns).double()
        n, rates = in_window @ counts.sum(1).numpy() + 0.01, (counts @ torch.tensor(10**GRID_SSFR)).numpy()
        return {"smf": np.log10(n / (0.2 * self.volume)), "fq": (quenched @ grid).numpy() / n, "ssfr": np.log10((ssfr_seen @ rates + 1e-14) / n),
                "csfrd": np.full(len(NODES), math.log10(boost * (10**GRID_MASS @ rates) / self.volume))}

    def clustering(self, snapshot, observed, sample):
        points = snapshot.positions[:, ((observed >= sample[0]) & (observed < sample[1])).numpy()]
        if points.shape[1] < 2:
            return np.zeros(len(self.edges))
        x, y, z = self.refinement
        return corrfunc_wp(snapshot.box, sample[2], torch.get_num_threads(), self.edges, *map(np.ascontiguousarray, points), isa="avx512f",
                           xbin_refine_factor=x, ybin_refine_factor=y, zbin_refine_factor=z)["wp"]

    @torch.inference_mode()
    def __call__(self, network):
        tables, wp = [], {}
        for i, snapshot in enumerate(self.snapshots):
            mass, ssfr = self.galaxies(network, snapshot)
            tables.append(self.tabulate(mass, ssfr, self.kernels[i]))
            if i in self.errors:
                wp = {sample: self.clustering(snapshot, mass + self.errors[i], sample) for sample in self.samples}
        loss = dict.fromkeys(STATISTICS, 0.0)
        for (statistic, i, place, sample), (x, shares, observed, variance) in self.cells.items():
            model = wp[sample][place] if sample else shares @ np.interp(x, NODES, tables[i][statistic])
            loss[statistic] += float((observed - model) ** 2 / variance)
        return loss


def train(snapshots, model, seed, recipe, target, most_seconds):
    """Returns the seconds and validation error at which training ended or met the target.

    The recipe "paper" is section 3.2's. "quick" is GalaxyNet's default: resampling by weight,
    standardised inputs, batches of 1,024 and a cosine schedule.
    """
    torch.manual_seed(seed)
    x, y = torch.cat([s.features for s in snapshots]), torch.cat([s.labels for s in snapshots])
    split = torch.tensor(np.concatenate([uniform(s.ids, seed, 4, int(1000 * s.z)) for s in snapshots]))
    bins = (torch.tensor(np.concatenate([s.log_mass for s in snapshots])).clamp(6, 13) * 10).long()
    start = time.perf_counter()
    weights = 1 / torch.bincount(bins).clamp(min=10)[bins]
    training, validation = split < 0.8, (split >= 0.8) & (split < 0.9)
    rows, batch, rate, epochs = training.nonzero()[:, 0], 10000, 1e-3, 10000
    if recipe == "quick":
        rows = rows.repeat_interleave((8000 * weights[rows] + torch.rand(len(rows))).long())
        low, high = x[rows].aminmax(dim=0)
        x, batch, rate, epochs = (x - (low + high) / 2) / ((high - low) / math.sqrt(12)), 1024, 5e-3, 100
    weights /= weights.mean()
    examples = torch.cat([x[rows], y[rows], (weights[rows] if recipe == "paper" else torch.ones(len(rows)))[:, None]], 1)
    x, y, weights = x[validation], y[validation], weights[validation]
    network = Network(model, weights=False)
    adam = torch.optim.Adam(network.parameters(), rate, eps=1e-7, fused=True)
    best, stale = math.inf, 0
    for epoch in range(epochs):
        batches = examples[torch.randperm(len(examples))].split(batch)
        for step, b in enumerate(batches):
            if recipe == "quick":
                done = (epoch + (step + 1) / len(batches)) / epochs
                adam.param_groups[0]["lr"] = rate * min(done / 0.02, (1 + math.cos(math.pi * done)) / 2)
            adam.zero_grad()
            ((network(b[:, :-3]) - b[:, -3:-1]).abs() * b[:, -1:]).mean().backward()
            adam.step()
        if recipe == "paper" or epoch % 10 == 9:
            with torch.inference_mode():
                error = float((torch.cat([network(chunk) for chunk in x.split(8192)]) - y).abs().mean(1) @ weights / weights.sum())
            best, stale = min(best, error), 0 if error < best else stale + 1
        if best <= target or stale >= 20 or time.perf_counter() - start > most_seconds:
            break
    return time.perf_counter() - start, best


def load(paths, model_path):
    with open(model_path) as file:
        model = json.load(file)
    return sorted((Snapshot(path, model) for path in paths), key=lambda s: s.z), model
