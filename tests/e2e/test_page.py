"""The page of `report --html`, as Chromium shows it."""

import io
import os
import shutil

import h5py
import numpy as np
import pytest
from described import PEAK, RATE, SLOW_RATE, describe_cluster, describe_timing
from harness import save

webdriver = pytest.importorskip("selenium.webdriver")
Image = pytest.importorskip("PIL.Image")

# The ends and the middle of viridis, as matplotlib has them.
LOWEST, MIDDLE, HIGHEST, OBSTACLE = (68, 1, 84), (33, 145, 140), (253, 231, 37), (200, 200, 200)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for switch in ["headless", "window-size=1280,2000", "disable-dev-shm-usage"]:
        options.add_argument(f"--{switch}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


@pytest.fixture
def show(browser, cpu):
    def open_page(*files):
        cpu.run("report --html page.html", *files)
        browser.get((cpu.folder / "page.html").as_uri())
        assert browser.get_log("browser") == []
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []
        assert browser.execute_script("return document.body.scrollWidth <= innerWidth")
        return browser

    return open_page


def find(parent, selector):
    return parent.find_elements("css selector", selector)


def figures(page):
    return {find(figure, "figcaption")[0].text: figure for figure in find(page, "figure")}


def boxes(page, elements):
    script = "return arguments[0].map(element => element.getBoundingClientRect().toJSON())"
    return page.execute_script(script, elements)


def test_the_field_is_north_up_and_to_scale_with_its_obstacles(cpu, show):
    active = np.ones((30, 40), bool)
    # A notch in the north-west. Closed faces keep the rows from mixing, so u is x's share.
    active[20:, :10] = False
    save(cpu.folder / "in.h5", dict(conductivity_x=1.0, conductivity_y=0.0, active=active))
    sides = "--west dirichlet:0 --east dirichlet:1 --sides neumann:0"
    cpu.run("solve --input in.h5 --dx 3 --dy 2 -o run.h5", sides)

    drawn = figures(show("run.h5"))
    assert list(drawn) == ["The solution, north up", "Convergence"]
    field = drawn["The solution, north up"]
    picture = Image.open(io.BytesIO(find(field, "image")[0].screenshot_as_png)).convert("RGB")
    assert picture.width / picture.height == pytest.approx(2, abs=0.02)
    for row, column, colour in [
        (25, 5, OBSTACLE),
        (25, 15, HIGHEST),
        (5, 0, LOWEST),
        (5, 20, MIDDLE),
    ]:
        place = (column + 0.5) / 40 * picture.width, (1 - (row + 0.5) / 30) * picture.height
        assert picture.getpixel(place) == pytest.approx(colour, abs=5)
    assert "solution, from 0.0125 to 1" in field.text
    assert "obstacle" in field.text


@pytest.mark.parametrize("ranks", [1, 512])
def test_bars_stand_against_the_peak_beside_power_and_temperature(cpu, show, ranks):
    cpu.run("axpby --size 1KiB -o run.h5")
    slow_rank = ranks * 3 // 5
    describe_cluster(cpu.folder / "run.h5", ranks, slow_rank)

    page = show("run.h5")
    drawn = figures(page)
    bars = boxes(page, find(drawn["By rank: memory"], ".bar"))
    (peak,) = boxes(page, find(drawn["By rank: memory"], "path.bound"))
    shares = [bar["height"] / (bar["bottom"] - peak["top"]) for bar in bars]
    rates = np.where(np.arange(ranks) == slow_rank, SLOW_RATE, RATE)
    assert shares == pytest.approx(rates / PEAK, abs=0.01)
    assert min(bar["width"] for bar in bars) >= 1
    assert np.all(np.diff([bar["x"] for bar in bars]) > 0)
    for caption in ["Power over time", "Temperature over time"]:
        (line,) = boxes(page, find(drawn[caption], "path.s0"))
        assert min(line["width"], line["height"]) > 100


@pytest.mark.gpu
def test_a_real_gpu_has_all_its_charts(gpu, show):
    gpu.run("axpby --duration 2s -o run.h5")
    assert len(figures(show("run.h5"))) == 4


def test_draws_scaling_and_efficiency(cpu, show):
    for ranks, rate in [(1, 100), (4, 300), (16, 800)]:
        cpu.run(f"jacobi --nx 40 --sweeps 1 --summary-only -o {ranks}.h5")
        describe_timing(cpu.folder / f"{ranks}.h5", ranks, rate)
    page = show("1.h5 4.h5 16.h5")
    (speedup, first), (efficiency, second) = list(figures(page).items())[:2]
    assert speedup.startswith("Strong scaling at 40 x 40")
    assert efficiency == "Its efficiency, against 1 rank"

    def steps(figure):
        return -np.diff([box["y"] for box in boxes(page, find(figure, "circle"))])

    assert steps(first)[0] / steps(first)[1] == pytest.approx(np.log(3) / np.log(8 / 3), abs=0.01)
    assert steps(second)[0] < 0
    assert steps(second)[0] == pytest.approx(steps(second)[1], abs=0.2)


def test_text_from_files_stays_text(cpu, show):
    text = """"'></title><img src=x><b>&amp;{0}"""
    path = cpu.folder / "<i>&lt;.h5"
    cpu.run("axpby --size 1KiB -o", path)
    describe_cluster(path, 2)
    with h5py.File(path, "r+") as file:
        file.attrs["command_line"] = file["axpby"].attrs["status"] = text
        file["axpby"].attrs[text] = file["axpby/gbytes_per_second"].attrs["units"] = text
        table = file["ranks"][:]
        table["host"] = table["gpu_name"] = text
        file["ranks"][:] = table

    page = show(path)
    assert page.title == "halogrid report on <i>&lt;.h5"
    assert find(page, "img, b, script, h1 i, h2 i") == []
    assert find(page, "dd")[0].text == find(page, "mark")[1].text == text
    assert text in find(page, ".bar title")[0].get_attribute("textContent")
