"""The HTML report as its readers use it. These run with --all."""

import shutil
import subprocess

import polars as pl
import pytest
from cli.test_report import FRAME, NASTY, write_report
from support import COUNTS, command

import sqlroc
from sqlroc.cli import presentation

ROWS = FRAME.with_columns(
    coarse=pl.col("s").cast(pl.Float32),
    region=pl.format("The north-western sales region number {}", pl.int_range(pl.len()) % 30),
    day=pl.date(2026, "fold", 1),
).rename({"b": "gradient_boosting_v2_calibrated"})
LONG = "gradient_boosting_v2_calibrated"
MODELS = ["--label", "y", "--score", "coarse", "--score", "margin", "--lower-is-positive", "margin"]
MANY = ["--label", "y", "--score", LONG, "--group-by", "region", "--cost-fp", "1000", "--cost-fn", "amount"]
CURVES = [("coarse", "south"), ("margin", NASTY)]


@pytest.fixture(scope="module")
def browser(require):
    from playwright.sync_api import sync_playwright

    chromium = require(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory):
    return write_report(
        tmp_path_factory.mktemp("report"), ROWS, *MODELS, "--group-by", "g", "--cost-fp=1", "--cost-fn=3"
    )


@pytest.fixture(scope="module")
def many_groups(browser, tmp_path_factory):
    return write_report(tmp_path_factory.mktemp("many"), ROWS, *MANY)


@pytest.fixture
def visit(browser):
    """Opens a report. It must log nothing, and load nothing else."""
    problems, pages = [], []

    def open_page(path, width=1240):
        page = browser.new_page(viewport={"width": width, "height": 900})
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(path.parent.as_uri()) or problems.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


def settle(page):
    """Waits for the page's queued tasks, and then for its charts."""
    page.evaluate("new Promise(done => setTimeout(done))")
    page.wait_for_selector("#explorer[aria-busy=false]")


def counts_on(page):
    return [page.inner_text(f"#{name}") for name in COUNTS]


def confusion(score, group, threshold):
    return sqlroc.confusion_at(ROWS.filter(g=group), "y", score, threshold, lower_is_positive=score == "margin")


def counts_of(result):
    return list(map(presentation.amount, result.select(COUNTS).row(0)))


def test_the_slider_has_exact_counts_and_moves_with_its_marker(visit, report):
    page = visit(report)
    for score, group in CURVES:
        page.select_option("#curve", label=f"{score}, g = {group}")
        settle(page)
        places = []
        for stop in 20, 60, 150:
            page.fill("#slider", str(stop))
            settle(page)
            wanted = confusion(score, group, float(page.input_value("#typed")))
            assert counts_on(page) == counts_of(wanted)
            assert page.inner_text("#precision") == presentation.rate(wanted["precision"].item())
            markers = ['#chart-gains path[stroke="#111"]', '#chart-sweep line[stroke="#111"]']
            places.append(
                [page.locator(marker).evaluate("mark => mark.getBoundingClientRect().x") for marker in markers]
            )
        assert all(first < second < third for first, second, third in zip(*places, strict=True))


def test_a_typed_threshold_is_exact_or_says_that_it_is_not(visit, report):
    page, outcomes = visit(report), []
    for (score, group), thresholds in zip(
        CURVES, [[0.3, 0.07, 0.3456, 7, -1], [-3.5, 1, -99, *(-3 - at / 97 for at in range(1, 12))]], strict=True
    ):
        page.select_option("#curve", label=f"{score}, g = {group}")
        for threshold in thresholds:
            page.fill("#typed", str(threshold))
            wanted = confusion(score, group, threshold)
            outcomes.append(page.is_hidden("#caveat"))
            if outcomes[-1]:
                assert counts_on(page) == counts_of(wanted)
                continue
            assert "no exact counts" in page.inner_text("#caveat")
            for shown, count in zip(counts_on(page), wanted.select(COUNTS).row(0), strict=True):
                ends = [float(end.replace(",", "")) for end in shown.split(" to ")]
                assert ends[0] <= count <= ends[-1]
    assert all(outcomes[:8])
    assert not all(outcomes)


