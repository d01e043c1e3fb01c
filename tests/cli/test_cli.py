"""The sqlroc command."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
import time

import duckdb
import numpy as np
import polars as pl
import pytest
import typer
from support import EXAMPLE, close, command, predictions

import sqlroc
from sqlroc.cli import app
from sqlroc.cli.intervals import INTERVALS

MODELS = ["--score", "logistic", "--score", "svm", "--score", "naive_bayes"]
CANCER = ["evaluate", EXAMPLE, "--label", "diagnosis", "--positive", "malignant"]


@pytest.fixture
def evaluate(tmp_path):
    def run(frame, *options):
        frame.write_parquet(tmp_path / "rows.parquet")
        return command("evaluate", tmp_path / "rows.parquet", "--label", "y", "--score", "s", *options)

    return run


def test_json_has_the_functions_own_rows():
    found = json.loads(command(*CANCER, *MODELS, "--cost-fp", "1", "--cost-fn", "mean_radius", "--format", "json"))
    own = {"min_cost_cutoff": [1, "mean_radius"]}
    for name in ["auc", "auc_ci", "model_summary", "youden_cutoff", "corner_cutoff", "best_cutoff", "min_cost_cutoff"]:
        wanted = getattr(sqlroc, name)(EXAMPLE, "diagnosis", MODELS[1::2], *own.get(name, []), positive="malignant")
        assert pl.DataFrame(found[name]).drop(INTERVALS, strict=False).to_dicts() == close(wanted.to_dicts())
    assert [row["model"] for row in found["confusion_at"]] == ["logistic", "naive_bayes"]
    # Three models make three pairs.
    for row, rival in zip(found["compare_auc"], ["svm", "naive_bayes"], strict=True):
        paired = sqlroc.compare_auc(EXAMPLE, "diagnosis", rival, "logistic", 1 - 0.05 / 3, positive="malignant")
        wanted = paired.row(0, named=True) | {"p_value": min(3 * paired["p_value"].item(), 1)}
        assert row == close(wanted | {"model": rival, "best": "logistic"})


def test_equal_models_are_seldom_told_apart(evaluate):
    rng, row = np.random.default_rng(0), np.arange(200 * 60)
    scores = {name: rng.normal(size=len(row)) + row % 2 for name in "sabcd"}
    frame = pl.DataFrame({"y": row % 2, "trial": row // 60, **scores})
    printed = evaluate(frame, *(f"--score={name}" for name in "abcd"), "--group-by=trial", "--format=json")
    tests = pl.DataFrame(json.loads(printed)["compare_auc"])
    assert tests.filter(pl.col("p_value") < 0.05)["trial"].n_unique() <= 0.07 * 200
    assert ((tests["p_value"] < 0.05) == (tests["ci_high"] < 0)).all()


def test_text_sets_the_cutoffs_side_by_side():
    lines = [line.split() for line in command(*CANCER, *MODELS, "--cost-fp", "1", "--cost-fn", "10").splitlines()]
    youden = sqlroc.youden_cutoff(EXAMPLE, "diagnosis", "svm", positive="malignant").row(0, named=True)
    (shown,) = [line for line in lines if line[:2] == ["svm", "Youden"]]
    assert (float(shown[2]), int(shown[-1])) == (youden["threshold"], youden["fp"] + 10 * youden["fn"])
    assert [line[1] for line in lines if line[:1] == ["logistic"]][1:6] == [
        "default",
        "Youden",
        "corner",
        "best",
        "cheapest",
    ]


def test_text_sets_what_to_expect_beside_what_was_seen():
    printed = command(*CANCER, "--score", "logistic", "--cost-fp", "1", "--cost-fn", "10")
    given = {"cost_fp": 1, "cost_fn": 10, "positive": "malignant"}
    ahead = sqlroc.validate_cutoff(EXAMPLE, "diagnosis", "logistic", rule="min_cost", **given).row(0, named=True)
    seen = sqlroc.min_cost_cutoff(EXAMPLE, "diagnosis", "logistic", **given).row(0, named=True)
    shown = printed.partition("What to expect")[2].splitlines()[3].split()[-4:]
    assert shown == [f"{seen['recall']:.3f}", f"{ahead['recall']:.3f}", "58", f"{ahead['total_cost']:.0f}"]
    assert ahead["total_cost"] > 65


def test_plain_words_on_a_reversed_score(evaluate):
    frame = predictions().with_columns(s=1 - pl.col("s"))
    assert "does not beat the baseline" in evaluate(frame)
    assert "may be reversed" in evaluate(frame)
    assert "may be reversed" not in evaluate(frame, "--lower-is-positive", "s")


def test_flagging_nothing_is_valid_json(evaluate):
    printed = evaluate(predictions(), "--cost-fp", "1", "--cost-fn", "0", "--format", "json")
    (row,) = json.loads(printed, parse_constant=pytest.fail)["min_cost_cutoff"]
    assert (row["threshold"], row["flag_rate"]) == (None, 0)


def test_weights_have_intervals_only_with_their_kind(evaluate):
    options = ["--score", "b", "--weight", "w", "--group-by", "g", "--format", "json"]
    assert not {"auc_ci", "compare_auc"} & set(json.loads(evaluate(predictions(), *options)))
    assert len(json.loads(evaluate(predictions(), *options, "--weight-kind", "sampling"))["compare_auc"]) == 2


def test_users_text_stays_text(evaluate):
    frame = predictions().with_columns(
        pl.col("g").replace({"north": "=1+1", "south": "[red]\x1b[2J"}).alias('@say "hi"')
    )
    assert "[red]\\x1b[2J" in evaluate(frame, "--group-by", '@say "hi"')
    rows = list(csv.DictReader(io.StringIO(evaluate(frame, "--group-by", '@say "hi"', "--format", "csv"))))
    assert rows[0]['\'@say "hi"'] == "'=1+1"


def test_csv_has_the_numbers_of_json(evaluate):
    options = ["--cost-fp=1", "--cost-fn=3", "--score=b", "--format"]
    found = json.loads(evaluate(predictions(), *options, "json"))
    wanted = [row for rows in found.values() for row in rows]
    for line, row in zip(csv.DictReader(io.StringIO(evaluate(predictions(), *options, "csv"))), wanted, strict=True):
        numbers = {name: value for name, value in row.items() if type(value) in (int, float)}
        assert {name: type(value)(line[name]) for name, value in numbers.items()} == close(numbers)


def test_a_repeated_option_is_never_dropped(evaluate):
    frame = pl.DataFrame({"y": ["fraud", "chargeback", "fine"], "s": [3, 2, 1]})
    printed = evaluate(frame, "--positive", "fraud", "--positive", "chargeback", "--format", "json")
    assert json.loads(printed)["auc"][0]["n_pos"] == 2
    with pytest.raises(sqlroc.SqlrocError, match="a query for each score"):
        command("sql", "auc", "t", "--label", "y", "--score", "s", "--score", "b")
    for repeat in (["--set", "threshold=1"], ["--threshold", "1"]):
        with pytest.raises(sqlroc.SqlrocError, match="threshold takes one value"):
            command("sql", "confusion_at", "t", "--label", "y", "--score", "s", *repeat, "--set", "threshold=2")


def test_every_option_of_one_value_refuses_a_second():
    lists = {"--positive", "--negative", "--group-by", "--slice-by", "--set", "--require"}
    refused = set()
    for name, each in typer.main.get_command(app).commands.items():
        for option in each.params:
            first, last = option.opts[0], option.opts[-1]
            of_models = name != "views" and first in ("--score", "--lower-is-positive")
            if first.startswith("--") and not (option.is_flag or first in lists or of_models):
                with pytest.raises(sqlroc.SqlrocError, match=f"{first} .*takes one value"):
                    command(name, first, "1", f"{last}=2")
                refused.add((name, first))
    assert {("evaluate", "--label"), ("evaluate", "--format"), ("views", "--score"), ("sql", "--dialect")} <= refused


def test_models_are_ranked_on_the_rows_that_all_scored(evaluate):
    # s is perfect on the old rows. The challenger scored only the 4 recent ones, and wins there.
    frame = pl.DataFrame(
        {
            "y": [0, 0, 1, 1] + [0, 1] * 20,
            "s": [0.4, 0.6, 0.4, 0.6] + [0.1, 0.9] * 20,
            "new": [0.1, 0.6, 0.4, 0.9] + [None] * 40,
        }
    )
    printed = evaluate(frame, "--score", "new")
    assert "new ranks best on the 4 rows that all models scored, with an AUC of 0.750." in printed
    assert ["s", "0.500", "4", "2"] in [line.split() for line in printed.splitlines()]

    swapped, unshared = frame.rename({"s": "new", "new": "s"}), frame.tail(40)
    groups = pl.concat(
        [rows.with_columns(g=pl.lit(g, pl.String)) for g, rows in [("a", frame), (None, swapped), ("c", unshared)]],
        how="diagonal",
    )
    found = json.loads(evaluate(groups, "--score", "new", "--group-by", "g", "--format", "json"))
    assert {row["g"]: (row["best"], row["difference"]) for row in found["compare_auc"]} == {
        "a": ("new", -0.25),
        None: ("s", -0.25),
    }
    assert {row["g"]: row["n"] for row in found["ranking"]} == {"a": 4, None: 4, "c": 0}
    assert "A group has no best model" in evaluate(groups, "--score", "new", "--group-by", "g")
    assert "\nranking,new," in evaluate(groups, "--score", "new", "--group-by", "g", "--format", "csv")


@pytest.mark.parametrize(
    ("last", "reason"), [(None, "no labelled row has a score from every model"), (0.2, "are of one class")]
)
def test_no_model_is_best_without_shared_rows_of_both_classes(evaluate, last, reason):
    frame = pl.DataFrame({"y": list("abab"), "s": [0.9, 0.1, None, last], "b": [None, None, 0.3, 0.6]})
    printed = evaluate(frame, "--score", "b", "--positive", "a")
    assert "No model ranks best" in printed
    assert reason in printed
    assert "DeLong" not in printed


@pytest.mark.parametrize(
    ("threshold", "wanted"),
    [
        (620, {"s": 0.5, "points": 620, "b": 0.5}),
        (900, {"s": 0.5, "points": 900, "b": 0.5}),
        (0.3, {"s": 0.3, "margin": 0.3, "b": 0.3}),
        (-1, {"s": 0.5, "margin": -1, "b": 0.5}),
    ],
)
def test_a_threshold_applies_to_the_scores_on_its_scale(evaluate, threshold, wanted):
    frame = predictions().with_columns(points=300 + 550 * pl.col("b"), margin=8 * pl.col("b") - 4)
    others = ["points", "b"] if threshold == 900 else ["points", "margin", "b"]
    options = [*(f"--score={score}" for score in others), f"--threshold={threshold}"]
    found = json.loads(evaluate(frame, *options, "--format", "json"))
    accuracies = {score: ((frame[score] >= at) == frame["y"]).mean() for score, at in wanted.items()}
    assert {row["model"]: row["threshold"] for row in found["confusion_at"]} == wanted
    assert {row["model"]: row["accuracy"] for row in found["model_summary"] if row["accuracy"]} == close(accuracies)
    lines = [line.split() for line in evaluate(frame, *options).splitlines()]
    for score, at in wanted.items():
        assert [score, "given" if at == threshold else "default", str(at)] in [line[:3] for line in lines]
        if threshold != 0.3:
            assert next(line for line in lines if line[:1] == [score])[8:10] == [f"{accuracies[score]:.3f}", str(at)]


def test_weighted_counts_are_labelled(evaluate):
    frame = pl.DataFrame({"y": [1, 0, 1], "s": [0.9, 0.1, 0.8], "b": [0.2, 0.3, None], "w": [10, 20, 5]})
    printed = evaluate(frame, "--score", "b", "--weight", "w")
    for words in ["positives", "tp", "fp", "fn", "tn", "rows left out for a missing label or score: 5."]:
        assert f"weighted {words}" in printed
    assert "on the 30 weighted rows that all models scored" in printed
    assert "weighted" not in evaluate(frame, "--score", "b")


def test_a_narrow_win_shows_its_digits(evaluate):
    frame = pl.DataFrame({"y": [1, 1, 0], "s": [0.9, 0.2, 0.1], "w": [1, 69, 9930]})
    assert "accuracy of 0.9931 beats the baseline of 0.9930" in evaluate(frame, "--weight", "w")


def test_a_database_file(tmp_path):
    with duckdb.connect(tmp_path / "my.duckdb") as con:
        con.register("frame", predictions().to_arrow())
        con.execute("CREATE TABLE a AS FROM frame; CREATE TABLE b AS FROM frame LIMIT 50")
    options = ["evaluate", tmp_path / "my.duckdb", "--label", "y", "--score", "s", "--format", "json"]
    assert json.loads(command(*options, "--table", "b"))["model_summary"][0]["n"] == 50
    with pytest.raises(sqlroc.SqlrocError, match=r"--table.*'a', 'b'"):
        command(*options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--score", "logit"], "no column 'logit'. The columns are: 'case_id'"),
        (["--score", "svm", "--cost-fp", "1"], "both --cost-fp and --cost-fn"),
        (["--score", "svm", "--lower-is-positive", "logistic"], "no score 'logistic'"),
        (["--score", "svm", "--slice-by", "fold"], "Add --html"),
        (["--score", "svm", "--html", EXAMPLE], "would replace"),
    ],
)
def test_a_mistake_is_one_line_and_a_failure(options, message):
    result = subprocess.run([sys.executable, "-m", "sqlroc", *CANCER, *options], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert result.stderr.startswith("sqlroc: ")
    assert message in result.stderr


def test_the_printed_script_installs_the_macros():
    con = duckdb.connect()
    con.execute(command("sql"))
    assert con.execute("SELECT auc(i > 2, i) FROM range(5) t(i)").fetchall() == [(1,)]
    sqlroc.install(con)


def test_a_printed_query_stands_alone():
    query = command(
        "sql", "roc_points", "t", "--label", "y", "--score", "s", "--group-by", "g", "--set", "max_points=5"
    )
    con = duckdb.connect()
    con.register("t", predictions().to_arrow())
    assert con.sql(query).pl().equals(sqlroc.roc_points(predictions(), "y", "s", 5, group_by="g"))


def test_a_terminal_shows_progress_and_ctrl_c_stops_it(tmp_path):
    pty = pytest.importorskip("pty")
    with duckdb.connect(tmp_path / "endless.duckdb") as con:
        con.execute("CREATE VIEW rows AS SELECT i % 2 AS y, i % 7 AS s FROM range(1000000000000) t(i)")
    screen, terminal = pty.openpty()
    arguments = [
        sys.executable,
        "-m",
        "sqlroc",
        "evaluate",
        tmp_path / "endless.duckdb",
        "--label",
        "y",
        "--score",
        "s",
    ]
    process = subprocess.Popen(arguments, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    try:
        shown = b""
        while shown.count(b"reading") < 8:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    finally:
        process.kill()
        os.close(screen)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_an_ended_evaluation_leaves_no_file(tmp_path, name):
    predictions().write_csv(tmp_path / "rows.csv")
    (temp := tmp_path / "temp").mkdir()
    # The rows have been copied when this query starts, and it spills until the signal comes.
    script = """
