"""Times from an input event to the paint that answers it, in Chromium."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.driving import Server, serve_command, serving

EMPTY_APP: list[str | Path] = [
    sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("empty_app.py"), "--runner.postScriptGC=false",
    "--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false",
    "--server.fileWatcherType=none", "--server.port",
]  # fmt: skip
_REPEATS = 11
_WATCH = """selector => {
  const look = () => [...document.querySelectorAll(selector)].map(node => node.outerHTML.slice(0, 600)).join();
  const before = look();
  let start, end, changed = [];
  const begin = event => { start = event.timeStamp; };
  for (const name of ["pointerup", "keydown"]) addEventListener(name, begin, {capture: true, once: true});
  const observer = new MutationObserver(records => {
    for (const {target, addedNodes, type} of records) changed.push(...(type === "childList" ? addedNodes : [target]));
  });
  observer.observe(document.body, {subtree: true, childList: true, characterData: true, attributeFilter: ["class"]});
  const isOnScreen = node => {
    const part = node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement;
    if (!part?.closest(`.cb, ${selector}`)) return false;
    const box = part.getBoundingClientRect(), pane = part.parentElement.closest(".scroll")?.getBoundingClientRect();
    return box.height > 0 && box.bottom > (pane?.top ?? 0) && box.top < Math.min(innerHeight, pane?.bottom ?? 1e9);
  };
  window.painted = new Promise(resolve => {
    let isAnswered = false;
    const check = () => {
      const isAnswer = !isAnswered && start !== undefined && ![before, ""].includes(look());
      if (isAnswer || (isAnswered && changed.some(isOnScreen))) setTimeout(() => { end = performance.now(); });
      [isAnswered, changed] = [isAnswered || isAnswer, []];
      const isIdle = document.querySelector('[data-test-script-state="notRunning"]');
      if (!isIdle || end === undefined || performance.now() < end + 400) return requestAnimationFrame(check);
      observer.disconnect();
      resolve(end - start);
    };
    check();
  });
}"""
_SELECTED_TURN = ".turn.selected > header b"
_PAGES = {
    "Timeline": ".point", "Partitions": ".sides", "Flows": ".sankey", "Questions": ".screen.questions",
    "Runs": ".findings", "Failures": ".detail", "Retrieval": ".trials",
    "Compare": ".verdict", "Experiments": ".standings",
}  # fmt: skip


def _settle(page: Page) -> None:
    page.wait_for_selector('[data-test-script-state="notRunning"]', timeout=120_000)
    page.wait_for_timeout(250)


def time_clicks(
    page: Page, watched: str, act: Callable[[int], object], prepare: Callable[[int], object] = lambda _: None
) -> float:
    """The median in milliseconds until what `watched` selects has changed, and the last change on screen is painted."""
    times = []
    for repeat in range(_REPEATS):
        prepare(repeat)
        _settle(page)
        page.evaluate(_WATCH, watched)
        act(repeat)
        times.append(
            page.evaluate("Promise.race([window.painted, new Promise((_, fail) => setTimeout(fail, 120000))])")
        )
    return float(statistics.median(times))


@contextmanager
def visit(browser: Browser, address: str, ready: str) -> Iterator[Page]:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(address)
    page.wait_for_selector(ready, state="attached", timeout=120_000)
    yield page
    page.close()


def megabytes(server: Server) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def first_paint(browser: Browser, command: list[str | Path], home: Path, ready: str) -> float:
    """Seconds from starting the command to a page that is complete."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        with serving(command, home) as server, visit(browser, server.url, "body") as page:
            page.wait_for_function("ready => document.querySelector(ready)", arg=ready)  # looks at every frame
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def empty_app(browser: Browser, home: Path) -> tuple[float, float]:
    """Its click-to-paint time and its memory."""
    with serving(EMPTY_APP, home) as server, visit(browser, server.url, '[data-testid="stText"]') as page:
        return time_clicks(
            page, '[data-testid="stText"]', lambda _: page.get_by_role("button", name="Click").click()
        ), megabytes(server)


def _app(folder: Path) -> list[str | Path]:
    return serve_command(
        "--data", folder / "encoded", "--run", folder / "runs/bm25.jsonl", "--run", folder / "runs/tracker.jsonl"
    )