def test_typed_costs_give_the_cheapest_cutoff(visit, report):
    page = visit(report)
    for score, group in CURVES:
        page.select_option("#curve", label=f"{score}, g = {group}")
        for cost_fp, cost_fn in [(1, 1), (0.3, 7), (13, 2), (0, 1), (1, 0), (1, 500)]:
            page.fill("#cost-fp", str(cost_fp))
            page.fill("#cost-fn", str(cost_fn))
            wanted = sqlroc.min_cost_cutoff(
                ROWS.filter(g=group), "y", score, cost_fp, cost_fn, lower_is_positive=score == "margin"
            )
            assert page.input_value("#typed") == presentation.threshold(wanted["threshold"].item()).replace(
                "flag nothing", ""
            )
            assert counts_on(page) == counts_of(wanted)
            assert page.inner_text("#total_cost") == presentation.amount(round(wanted["total_cost"].item(), 6))


def test_a_marker_beyond_the_axes_does_not_stretch_the_page(visit, report):
    page = visit(report)
    page.fill("#cost-fp", "500")
    settle(page)
    page.fill("#slider", page.get_attribute("#slider", "max"))
    settle(page)
    assert page.locator("#chart-cost svg").bounding_box()["height"] < 400


def test_after_back_the_figures_are_those_of_the_listed_curve(visit, report):
    page = visit(report)
    page.select_option("#curve", label="margin, g = south")
    (report.parent / "other.html").write_text("<link rel='icon' href='data:,'>elsewhere")
    page.goto((report.parent / "other.html").as_uri())
    page.go_back()
    page.wait_for_selector("body[data-ready]")
    settle(page)
    listed = page.locator("#curve option:checked").inner_text()
    score, _, group = listed.replace(", overall", "").partition(", g = ")
    wanted = sqlroc.min_cost_cutoff(
        ROWS.filter(g=group) if group else ROWS, "y", score, 1, 3, lower_is_positive=score == "margin"
    )
    assert (counts_on(page), page.inner_text("#figure-roc .curve-name")) == (counts_of(wanted), listed)


def test_every_figure_of_every_table_prints(visit, many_groups, require):
    pdf = many_groups.with_suffix(".pdf")
    visit(many_groups).pdf(path=pdf, format="A4")
    text = subprocess.check_output([require(shutil.which("pdftotext"), "pdftotext"), "-layout", pdf, "-"], text=True)
    printed = [" ".join(line.split()) for line in text.splitlines()]
    terminal = [line.split() for line in command("evaluate", many_groups.with_name("rows.parquet"), *MANY).splitlines()]
    rows = [line for line in terminal if line[:1] == ["The"] and line[1] == "north-western"]
    assert len(rows) == 30 * 9
    for row in rows:
        figures = " ".join(row[-5:])
        assert any(line.endswith(figures) for line in printed), figures


def test_on_a_phone_the_names_stay_in_view(visit, many_groups):
    page = visit(many_groups, width=380)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert page.locator("#curve option").count() == 31
    page.evaluate("document.querySelectorAll('.scroll').forEach(box => box.scrollLeft = 9999)")
    name, figure = (page.locator(".scroll").nth(-3).locator("td").nth(at).bounding_box() for at in (0, 8))
    assert 0 < name["x"] < name["x"] + name["width"] <= figure["x"] < figure["x"] + figure["width"] <= 380


def test_periods_are_charted(visit, tmp_path):
    page = visit(write_report(tmp_path, ROWS, *MODELS, "--period", "day:month", "--reference", "2026-01"))
    titles = [page.locator(f"#chart-trend{at} .role-title-text").text_content() for at in range(3)]
    assert titles == ["AUC", "PSI", "AUC: difference from the reference"]


def test_without_scripts_the_tables_show(browser, report):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(report.as_uri())
    assert page.is_hidden("#explorer")
    assert page.locator("noscript p").bounding_box()["height"] > 0
    assert page.locator(".scroll table:visible").count() == 10