import signal
from sqlroc import cli
from sqlroc.cli import evaluation
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # A test run in the background ignores both.
signal.signal(signal.SIGINT, signal.default_int_handler)
endless = "SET threads = 1; SET memory_limit = '60MB'; CREATE TABLE t AS SELECT hash(i) FROM range(1000000000) t(i)"
evaluation.Evaluation.compute = lambda self: self.con.execute(endless)
cli.main()
"""
    options = ["evaluate", "rows.csv", "--label", "y", "--score", "s", "--html", "report.html"]
    process = subprocess.Popen(
        [sys.executable, "-c", script, *options], cwd=tmp_path, env=os.environ | {"TMPDIR": temp}
    )
    try:
        while not any(temp.rglob("duckdb_temp*")):
            assert process.poll() is None
            time.sleep(0.02)
        (copy,) = temp.rglob("*.parquet")
        assert len(pl.read_parquet_schema(copy)) == 2
        process.send_signal(signal.Signals[name])
        assert process.wait(60) == 128 + signal.Signals[name]
    finally:
        process.kill()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["rows.csv", "temp"]


@pytest.mark.parametrize(("text", "periods"), [("a,b", ["c", "d"]), ("[c, d]", ["a,b"])])
def test_a_reference_is_a_list_only_in_brackets(text, periods):
    query = command("sql", "score_stability", "t", "--score", "s", "--set", "across=m", "--set", f"reference={text}")
    with duckdb.connect() as con:
        con.execute("CREATE TABLE t AS SELECT unnest(['a,b', 'c', 'd']) AS m, 0.5e0 AS s")
        assert con.sql(query).pl().drop_nulls("p_value")["m"].to_list() == periods
