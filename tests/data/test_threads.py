"""DuckDB and Arrow import pandas on first use, so only a new process shows what other threads then meet."""

import subprocess
import sys

import pytest

FIRST_CALLS = """
import sys
from concurrent.futures import ThreadPoolExecutor
import polars as pl, sqlroc

frame = pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.1, 0.4, 0.5, 0.9]})
assert "pandas" not in sys.modules
calls = [lambda: sqlroc.auc(frame, "y", "s")["auc"], lambda: sqlroc.confusion_at(frame, "y", "s")["tp"]] * 12
assert list(ThreadPoolExecutor(4).map(lambda call: call().item(), calls)) == [0.75, 1] * 12
"""

# The same moment without a race: pandas is in sys.modules, and has none of its classes yet.
HALF_IMPORTED = """
import sys, types
from sqlroc.data import arrays, frames
from sqlroc import SqlrocError

sys.modules["pandas"] = types.ModuleType("pandas")
assert arrays.as_columns("label", "y", None) == "y"
try:
    frames.as_polars([], list)
except SqlrocError:
    pass
"""


@pytest.mark.parametrize("program", [FIRST_CALLS, HALF_IMPORTED], ids=["first calls", "half imported"])
def test_calls_while_pandas_is_being_imported(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
