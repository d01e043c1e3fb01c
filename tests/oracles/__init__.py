"""An independent answer for every column of every public table function. Nothing here calls sqlroc.

An oracle has the name and the own arguments of its function, after the `Rows` of one group. It returns a dictionary of
columns, each a list or one value for all rows, where NaN and None stand for NULL. Where the manual leaves a choice of
rows open, it returns a function from the result to such a dictionary. `@oracle` lists the arguments to try.
"""

from oracles import (
    alarms,
    areas,
    calibration,
    classes,
    confusion,
    curves,
    cutoffs,
    errors,
    estimates,
    monitoring,
    planning,
    uncertainty,
    validation,
)
from oracles.base import ORACLES, Between, Rows

__all__ = [
    "ORACLES", "Between", "Rows", "alarms", "areas", "calibration", "classes", "confusion", "curves", "cutoffs",
    "errors", "estimates", "monitoring", "planning", "uncertainty", "validation",
]  # fmt: skip
