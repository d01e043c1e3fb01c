"""The HTML report, as text and in a browser."""

import json
import re
import shutil

import polars as pl
import pytest
from support import COUNTS, command, predictions
from typer.testing import CliRunner

import sqlroc
from sqlroc.cli import app

NASTY = "</script><img src=x onerror=alert(1)>"
FRAME = predictions(n=3000).with_columns(
    pl.col("g").replace("north", NASTY),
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
    more = ["--cost-fp", "1", "--cost-fn", "amount", "--slice-by", "G", "--slice-by", "amount"]
    return write_report(tmp_path_factory.mktemp("report"), FRAME, *OPTIONS, *more)


def test_it_holds_no_identifiers_and_no_markup_of_the_users(report):
    page = report.read_text()
    assert "Worst slices" in page
    assert not re.search(r"example\.com|40001234|Surname|<img src=x", page)


@pytest.mark.parametrize("named", [False, True])
def test_slices_are_only_of_the_named_columns(tmp_path, named):
    rows, path = tmp_path / "rows.csv", tmp_path / "report.html"
    predictions().with_columns(employee=pl.format("Person{}", "fold"), shop=pl.format("Shop{}", "fold")).write_csv(rows)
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
    assert "new at 0.5;" in page
    assert "weighted counts" in page
    assert "weighted fp" in page.partition("Worst slices")[2]


def test_models_without_shared_rows_have_no_slices(tmp_path):
    frame = predictions().with_columns(s=pl.when(g="north").then("s"), b=pl.when(g="south").then("b"))
    page = write_report(tmp_path, frame, "--label", "y", "--score", "s", "--score", "b", "--slice-by", "fold")
    assert "best model, and there is none" in page.read_text()


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (predictions(n=100_000), ["--score", "b"]),
        (
            predictions(n=20_000),
            ["--score", "b", "--score", "s", "--group-by", "amount", "--cost-fp", "1", "--cost-fn", "3"],
        ),
        (predictions().with_columns(y=True), ["--score", "amount", "--weight", "w"]),
    ],
)
def test_it_stays_small(tmp_path, frame, options):
    page = write_report(tmp_path, frame, "--label", "y", *options).read_text()
    assert 0 < len(data_of(page)["curves"]) <= 20
    assert len(page) < 5_000_000


@pytest.mark.parametrize("width", [1240, 380])
def test_the_slider_in_chromium(require, report, width):
    from playwright.sync_api import sync_playwright

    chromium, problems, requests = require(shutil.which("chromium"), "Chromium"), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": width, "height": 900})
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        page.wait_for_selector("body[data-ready]")
        rings = set()
        for score, group, stop in [("s", "south", 0), ("s", "south", 40), ("margin", NASTY, 333)]:
            page.select_option("#curve", label=f"{score}, g = {group}")
            page.fill("#slider", str(stop))
            threshold = float(page.inner_text("#threshold").split()[-1].replace("nothing", "inf"))
            rows, lower = FRAME.filter(g=group), score == "margin"
            wanted = sqlroc.confusion_at(rows, "y", score, threshold, lower_is_positive=lower)
            missed = rows.filter("y", pl.col(score) > threshold if lower else pl.col(score) < threshold)["amount"].sum()
            shown = [float(page.inner_text(f"#{name}").replace(",", "")) for name in [*COUNTS, "total_cost"]]
            assert shown == [*wanted.select(COUNTS).row(0), wanted["fp"][0] + missed]
            rings.add(page.locator('#chart-roc path[stroke="#111"]').get_attribute("transform"))
        assert len(rings) == 3
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (problems, requests) == ([], [report.as_uri()])
