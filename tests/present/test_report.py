"""The report, in a real browser."""

import json
import re
import shlex
import shutil
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.cli import main
from counterflow.present.report import packing
from counterflow.present.report import page as report_page
from counterflow.settings.study import parse_study

MARKUP = "</script><img src=x onerror=alert(1)>"
SIZE, KIND, REWORK = "$a^$ <b>size</b>", 'id="mark <i>种类</i>', "<!--<script>Rework"
CASES = 400
OVERLAPS = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const boxes = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const frame = svg.getBoundingClientRect();
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  return boxes.filter(([, a], i) => a.left < frame.left - 1 || a.right > frame.right + 1
    || boxes.some(([, b], j) => i !== j && meet(a, b))).map(([text]) => text);
})"""
CUT_OFF = """() => [...document.querySelectorAll("main *:not(.graph *, option, optgroup)")]
  .filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.outerHTML.slice(0, 80))"""
CONTRASTS = """() => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => (part / 255) ** 2.2)
    .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (each) => /, 0\\)$/.test(getComputedStyle(each).backgroundColor)
    ? behind(each.parentElement) : getComputedStyle(each).backgroundColor;
  return [...document.querySelectorAll("p, b, td, button, .badge, .cost, .name, svg text")].map((each) => {
    const [ink, paper] = [getComputedStyle(each)[each.closest("svg") ? "fill" : "color"], behind(each)].map(luminance);
    return [each.textContent, Math.max(ink / paper, paper / ink), paper];
  });
}"""


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """A build takes an hour for each unit of size, and 10 more for one kind. A rework costs 20."""
    random, rows = np.random.default_rng(0), []
    for n in range(CASES):
        size, kind = int(random.integers(1, 40)), random.choice(["<u>low</u>", "$high$"])
        build = size + 10 * (kind == "$high$") + random.uniform(0, 1)
        steps = [("Open", 0, None), ("Plan", 1, size), ("Build", build, None), ("Test", 1, None)]
        steps += [(REWORK, 19, None), ("Test", 1, None)] * int(random.random() < 0.3)
        time = pd.Timestamp("2024-01-01") + pd.Timedelta(hours=7 * n)
        for activity, hours, value in [*steps, ("Close", 1, None)]:
            time += pd.Timedelta(hours=hours).round("min")
            rows.append((f"{MARKUP}{n}" if n % 50 == 49 else n, activity, time, value, kind))
    path = tmp_path_factory.mktemp("secret folder") / "my log.csv"
    pd.DataFrame(rows, columns=["case", "activity", "timestamp", SIZE, KIND]).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def study(log):
    return Study(log, target="duration()", goal="<= 30h", actionable=[f"{SIZE}@Plan"], seed=3)


@pytest.fixture(scope="module")
def results(study):
    return study.explain_all()


@pytest.fixture(scope="module")
def html(results):
    return results.to_html()


@pytest.fixture(scope="module")
def browse(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    path = tmp_path_factory.mktemp("report") / "report.html"

    @contextmanager
    def browse(html, **options):
        """Nothing may be fetched, and nothing may go wrong."""
        path.write_text(html, encoding="utf-8")
        page, surprises = browser.new_page(offline=True, **options), []
        page.on("request", lambda request: request.url == path.as_uri() or surprises.append(request.url))
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda what: surprises.append(what))
        page.goto(path.as_uri())
        yield page
        page.close()
        assert surprises == []

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browse


@pytest.fixture
def page(browse, html):
    with browse(html) as page:
        yield page


def listed(page):
    while page.is_visible("#more"):
        page.click("#more")
    return page.locator(".opener").all_text_contents()


def opened(page, case):
    page.fill("#search", case)
    page.press("#search", "Enter")
    page.wait_for_selector(".case")
    return page.locator(".case").first


def featured(page):
    page.locator("#featured button").first.click()
    page.wait_for_selector(".slider")
    return page.locator(".case").first


def test_it_opens_with_the_summary_and_how_far_to_trust_it(page, results):
    answer = page.inner_text("#answer")
    assert all(sentence in answer for sentence in results.summary.sentences())
    advised = sum(bool(result.explanations) for result in results)
    assert f"advice for {advised} cases" in page.inner_text("#trust")
    agreeing = sum(
        each.explanations[0].evidence["verdict"] == "agrees" for each in results if each.explanations
    )
    assert f"bear it out for {agreeing}" in page.inner_text("#trust")
    assert f"bear it out for {agreeing / advised:.0%} of them" in answer
    assert "later" in page.inner_text("#trust")
    assert page.locator("#trust").bounding_box()["y"] < 720


def test_every_listed_case_opens_with_its_explanations_or_the_reason_for_none(page, results):
    assert sorted(listed(page)) == sorted(result.case for result in results)
    page.evaluate("document.querySelectorAll('.opener').forEach((each) => each.click())")
    page.wait_for_function(f"() => document.querySelectorAll('.case').length === {len(results)}")
    shown = dict(zip(listed(page), page.locator(".case").all_text_contents(), strict=True))
    assert {result.status for result in results} >= {"reached", "not_found"}
    for result in results:
        said = [
            text.partition(". ")[0] for text in (result.verdict, *(it.text for it in result.explanations))
        ]
        assert all(words in shown[result.case] for words in said)
        assert all(f"{spent.share:.0%} of the time" in shown[result.case] for spent in result.time_spent[:1])
        assert "counterflow what-if 'my log.csv'" in shown[result.case]
    assert page.locator(".case:has(.timeline .work.real)").count() == len(results)
    assert page.locator(".option:has(.work.changed)").count() == page.locator(".option").count()


def test_the_counterfactual_timeline_ends_where_the_explanation_says(page, results):
    case = featured(page)
    result = next(each for each in results if each.case == page.input_value("#search"))
    ends = case.locator(".timeline").first.locator(".track").last.locator(".work, .goal")
    goal, real, changed = ends.evaluate_all("(all) => all.map((each) => parseFloat(each.style.left))")
    assert changed / real == pytest.approx(result.explanations[0].predicted / result.observed, abs=0.002)
    assert goal / real == pytest.approx(30 * 3600 / result.observed, abs=0.002)


def test_users_text_stays_text(page, results):
    case = next(result.case for result in results if result.case.startswith(MARKUP))
    assert case in opened(page, case).locator("h3").inner_text()
    featured(page)
    assert page.locator("img, u, i, b b").count() == 0
    assert page.locator("script").count() == 2
    assert REWORK in page.locator(".step b").all_inner_texts()
    assert SIZE in page.locator("svg text").all_text_contents()


def test_search_puts_an_exact_id_first_and_says_how_other_cases_stand(page, results):
    missed = {result.case for result in results}
    short = next(case for case in map(str, range(1, 10)) if case in missed)
    for typed in (short, f" Case {short}"):
        page.fill("#search", typed)
        assert listed(page)[0] == short
    met = next(case for case in map(str, range(100, CASES)) if case not in missed)
    page.fill("#search", met)
    assert page.inner_text("#found").startswith(f"Case {met} met the goal")
    page.fill("#search", "9999")
    assert "no case of this log" in page.inner_text("#found")


def test_a_step_a_driver_and_a_lever_filter_the_cases(page, results, study, log):
    events, missed = pd.read_csv(log, dtype=str), {result.case for result in results}
    reworked = {*events.case[events.activity == REWORK]}
    page.locator(".step", has_text=REWORK).click()
    assert {*listed(page)} < missed and {*listed(page)} <= reworked
    page.locator(".step.costly", has_text="Repeated").click()
    assert {*listed(page)} == reworked & missed
    assert "Repeated Test" in page.inner_text("#count")

    page.locator(".choice", has_text="Where").filter(has_not_text="saves").first.click()
    assert {*listed(page)} == {*study.drivers().findings.main_drivers[0].case_ids} & missed
    page.locator(".choice", has_text="saves").first.click()
    assert {*listed(page)} == {result.case for result in results if result.explanations}
    page.click("#clear")
    assert {*listed(page)} == missed


def test_the_table_sorts_by_value(page, results):
    page.get_by_role("button", name="Happened").click()
    took = {result.case: result.observed for result in results}
    assert [took[case] for case in listed(page)] == sorted(took.values())


def test_the_slider_shows_what_a_what_if_gives(page, study):
    case = featured(page)
    slider, seen = case.get_by_role("slider"), set()
    for key in ("Home", "ArrowRight", "ArrowRight"):
        slider.press(key)
        value, outcome = case.locator(".reading b").all_inner_texts()
        assert outcome == study.what_if(page.input_value("#search"), {f"{SIZE}@Plan": value}).predicted_text
        seen.add(outcome)
    assert len(seen) == 3


def test_the_command_runs_beside_the_log_and_gives_the_explanation(page, results, log, monkeypatch, capsys):
    result = next(each for each in results if each.explanations and each.case.startswith(MARKUP))
    case = opened(page, result.case)
    case.get_by_role("button", name="Copy").first.click()
    _, *arguments = shlex.split(page.evaluate("getSelection().toString()"))
    monkeypatch.chdir(log.parent)
    with pytest.raises(SystemExit, match="0"):
        main([*arguments, "--json", "--report", "what-if.html"])
    (tried,) = json.loads(capsys.readouterr().out)["results"]
    best = result.explanations[0]
    assert (tried["changes"], tried["predicted"]) == (best.changes, best.predicted)
    assert best.predicted_text in (log.parent / "what-if.html").read_text(encoding="utf-8")


def test_a_what_if_and_a_single_case_are_shown_in_full_and_name_no_other_case(browse, study, results):
    result = next(each for each in results if each.explanations and MARKUP not in each.case)
    for view in (study.explain(result.case), study.what_if(result.case, {f"{SIZE}@Plan": 2})):
        with browse(view.to_html()) as page:
            assert f"case {result.case}" in page.inner_text("h1")
            assert "would have taken" in page.inner_text(".option")
            assert "Similar cases" in page.inner_text(".evidence")
            assert json.loads(page.text_content("#data")).keys().isdisjoint({"rows", "unlisted"})


def test_it_names_no_folder_and_no_case_that_it_does_not_show(study, results, html, log):
    (holidays := log.parent / "holidays.txt").write_text("2024-12-25\n")
    one = study.replace(holidays=holidays).explain(results[0].case).to_html()
    assert "--holidays holidays.txt" in one and "holidays = &#34;holidays.txt&#34;" in one
    assert "secret folder" not in html + one
    met = {f"{MARKUP}{n}" for n in range(49, CASES, 50)} - {result.case for result in results}
    unquoted = met - {
        case for each in results for it in each.explanations for case in it.evidence["examples"]
    }
    assert met and not any(re.search(rf"u003e{case.removeprefix(MARKUP)}\b", html) for case in unquoted)


def test_settings_without_a_flag_come_from_the_pages_study_file(browse, study, results):
    stepwise = study.replace(limits={f"{SIZE}@Plan": {"step": 2}})
    with browse(stepwise.explain(results[0].case).to_html()) as page:
        assert page.inner_text(".command pre").startswith(
            "counterflow what-if 'my log.csv' --study study.toml --case"
        )
        assert parse_study(page.text_content("#basis pre")) == stepwise.settings


def test_past_its_size_it_keeps_the_worst_and_a_sample_and_says_so(browse, results, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_CASES", 30)
    monkeypatch.setattr(packing, "_MOST_PLAIN", 0)
    by_gap = [result.case for result in sorted(results, key=lambda result: -result.observed)]
    with browse(results.to_html()) as page:
        kept = listed(page)
        assert f"keeps {len(kept)} of the {len(results)} cases" in page.inner_text("#kept")
        assert len(kept) == 30 and {*by_gap[:15]} <= {*kept} and {*by_gap[100:]} & {*kept}
        assert by_gap[0] in opened(page, by_gap[0]).inner_text()
        page.fill("#search", next(case for case in by_gap if case not in kept))
        assert "missed the goal, but is not among" in page.inner_text("#found")


def test_long_cases_stop_at_the_size_of_a_page(monkeypatch):
    monkeypatch.setattr(packing, "_MOST_PLAIN", 50_000)
    monkeypatch.setattr(packing, "_MOST_BYTES", 200_000)
    records = [{"says": np.random.default_rng(n).bytes(200).hex()} for n in range(2000)]
    rows = [[MARKUP]] * len(records)
    chunks, count = packing.chunks(records, rows)
    assert 150_000 < len(packing.as_script([chunks, rows[:count]])) < 201_000
    assert chunks[0] == records[:100] and isinstance(chunks[-1], str) and count == 100 * len(chunks)


def test_the_keyboard_reaches_a_filter_and_opens_a_case(page):
    page.locator(".step").last.press("Enter")
    assert "Went through Close" in page.inner_text("#count")
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(".opener:focus").count():
            break
    page.keyboard.press("Enter")
    page.wait_for_selector(".case")
    assert page.get_attribute(".opener:focus", "aria-expanded") == "true"


@pytest.mark.parametrize("width", [1200, 390])
def test_nothing_is_cut_off_and_no_label_overlaps(browse, html, width):
    with browse(html, viewport={"width": width, "height": 800}) as page:
        featured(page)
        page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate(OVERLAPS) == []
        assert page.is_visible("#sideways") == (width < page.locator(".graph svg").bounding_box()["width"])
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_stands_out_in_both_colour_schemes(browse, html, scheme):
    with browse(html, color_scheme=scheme) as page:
        featured(page)
        found = page.evaluate(CONTRASTS)
    assert {text for text, contrast, _ in found if contrast < 4.5} == {
        "Case's duration"
    }  # on its own dark box
    assert all((paper < 0.2) == (scheme == "dark") for *_, paper in found)


def test_a_printout_is_light_and_says_which_rows_it_shows(browse, html, results):
    with browse(html, color_scheme="dark") as page:
        page.locator(".tile").first.click()
        page.emulate_media(media="print")
        fixable = sum(result.status == "reached" for result in results)
        assert page.inner_text("#count").startswith(f"Showing 15 of {fixable} cases: Fixable")
        assert not page.is_visible("#search")
        assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 39, 51)"


def test_pointing_at_a_feature_traces_its_edges(page):
    page.locator(".graph .mark-node").first.hover()
    assert 0 < page.locator(".graph .faded").count() < page.locator(".graph .mark-edge").count()
