"""Fits the networks with which `destripe` and `deperiodic` decide, and writes their weights.

    cmake --build build --target fourcorner_evidence
    python3 training/fit.py build/bin/libfourcorner_evidence.so CORPUS destripe|deperiodic

It needs NumPy, OpenCV, tifffile and scikit-learn. CORPUS is a folder of labelled pictures, as
pictures.py reads it. The figures that it prints are of sources that the fit did not see.
"""

import ctypes
import sys
import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import stripes
import tones
from pictures import Image, Picture, drawn, read_folder
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

FILTERS = Path(__file__).parents[1] / "modules/filter"
FOLDS = 4
#: A clean picture that is harmed counts as so many faults that are missed.
CAUTION = 12


def neurons(model: type, evidence: Image, wanted: Image, weights: Image, members: int) -> Image:
    """Gives a row for each neuron: its weights, its bias and its shares in the outputs.

    Several small networks are averaged, since they go wrong in different places.
    """
    mean, spread = evidence.mean(axis=0), evidence.std(axis=0) + 1e-6
    rows = []
    constant = 0.0
    for seed in range(members):
        network: Any = model(
            hidden_layer_sizes=(32,),
            alpha=0.3 if model is MLPClassifier else 0.02,
            max_iter=200,
            n_iter_no_change=200,
            batch_size=512,
            learning_rate_init=3e-3,
            random_state=seed,
        )
        network.fit((evidence - mean) / spread, wanted, sample_weight=weights)
        first = network.coefs_[0].T / spread
        own = np.c_[first, network.intercepts_[0] - first @ mean, network.coefs_[1] / members]
        # The penalty on weights leaves some neurons with no say.
        rows.append(own[abs(network.coefs_[1]).max(axis=1) > 1e-3])
        constant += network.intercepts_[1] / members
    return np.vstack([*rows, np.r_[np.zeros(len(mean)), 1, constant]])


def outputs(rows: Image, evidence: Image) -> Image:
    inputs = evidence.shape[1]
    return np.asarray(
        (evidence @ rows[:, :inputs].T + rows[:, inputs]).clip(0) @ rows[:, inputs + 1 :]
    )


def write(rows: Image, inputs: int, name: str) -> None:
    lines = ["// training/fit.py writes this file."]
    for row in rows:
        words = [f"{value:.4e}F" for value in row.round(12)]
        weights, shares = ",".join(words[:inputs]), ",".join(words[inputs + 1 :])
        lines.append("{{" + weights + "}," + words[inputs] + ",{" + shares + "}},")
    (FILTERS / name / "weights.inc").write_text("\n".join(lines) + "\n")


def fold_of(picture: Picture) -> int:
    return zlib.crc32(picture.source.encode()) % FOLDS


def main(library: ctypes.CDLL, corpus: Path, name: str) -> None:
    module: Any = stripes if name == "destripe" else tones
    random = np.random.default_rng(0)
    real = read_folder(corpus)
    examples = [
        (fold_of(picture), *example)
        for picture in real + drawn(random, module.DRAWN)
        for example in module.examples(
            library, picture, random, module.TURNS if picture.name else 4
        )
    ]
    folds, evidence, is_fault, extra = (
        np.array(each, "f8") for each in zip(*examples, strict=True)
    )
    # Wide bands are few among the stripes, and the hardest to tell from a scene.
    weights = extra if module is tones else np.where(extra[:, 2] > np.log(stripes.WIDE), 5, 1)

    def fitted(kept: Image) -> Image:
        rows = neurons(MLPClassifier, evidence[kept], is_fault[kept], weights[kept], 4)
        rows[-1, -1] -= np.log(CAUTION)
        return rows

    others = [fitted(folds != fold) for fold in range(FOLDS)]
    for label in "clean", *module.LABELS:
        own = [picture for picture in real if picture.label == label]
        found = [
            picture.name
            for picture in own
            if (
                outputs(others[fold_of(picture)], module.evidence_of(library, picture.grey)) > 0
            ).any()
        ]
        print(
            f"{label}: something is found in {len(found)} of {len(own)}",
            *(found if label == "clean" else []),
        )

    rows = fitted(folds >= 0)
    inputs = evidence.shape[1]
    if module is stripes:
        known = np.isfinite(extra[:, 0])
        kinds = neurons(MLPRegressor, evidence[known], extra[known], weights[known], 2)
        rows = np.vstack([np.pad(rows, [(0, 0), (0, 3)]), np.insert(kinds, inputs + 1, 0, axis=1)])
    write(rows, inputs, name)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    main(ctypes.CDLL(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
