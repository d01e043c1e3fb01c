"""The HTML report, as text."""

import json
import re

import numpy as np
import polars as pl
import pytest
from support import close, command, predictions
from typer.testing import CliRunner

import sqlroc
from sqlroc.cli import app

NASTY = "</script><img src=x onerror=alert(1)>"
FRAME = predictions(n=3000).with_columns(
    pl.col("g").replace("north", NASTY),
    s=pl.when(pl.col("amount") > 17).then(1 - pl.col("s")).otherwise("s"),
    email=pl.format("customer{}@example.com", pl.int_range(pl.len())),
    card=4_000_123_400_000_000 + pl.int_range(pl.len()) // 3,
    contact=pl.format("u{}@example.com", pl.col("amount")),
    surname=pl.format("Surname{}", pl.col("fold")),
    margin=pl.col("b") * -7,
)
OPTIONS = ["--label", "y", "--score", "s", "--score", "margin", "--lower-is-positive", "margin", "--group-by", "g"]


def write_report(folder, frame, *options):
    frame.write_parquet(folder / "rows.parquet")
    command("evaluate", folder / "rows.parquet", *options, "--html", folder / "report.html")
    return folder / "report.html"


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1], parse_constant=pytest.fail)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    more = ["--cost-fp", "15", "--cost-fn", "amount", "--threshold", "0.5", "--slice-by", "G", "--slice-by", "amount"]
    return write_report(tmp_path_factory.mktemp("report"), FRAME, *OPTIONS, *more)


def test_it_holds_no_identifiers_and_no_markup_of_the_users(report):
    page = report.read_text()
    assert "Worst slices" in page
    assert not re.search(r"example\.com|40001234|Surname|<img src=x", page)


def test_many_notes_of_one_kind_do_not_hide_a_reversed_curve(tmp_path):
    frame = predictions(n=2000).with_columns(g=pl.int_range(pl.len()) % 20, s=pl.col("s") / 3)
    frame = frame.with_columns(s=pl.when(g=19).then(0.4 - pl.col("s")).otherwise("s"))
    page = write_report(tmp_path, frame, "--label", "y", "--score", "s", "--group-by", "g").read_text()
    assert re.search(r"s, g = 19: an AUC of 0\.\d+ is worse than guessing", page)
    assert "Another 17 curves have an accuracy that does not beat the baseline." in page


@pytest.mark.parametrize("named", [False, True])
def test_slices_are_only_of_the_named_columns(tmp_path, named):
    rows, path = tmp_path / "rows.csv", tmp_path / "report.html"
    frame = predictions().with_columns(employee=pl.format("Person{}", "fold"), shop=pl.format("Shop{}", "fold"))
    frame.with_columns(s=pl.when(fold=1).then(1 - pl.col("s")).otherwise("s")).write_csv(rows)
    options = ["--label", "y", "--score", "s", "--html", str(path), *["--slice-by", "shop"] * named]
    said = CliRunner().invoke(app, ["evaluate", str(rows), *options], catch_exceptions=False).stderr
    assert set(re.findall(r"(Person|Shop)\d", path.read_text())) == ({"Shop"} if named else set())
    assert ("values of 'shop'" in said, "--slice-by" in said) == (named, not named)


@pytest.mark.parametrize("groups", [[], ["--group-by", "g"]])
def test_it_follows_the_best_model_on_shared_rows(tmp_path, groups):
    # old is perfect on four folds of five, and reversed on the one that new scored.
    recent = pl.int_range(pl.len()) % 5 == 0
    frame = predictions(n=2000).with_columns(
        old=300 + 550 * (pl.col("y") ^ recent).cast(pl.Float64), new=pl.when(recent).then("b")
    )
    options = ["--label", "y", "--score", "old", "--score", "new", "--threshold", "620", "--slice-by", "fold"]
    page = write_report(tmp_path, frame, *options, *groups, "--weight", "w", "--weight-kind", "frequency").read_text()
    data = data_of(page)
    assert data["curves"][data["first"]]["name"].startswith("new")
    assert "Flag where new is" in page
    assert "weighted counts" in page


