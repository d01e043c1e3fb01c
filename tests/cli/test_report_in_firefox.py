"""What browsers do in their own ways, in Firefox: Back, typing and printing. These run with --all."""

import base64
import shutil
import subprocess

import pytest
from cli.test_report import FRAME, write_report
from support import CONDA, COUNTS

import sqlroc
from sqlroc.cli import presentation

pytestmark = pytest.mark.xdist_group("firefox")


@pytest.fixture(scope="module")
def firefox(require):
    program = require(shutil.which("firefox-esr"), "Firefox")
    driver = require(shutil.which("geckodriver", path=CONDA / "bin"), "geckodriver")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.implicitly_wait(30)
        yield browser


@pytest.fixture(scope="module")
def report(firefox, tmp_path_factory):
    options = ["--label=y", "--score=s", "--score=b", "--cost-fp=1", "--cost-fn=3"]
    return write_report(tmp_path_factory.mktemp("firefox"), FRAME, *options)


@pytest.fixture
def find(firefox, report):
    """Opens the report, on the curve of b."""
    firefox.get(report.as_uri())

    def element(selector):
        return firefox.find_element("css selector", f"body[data-ready] {selector}")

    element("#curve").find_element("xpath", "option[text() = 'b']").click()
    return element


def assert_counts(find, wanted):
    assert [find(f"#{name}").text for name in COUNTS] == list(map(presentation.amount, wanted.select(COUNTS).row(0)))


def test_typed_thresholds_and_costs(find):
    for box, text, wanted in [
        ("#typed", "0.3", sqlroc.confusion_at(FRAME, "y", "b", 0.3)),
        ("#cost-fn", "7", sqlroc.min_cost_cutoff(FRAME, "y", "b", 1, 7)),
    ]:
        find(box).clear()
        find(box).send_keys(text)
        assert_counts(find, wanted)


def test_after_back_the_figures_are_those_of_the_listed_curve(firefox, find):
    firefox.get("about:blank")
    firefox.back()
    firefox.execute_async_script("setTimeout(arguments[0])")  # after the page's own task that reads the controls
    listed = find("#curve option:checked").text
    assert_counts(find, sqlroc.min_cost_cutoff(FRAME, "y", listed, 1, 3))


def test_the_cutoffs_print_whole(firefox, find, tmp_path):
    (tmp_path / "report.pdf").write_bytes(base64.b64decode(firefox.print_page()))
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "report.pdf", "-"], text=True)
    wanted = sqlroc.min_cost_cutoff(FRAME, "y", "b", 1, 3).select(*COUNTS, "total_cost").row(0)
    assert " ".join(map(presentation.amount, wanted)) in " ".join(text.split())
