"""Parquet files larger than the memory limit. Each job has a process of its own, to show its peak memory."""

import multiprocessing
import re
import tempfile
import time
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from harness import table, workload

import sqlroc

JOBS = ["youden_cutoff('{}', y, s)", "roc_points('{}', y, s, max_points := 1000)"]


def write_file(path, chunk_size, n_chunks):
    with pq.ParquetWriter(path, workload("continuous", 1).to_arrow().schema) as writer:
        for seed in range(n_chunks):
            writer.write_table(workload("continuous", chunk_size, seed).to_arrow())


def run_job(path, call):
    con = duckdb.connect(config={"memory_limit": "1GB", "temp_directory": f"{path}.spill"})
    con.execute("SET enable_progress_bar = false")
    sqlroc.install(con)
    start = time.perf_counter()
    con.sql(f"FROM {call.format(path)}").fetchall()
    peak_kb = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    return time.perf_counter() - start, peak_kb / 1e6


def memory(n, repeats):
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        small, large = f"{folder}/small.parquet", f"{folder}/large.parquet"
        write_file(small, n, 1)
        write_file(large, n, 10)

        def measure(call):
            (before, _), (after, peak) = (pool.apply(run_job, (path, call)) for path in (small, large))
            sizes = {f"{n:,} rows, s": before, f"{10 * n:,} rows, s": after}
            return {"function": f"`{call.partition('(')[0]}`"} | sizes | {"growth": after / before, "peak GB": peak}

        table("Parquet under memory_limit = '1GB', one run each", map(measure, JOBS))