def test_models_without_shared_rows_have_no_slices(tmp_path):
    frame = predictions().with_columns(s=pl.when(g="north").then("s"), b=pl.when(g="south").then("b"))
    page = write_report(tmp_path, frame, "--label", "y", "--score", "s", "--score", "b", "--slice-by", "fold")
    assert "recommended cutoff, and there is none" in page.read_text()


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (predictions(n=100_000), ["--score", "b"]),
        (
            predictions(n=20_000),
            ["--score", "b", "--score", "s", "--group-by", "amount", "--cost-fp", "1", "--cost-fn", "3"],
        ),
        pytest.param(
            predictions(n=60_000).with_columns(g=pl.int_range(pl.len()) % 310),
            ["--score", "b", "--group-by", "g"],
            marks=pytest.mark.thorough,
        ),
        (predictions().with_columns(y=True), ["--score", "amount", "--weight", "w"]),
    ],
)
def test_it_stays_small(tmp_path, frame, options):
    page = write_report(tmp_path, frame, "--label", "y", *options).read_text()
    assert 0 < len(data_of(page)["curves"]) <= 302
    assert len(page) < 5_000_000


def test_the_headline_is_the_decision_and_its_assumptions(tmp_path):
    frame = pl.DataFrame({"y": [1, 0, 1, 0, 0, 1], "s": [300, 420, 450, 700, 710, 800], "g": [1, 1, 2, 2, 2, 2]})
    options = ["--label", "y", "--score", "s", "--lower-is-positive", "s", "--group-by", "g", "--require", "auc>0.9"]
    page = write_report(tmp_path, frame, *options, "--cost-fp", "2", "--cost-fn", "3").read_text()
    given = {"rule": "min_cost", "cost_fp": 2, "cost_fn": 3, "lower_is_positive": True}
    ahead = sqlroc.validate_cutoff(frame, "y", "s", **given).row(0, named=True)
    assert (
        f"<h1>Flag where s is 450 or less. On as many new rows, expect it to find {ahead['recall']:.0%} of the "
        f"positives and cost about {ahead['total_cost']:.2g}.</h1>"
    ) in page
    assert "On the rows that chose it, it misses 1 of 3 positives, raises 1 false alarm and costs 5." in page
    assert "a false alarm costs 2, and a miss costs 3. Flagging nothing would cost 9." in page
    by_group = sqlroc.validate_cutoff(frame, "y", "s", group_by="g", **given)["total_cost"].sum()
    assert f"With a cutoff of its own for each g, expect a cost of about {by_group:.2g}." in page
    assert "Overall: models" in page
    assert "The requirement auc&gt;0.9 fails for s, g = 2: auc is 0.500." in page
    page = write_report(tmp_path, frame, *options, "--cost-fp", "2", "--cost-fn", "0").read_text()
    assert "<h1>Flag nothing: no cutoff of s does better. That misses 3 of 3 positives" in page


def test_the_headline_without_costs_or_a_kind_of_weight(tmp_path):
    frame, options = predictions(), ["--label=y", "--score=s"]
    recall, specificity = sqlroc.validate_cutoff(frame, "y", "s").select("recall", "specificity").row(0)
    expected = f"On new rows, expect it to find {recall:.0%} of the positives and flag {1 - specificity:.0%} of the"
    assert expected in write_report(tmp_path, frame, *options).read_text()
    page = write_report(tmp_path, frame, *options, "--weight=w", "--cost-fp=1", "--cost-fn=2").read_text()
    assert "or more. On these rows, that misses" in page
    assert "the figures to expect on new rows need --weight-kind" in page


def test_the_page_warns_of_a_close_rival_and_of_decay(tmp_path):
    frame = predictions(n=3000).with_columns(day=pl.date(2026, "fold", 1))
    frame = frame.with_columns(s=pl.when(pl.col("fold") == 3).then(pl.col("b") / 3).otherwise("s"))
    options = ["--label=y", "--score=s", "--score=twin", "--period=day:month", "--reference=2026-01"]
    page = write_report(tmp_path, frame.with_columns(twin=pl.col("s") / 2), *options).read_text()
    assert "twin may rank as well as s" in page
    assert "Alarm for s: the AUC fell in the period from 2026-03-01." in page
    assert "Alarm for s: the scores moved in the period from 2026-03-01." in page
    assert "Some raised an alarm" in page


