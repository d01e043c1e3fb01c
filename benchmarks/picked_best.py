"""A seeded simulation: how often `sqlroc evaluate` finds a rival worse than the model that it picked as the best."""

from math import comb
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from harness import table
from populations import scores

from sqlroc.cli.evaluation import evaluate
from sqlroc.cli.request import Request

TRIALS = 1000
AREA, WEAKER_AREA = 0.85, 0.77
DESIGNS = [(2, 100), (5, 30), (5, 100)]  # models, and positives beside twice as many negatives


def differences(areas, positives, rng):
    """Each trial's tests against its best model. Half of the models' noise is shared."""
    row = np.arange(TRIALS * 3 * positives)
    y, shared = row % 3 == 0, rng.normal(size=len(row))
    models = {
        f"m{index}": scores("normal", area, (shared + rng.normal(size=len(row))) / 2**0.5, y)
        for index, area in enumerate(areas)
    }
    with TemporaryDirectory() as folder:
        pl.DataFrame({"y": y, "trial": row // (3 * positives), **models}).write_parquet(
            path := Path(folder, "t.parquet")
        )
        with evaluate(Request(path, "y", list(models), group_by=["trial"]), on_step=lambda _: None) as found:
            return found.results["compare_auc"]


def cells(rng):
    for n_models, positives in DESIGNS:
        equal = differences([AREA] * n_models, positives, rng)
        weaker = differences([WEAKER_AREA] + [AREA] * (n_models - 1), positives, rng).filter(model="m0")
        cell = {"models": n_models, "positives": positives}
        for figure, tests in ("an equal model is found worse", equal), ("the weaker one is", weaker):
            for ending, limit in ("", 0.05), (", uncorrected", 0.05 * comb(n_models, 2)):
                cell[figure + ending] = f"{tests.filter(pl.col('p_value') < limit)['trial'].n_unique() / TRIALS:.1%}"
        yield cell


def picked_best(n, repeats):
    table(
        f"Rivals of the best model, at an AUC of {AREA} or, if weaker, {WEAKER_AREA}", cells(np.random.default_rng(0))
    )
