"""A seeded simulation of compare_groups: with repeat customers, and the power of its test of the AUC."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from harness import table
from intervals import covers, rejects
from populations import Study
from scipy.special import ndtri

import sqlroc

TRIALS, THRESHOLD = 1000, 0.8
AREA, WEAKER_AREA = 0.85, 0.75


@dataclass(frozen=True)
class Customers:
    n: int  # in each group
    in_both: float  # the share of them that the other group has too
    visits: int  # of a customer in a group, on average
    alike: float  # the share of the noise that is the customer's own
    keep_class: bool = True
    are_unequal: bool = False

    def samples(self, rng):
        """The model a is as good in both groups, and c is weaker outside the reference."""
        trial, side, place = np.indices((TRIALS, 2, self.n)).reshape(3, -1)
        customer = 2 * self.n * trial + place + self.n * side * (place >= self.in_both * self.n)
        noise, chance, size = rng.normal(size=(3, 2 * self.n * TRIALS))
        visits = np.ceil(self.visits * np.exp(self.are_unequal * (1.2 * size[customer] - 0.72))).astype(int)
        trial, side, customer = (np.repeat(each, visits) for each in (trial, side, customer))
        y = (chance[customer] if self.keep_class else rng.normal(size=len(trial))) < ndtri(0.3)
        noise = self.alike**0.5 * noise[customer] + (1 - self.alike) ** 0.5 * rng.normal(size=len(trial))
        areas = {"a": AREA, "c": np.where(side, WEAKER_AREA, AREA)}
        models = {name: noise + 2**0.5 * ndtri(area) * y for name, area in areas.items()}
        return pl.DataFrame({"trial": trial, "side": side, "customer": customer, "y": y} | models)


DESIGNS = [
    Customers(3, 0, 10, 0.5, keep_class=False),
    Customers(6, 0, 10, 0.5, keep_class=False),
    Customers(10, 1, 10, 0.9, keep_class=False),
    Customers(25, 0, 4, 0.9),
    Customers(25, 1, 4, 0.9),
    Customers(50, 0.5, 4, 0.5, are_unequal=True),
    Customers(50, 0, 4, 0.5, keep_class=False, are_unequal=True),
    Customers(80, 0, 3, 0.5),
    Customers(80, 1, 3, 0.5),
]


def percentages(shares):
    return {name: None if share is None else f"{share:.1%}" for name, share in shares.items()}


def with_customers(rng):
    """A NULL rejects nothing. Coverage is among the intervals that are defined, and the worst of the five figures."""
    for design in DESIGNS:
        frame, given = design.samples(rng), {"threshold": THRESHOLD, "group_by": "trial", "cluster": "customer"}
        equal, weaker = (sqlroc.compare_groups(frame, "y", model, "side", 0, **given) for model in "ac")
        by_metric, areas = equal.partition_by("metric"), weaker.filter(metric="auc")
        coverage = [covers(each, 0) for each in by_metric] + [covers(areas, WEAKER_AREA - AREA)]
        shares = {
            "answered": equal["p_value"].is_not_null().mean(),
            "rejects": max(rejects(each["p_value"].fill_null(1)) for each in by_metric),
            "covers": min((each for each in coverage if each is not None), default=None),
            "power": rejects(areas["p_value"].fill_null(1)),
        }
        yield vars(design) | percentages(shares) | {"width": (areas["ci_high"] - areas["ci_low"]).median()}


def of_areas(rng):
    for positives, area, other in (30, 0.95, 0.85), (30, 0.8, 0.65), (10, 0.98, 0.8):
        frame = pl.concat(
            Study("plain", "normal", each, positives, 5 * positives).samples(rng, TRIALS).with_columns(side=side)
            for side, each in enumerate((area, other))
        )
        for method in "adjusted", "delong":
            found = sqlroc.compare_groups(frame, "y", "a", "side", 0, method=method, group_by="trial")
            yield {
                "positives": positives, "AUCs": f"{area} and {other}", "method": method,
                **percentages({"power": rejects(found["p_value"]), "covers": covers(found, other - area)}),
                "width": (found["ci_high"] - found["ci_low"]).median(),
            }  # fmt: skip


def groups(n, repeats):
    table("Repeat customers, at the level 0.95", list(with_customers(np.random.default_rng(0))))
    table("Two AUCs that differ", list(of_areas(np.random.default_rng(0))))