def test_the_slices_find_the_channel_that_loses_the_money_and_no_noise(tmp_path):
    rng, n = np.random.default_rng(0), 50_000
    y, channel = rng.random(n) < 0.005, rng.choice(["web", "shop", "phone"], n, p=[0.45, 0.45, 0.1])
    frame = pl.DataFrame({"y": y, "channel": channel, "age": rng.integers(18, 80, n), "amount": rng.lognormal(4, 1, n)})
    frame = frame.with_columns(s=rng.normal(size=n) + y * np.where(channel == "phone", 0.8, 3.2))
    options = ["--label", "y", "--score", "s", "--cost-fp", "4", "--cost-fn", "amount", "--slice-by", "channel"]
    page = write_report(tmp_path, frame, *options, "--slice-by", "age").read_text()
    table = page.partition("<h2>Worst slices")[2].partition("</table>")[0]
    assert re.findall(r'<td class="names">(.*?)<', table) == ["channel · phone"]


def test_a_reversed_curve_is_shown_however_small(tmp_path, monkeypatch):
    monkeypatch.setattr("sqlroc.cli.report.explorer.MOST_CURVES", 2)
    small = predictions(n=60).with_columns(fold=pl.lit(9, pl.Int64), s=1 - pl.col("s"))
    page = write_report(
        tmp_path, pl.concat([predictions(), small]), "--label", "y", "--score", "s", "--group-by", "fold"
    )
    assert [curve["name"] for curve in data_of(page.read_text())["curves"]][::2] == ["s, overall", "s, fold = 9"]
    assert "The charts have 2 of the 4 curves" in page.read_text()


def test_an_accuracy_at_its_baseline_is_said_to_equal_it(tmp_path):
    page = write_report(tmp_path, pl.DataFrame({"y": [1, 0, 0], "s": [0.2, 0.1, 0.1]}), "--label", "y", "--score", "s")
    assert "accuracy of 0.667 only equals the baseline." in page.read_text()


@pytest.mark.parametrize("direction", [[], ["--lower-is-positive", "s"]])
def test_a_float_scores_cutoff_comes_before_the_round_threshold_that_stands_for_it(tmp_path, direction):
    # The page takes the first of equally cheap stops, which must be the threshold that the tables give.
    frame = predictions(n=3000).with_columns(pl.col("s").cast(pl.Float32))
    (curve,) = data_of(write_report(tmp_path, frame, "--label", "y", "--score", "s", *direction).read_text())["curves"]
    thresholds, loosest = [stop[0] for stop in curve["stops"][1:]], max if direction else min
    rounded = [float(np.float32(each)) for each in thresholds]
    firsts = {score: thresholds[rounded.index(score)] for score in set(frame["s"])}
    assert len(firsts) > 50
    assert firsts == {score: loosest(score, round(score, 2)) for score in firsts}


@pytest.mark.parametrize(
    "options",
    [
        [*OPTIONS, "--cost-fp=1", "--cost-fn=3", "--threshold=0.6", "--slice-by=fold", "--slice-by=twin"],
        pytest.param(
            ["--label=y", "--score=s", "--cost-fp=4", "--cost-fn=amount", "--period=day:month", "--reference=2026-01"],
            marks=pytest.mark.thorough,
        ),
    ],
)
def test_it_does_not_depend_on_the_order_of_the_rows(tmp_path, options):
    frame = FRAME.with_columns(pl.col("s").cast(pl.Float32), twin="fold", day=pl.date(2026, "fold", 1))
    pages = [write_report(tmp_path, rows, *options).read_text() for rows in (frame, frame.reverse())]
    # A sum of fractions may differ in its last digit, and so may the hash that names a chart's data.
    first, second = (re.split(r"(\d+\.\d{9,})", re.sub(r"data-[0-9a-f]{32}", "", page)) for page in pages)
    assert first[::2] == second[::2]
    assert list(map(float, first[1::2])) == close(list(map(float, second[1::2])))
