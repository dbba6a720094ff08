"""Runs a model in NumPy, for the checks of a fit."""
import json

import h5py
import numpy as np


def read_haloes(path, per_bin=3000):
    """At most per_bin haloes in each 0.1 dex of peak mass, and the snapshot's attributes."""
    with h5py.File(path) as file:
        rows, attrs = file["Galaxies"][:], dict(file["Galaxies"].attrs)
    bins = (10 * rows["Halo_mass_peak"]).astype(int)
    return rows[np.random.default_rng(1).random(len(rows)) * np.bincount(bins)[bins] < per_bin], attrs


def read_model(path):
    with open(path) as file:
        return json.load(file)


def log_galaxies(model, rows, attrs, layers=None):
    """Log stellar mass and log SFR, from the model's own layers or those of a member of its ensemble."""
    def limits(quantity):
        return (np.log10 if quantity["log"] else np.array)([quantity["min"], quantity["max"]])

    def scaled(quantity):
        name = quantity["name"]
        values = np.full(len(rows), attrs["Scale Factor"]) if name == "Scale" else rows[name].astype(float)
        values = np.clip(10**values if name.startswith("Halo_mass") else values / (1e3 if name == "Halo_radius" else 1), quantity["min"], quantity["max"])
        return np.interp(np.log10(values) if quantity["log"] else values, limits(quantity), [0.01, 1])

    x = features = np.stack([scaled(quantity) for quantity in model["features"]], 1)
    layers = layers or model["layers"]
    for layer in layers:
        z = (np.hstack([features, x]) if model["wide"] and layer is layers[-1] else x) @ np.transpose(layer["weights"]) + layer["bias"]
        x = 1.0507009873554805 * np.where(z > 0, z, 1.6732632423543772 * np.expm1(np.minimum(z, 0)))
    return [low + (y - 0.01) / 0.99 * (high - low) for y, (low, high) in zip(x.T, map(limits, model["targets"]))]
