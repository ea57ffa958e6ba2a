"""How often the comparison's intervals cover the truth, on methods with known success rates."""

import itertools

import numpy as np

from actionschema.studies.statistics import paired_difference, seed_interval, separated

RATES = (0.1, 0.3, 0.5, 0.7, 0.9)
SCENES, REPEATS = 100, 400
# Seeds, and how closely their true rates keep to the method's: a beta distribution's α + β.
DESIGNS = {"1 seed": (1, None), "5 alike": (5, None), "5 that vary": (5, 20), "5, widely": (5, 5)}


def outcomes(rng, rate, seeds, closeness):
    own = rng.beta(rate * closeness, (1 - rate) * closeness, (seeds, 1)) if closeness else rate
    return rng.random((seeds, SCENES)) < own


def measure(design, rng):
    rows = []
    for rate, _ in itertools.product(RATES, range(REPEATS)):
        first, twin, third, weaker = (outcomes(rng, r, *design) for r in [rate] * 3 + [0.8 * rate])
        low, high = seed_interval(first.sum(axis=1), SCENES)
        least, most = paired_difference(first, weaker).interval
        same = [
            paired_difference(*pair) for pair in itertools.combinations((first, twin, third), 2)
        ]
        covered = (low <= rate <= high, least <= 0.2 * rate <= most)
        rows.append((*covered, *separated(same[:1]), any(separated(same))))
    return np.mean(rows, axis=0)


if __name__ == "__main__":
    print("| Seeds | Rate covered | Difference covered | Twins separated | Any of triplets |")
    for name, design in DESIGNS.items():
        shares = measure(design, np.random.default_rng(0))
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")