def app_clicks(browser: Browser, folder: Path, home: Path) -> dict[str, float]:
    """On the largest trajectory."""
    times = {}
    with (
        serving(_app(folder), home) as server,
        visit(browser, f"{server.url}/timeline?trajectory=traj-12", ".point") as page,
    ):

        def point_at_mark(repeat: int) -> None:
            box = page.locator(".point").nth(repeat * 7).bounding_box()
            if box:
                page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

        def press(_: int) -> None:
            page.mouse.down()
            page.mouse.up()

        def offer(label: str, text: str) -> None:
            page.keyboard.press("Escape")
            page.get_by_role("combobox", name=label).click()
            page.get_by_role("combobox", name=label).fill(text)

        def take(_: int) -> None:
            page.get_by_role("option").filter(has_text=page.locator("input:focus").input_value()).last.click()

        def go(name: str) -> None:
            page.locator("nav").get_by_role("link", name=name).click()

        def alternate(table: str, repeat: int) -> None:
            page.locator(f"{table} a.main").nth(1 + repeat % 2).click()

        def leave(_: int) -> None:
            go("Overview")
            page.wait_for_selector("text=Open other data")

        page.get_by_role("link", name="Later").click()
        times["Next turns"] = time_clicks(
            page, _SELECTED_TURN, lambda _: page.get_by_role("link", name="Later").click()
        )
        times["Click a mark"] = time_clicks(page, _SELECTED_TURN, press, point_at_mark)
        times["Change a filter"] = time_clicks(
            page, ".ytick text", take, lambda repeat: offer("Partition", f"day-{repeat + 10}")
        )
        order = (6, 7, 8, 9, 10, 11, 13, 4, 3, 2, 12)
        times["Change trajectory"] = time_clicks(
            page, ".xtick text, .ytick text", take, lambda repeat: offer("Trajectory", f"traj-{order[repeat]} ")
        )

        def time_page(name: str, shown: str) -> None:
            times[f"Change page: {name}"] = time_clicks(page, shown, lambda _: go(name), leave)

        for name, shown in _PAGES.items():
            time_page(name, shown)
        go("Failures")
        page.wait_for_selector(".detail")
        times["Next failure"] = time_clicks(page, ".count", lambda _: page.keyboard.press("j"))
        go("Retrieval")
        times["Choose a trial"] = time_clicks(page, ".retrieval .selected", partial(alternate, ".trials"))
        times["List a kind of miss"] = time_clicks(page, ".retrieval .selected", partial(alternate, ".kinds"))
        go("Memory")
        for label, text in (("Run", "tracker"), ("Trajectory", "traj-12 ")):  # the run that has notes
            _settle(page)
            offer(label, text)
            take(0)
            page.wait_for_selector(".notes", timeout=120_000)
        _settle(page)
        time_page("Memory", ".notes")
    return times


def app_memory(browser: Browser, folder: Path, home: Path) -> dict[str, float]:
    """The server's resident memory as it is used."""
    sizes = {}
    with serving(_app(folder), home) as server, visit(browser, server.url, "nav") as page:
        for name in ("Partitions", "Flows", "Questions", "Runs", "Memory", "Compare", "Experiments", "Timeline"):
            page.locator("nav").get_by_role("link", name=name).click()
            _settle(page)
        sizes["every page seen"] = megabytes(server)
        for clicks in (250, 500):
            for address, key, shown in (
                ("timeline?trajectory=traj-12", "ArrowRight", _SELECTED_TURN),
                ("failures", "j", ".count"),
            ):
                page.goto(f"{server.url}/{address}")
                page.wait_for_selector(shown)
                for _ in range(125):
                    page.keyboard.press(key)
                    _settle(page)
            sizes[f"{clicks} clicks"] = megabytes(server)
        page.locator("nav").get_by_role("link", name="Runs").click()
        content = (folder / "runs/tracker.jsonl").read_bytes()
        for number in range(1, 21):
            _settle(page)
            page.get_by_role("button", name="Add runs").click()
            page.locator("input[type=file]").first.set_input_files(
                {"name": f"upload-{number}.jsonl", "mimeType": "text/plain", "buffer": content}
            )
            page.get_by_role("button", name="Keep this run").click()
            page.wait_for_selector(f".all-runs >> text=upload-{number}")
            if number % 10 == 0:
                sizes[f"{number} uploads"] = megabytes(server)
    return sizes
