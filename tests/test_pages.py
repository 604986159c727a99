import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import kgharvest as kg
from kgharvest_export import view

HOSTILE = "</script><img src=x onerror=alert(1)>"
SENTENCE = f"Zoë wrote {HOSTILE} once."
GRAPH = kg.Graph(
    [
        kg.Fact("wrote", ("Zoë", HOSTILE), 0.9, evidence=(kg.Evidence("d", 0, 9, SENTENCE, True),)),
        kg.Fact("capital", ("Lima", "Peru"), 0.6),
        kg.Fact("gives", ("cow", "farmer", "milk"), 0.2),
    ],
    {"capital": {"scorer": "m", "prompts": [{"prompt": "{a} rules {b}.", "weight": 1.0}]}},
)


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        opened, trouble = browser.new_context(offline=True).new_page(), []
        opened.on("pageerror", lambda error: trouble.append(error))
        opened.on("request", lambda r: r.url.startswith("http") and trouble.append(r.url))
        expect.set_options(timeout=20_000)
        yield opened
        assert not trouble
        assert not opened.locator("img").count()


def show(page, saveable, folder):
    saveable.save(folder / "page.html")
    page.goto((folder / "page.html").as_uri())
    return page.locator("#facts tr")


def test_filters_and_evidence(page, tmp_path):
    rows = show(page, GRAPH, tmp_path)
    expect(rows).to_have_count(3)
    page.fill("#confidence", "0.5")
    expect(rows).to_have_count(2)
    page.select_option("#relation", "capital")
    expect(rows).to_have_count(1)
    rows.click()
    expect(page.locator("#evidence")).to_contain_text("1.00 {a} rules {b}.")
    page.select_option("#relation", "")
    page.fill("#search", "zoe")
    expect(rows).to_contain_text([HOSTILE])
    expect(rows).to_have_count(1)
    page.wait_for_function("() => !network.physics.options.enabled")
    middle = page.evaluate("network.canvasToDOM(network.body.edges.f0.edgeType.getPoint(0.5))")
    page.click("#drawing", position=middle)
    expect(page.locator("#evidence mark")).to_have_text(["Zoë", HOSTILE])


def test_a_large_graph_draws_a_neighbourhood(page, tmp_path):
    graph = kg.Graph(kg.Fact("r", (f"n{n}.", f"n{n // 7}."), 1 / (n + 1)) for n in range(20_000))
    rows = show(page, graph, tmp_path)
    expect(page.locator("#count")).to_have_text("20000 of 20000 facts match, 120 drawn")
    page.fill("#search", "n19999.")
    expect(rows).to_have_count(1)


def test_a_notebook_shows_the_viewer(page):
    page.set_content(view(GRAPH)._repr_html_())
    expect(page.frame_locator("iframe").locator("#facts tr")).to_have_count(3)


def test_the_report_colours_each_kind_of_error(page, tmp_path):
    gold = kg.Document(SENTENCE, [("a", "r", "b"), ("a", "s", "c"), ("d", "t", "a")], id=HOSTILE)
    predicted = [("a", "r", "b"), ("a", "s", HOSTILE), ("b", "u", "e")]
    show(page, kg.evaluate([predicted], [gold], metrics="t_f1"), tmp_path)
    for kind, cells in {"correct": 2, "substituted": 2, "hallucinated": 1, "omitted": 1}.items():
        expect(page.locator(f"td.{kind}")).to_have_count(cells)
    expect(page.locator("td.substituted b")).to_have_text(["c", HOSTILE])
