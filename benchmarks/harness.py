"""Data, timing and tables for the benchmarks."""

import statistics
import time

import duckdb
import numpy as np
import polars as pl

import sqlroc


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def workload(name, n, seed=0):
    """A frame of y (label), s (score), and for some workloads g (group)."""
    rng = np.random.default_rng(seed)
    y = rng.random(n) < (0.005 if name == "0.5% positive" else 0.3)
    signal = rng.normal(size=n) + 1.2 * y
    columns = {"y": y, "s": sigmoid(signal - 1)}
    match name:
        case "continuous":
            pass
        case "0.5% positive":
            columns["s"] = sigmoid(1.5 * signal + y - 7)
        case "3 decimals":
            columns["s"] = columns["s"].round(3)
        case "1,000 groups":
            columns["g"] = rng.integers(0, 1000, n)
        case _:
            raise ValueError(name)
    return pl.DataFrame(columns)


def database(frame):
    """A connection with the stored macros alone, and the frame as the table t."""
    con = duckdb.connect()
    con.execute("SET enable_progress_bar = false")
    con.from_arrow(frame.to_arrow()).create("t")
    sqlroc.install(con)
    return con


def race(runners, repeats):
    """Median seconds and the answer of each runner. They take turns, so that noise falls on all alike."""
    seconds, answers = {name: [] for name in runners}, {}
    for _ in range(repeats):
        for name, run in runners.items():
            answers.pop(name, None)
            start = time.perf_counter()
            answers[name] = run()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}, answers


def sizes(n, repeats):
    """Everyday numbers of rows and then n, each with enough turns for a steady median."""
    return [(size, 7 * repeats) for size in (1000, 100_000) if size < n] + [(n, repeats)]


def agree(answers):
    first = next(iter(answers.values()))
    for name, answer in answers.items():
        np.testing.assert_allclose(answer, first, rtol=1e-9, atol=1e-12, err_msg=f"{name} disagrees")


def table(title, rows):
    """Prints dictionaries as a Markdown table, a row as soon as it is measured."""
    print(f"\n{title}\n")
    for index, row in enumerate(rows):
        if index == 0:
            print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        cells = [f"{cell:.2f}" if isinstance(cell, float) else str(cell or "") for cell in row.values()]
        print("| " + " | ".join(cells) + " |", flush=True)
