"""Times sqlroc beside its peers, checks that the answers agree, and prints Markdown tables."""

import argparse
import os
import platform
from importlib.metadata import version

import alarms
import audits
import chosen_cutoffs
import estimates
import groups
import hard_comparisons
import in_sql
import intervals
import memory
import missing_labels
import peers
import picked_best
import planning
import power
import warehouses

SECTIONS = {
    section.__name__: section
    for section in (
        *(peers.everyday, peers.python, peers.many_scores, peers.expressions, peers.bootstrap),
        *(in_sql.interfaces, in_sql.functions, in_sql.heavy, in_sql.others),
        *(in_sql.aggregates, in_sql.views, in_sql.command, memory.memory, intervals.coverage),
        *(audits.audits, missing_labels.guarantees, estimates.estimates, planning.plans),
        *(alarms.alarms, hard_comparisons.hard_comparisons, groups.groups, power.power),
        *(picked_best.picked_best, chosen_cutoffs.chosen_cutoffs),
        *(warehouses.spark, warehouses.postgres, warehouses.trino),
    )
}
PACKAGES = ["duckdb", "polars", "numpy", "scikit-learn", "polars-ds", "rapidstats", "scors"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"{options.rows:,} rows, medians of {options.repeats}, {os.cpu_count()} cores")
    print(f"Python {platform.python_version()},", ", ".join(f"{package} {version(package)}" for package in PACKAGES))
    for name in options.only:
        SECTIONS[name](options.rows, options.repeats)
