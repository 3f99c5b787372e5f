"""The report, in a real browser."""

import shutil

import numpy as np
import pandas as pd
import pytest

from counterflow import Study

MARKUP = "</script><img src=x onerror=alert(1)>"
LEVER, KIND = "$a^$ <b>size</b>", 'id="mark <i>种类</i>'
OVERLAPS = """() => [...document.querySelectorAll("details[open] svg, section svg")].flatMap((svg) => {
  const boxes = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const frame = svg.getBoundingClientRect();
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  return boxes.filter(([, a], i) => a.left < frame.left - 1 || a.right > frame.right + 1
    || boxes.some(([, b], j) => i !== j && meet(a, b))).map(([text]) => text);
})"""


@pytest.fixture(scope="module")
def results():
    random = np.random.default_rng(0)
    size, kind = random.integers(1, 40, 1200), random.choice(["<u>low</u>", "$high$"], 1200)
    cost = 30 * size + 200 * (kind == "$high$") + random.integers(0, 20, 1200)
    table = pd.DataFrame(
        {"case": [f"{MARKUP}{n}" for n in range(1200)], LEVER: size, KIND: kind, "cost": cost}
    )
    return Study(table, table=True, target="cost", goal="<= 600").explain_all()


@pytest.fixture(scope="module")
def page(results, tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    results.save(path := tmp_path_factory.mktemp("report") / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.surprises = []
        page.on("request", lambda request: request.url == path.as_uri() or page.surprises.append(request.url))
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda what: page.surprises.append(what))
        page.goto(path.as_uri())
        yield page


def column(page, number):
    return page.locator(f"#cases td:nth-child({number})").all_inner_texts()


def test_markup_stays_text_and_nothing_is_fetched(page):
    assert page.locator("img, u, i, b b").count() == 0
    assert column(page, 1)[0].startswith(MARKUP)
    drawn = page.locator("svg text").all_text_contents()
    assert {LEVER, KIND, "$high$", "<u>low</u>"} <= {*drawn}
    assert page.surprises == []


def test_the_table_sorts_by_value_filters_and_grows(page, results):
    observed = sorted(result.observed for result in results)
    page.get_by_role("button", name="Observed").click()
    assert list(map(int, column(page, 2))) == observed[:15]
    page.get_by_role("button", name="Observed").click()
    page.get_by_role("button", name="Show more").click()
    assert list(map(int, column(page, 2))) == observed[::-1][:60]
    page.fill("#filter", results[-1].case)
    assert column(page, 1) == [results[-1].case]
    page.fill("#filter", "")


def test_pointing_at_a_feature_traces_its_edges(page):
    page.locator(".graph .mark-node").first.hover()
    assert 0 < page.locator(".graph .faded").count() < page.locator(".graph .mark-edge").count()


@pytest.mark.parametrize("width", [1200, 380])
def test_no_label_overlaps_and_the_page_fits(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate(OVERLAPS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_hundreds_of_cases_make_a_small_page(results):
    assert len(results.to_html()) < 250_000 + 250 * len(results)
