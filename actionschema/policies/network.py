"""A ReLU network, evaluated with NumPy."""

from collections.abc import Mapping

import numpy as np

from actionschema.geometry import Array

Layers = tuple[tuple[Array, Array], ...]  # each a weight (inputs, outputs) and a bias
NORM_EPSILON = 1e-5


def forward(layers: Layers, signal: Array, normalized: bool = False) -> Array:
    for weight, bias in layers[:-1]:
        signal = signal @ weight + bias
        if normalized:
            signal -= signal.mean(axis=-1, keepdims=True)
            signal /= np.sqrt(np.square(signal).mean(axis=-1, keepdims=True) + NORM_EPSILON)
        signal = np.maximum(signal, 0)
    weight, bias = layers[-1]
    return signal @ weight + bias


def as_arrays(layers: Layers, prefix: str = "") -> dict[str, Array]:
    return {
        f"{prefix}{index}.{name}": array
        for index, layer in enumerate(layers)
        for name, array in zip(("weight", "bias"), layer, strict=True)
    }


def from_arrays(arrays: Mapping[str, Array], prefix: str = "") -> Layers:
    layers: list[tuple[Array, Array]] = []
    while f"{(name := f'{prefix}{len(layers)}')}.weight" in arrays:
        layers.append((arrays[f"{name}.weight"], arrays[f"{name}.bias"]))
    return tuple(layers)
