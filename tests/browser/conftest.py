from contextlib import ExitStack

import pytest

from benchmarks.driving import chromium, chromium_path, serve_command, serving
from tests.support.browsing import Tab


@pytest.fixture(scope="session")
def browser():
    if chromium_path() is None:
        pytest.skip("no Chromium on PATH; install it, or name a browser in CAMEBENCH_CHROMIUM")
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a tab in a fresh browser. No tab may ask another host for anything, or hit a script error."""
    contexts, faults = [], []

    def open_tab(server, address="", **options):
        context = browser.new_context(viewport={"width": 1366, "height": 768}, **options)
        contexts.append(context)
        context.route(
            lambda url: not url.startswith((server.url, "file:")),
            lambda route: faults.append(route.request.url) or route.abort(),
        )
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("request", lambda request: "planted" in request.url.partition("?")[0] and faults.append(request.url))
        return Tab(context, server).open(address)

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def serve(browser, home):
    """Starts the app on this test's workspace."""
    with ExitStack() as stack:
        yield lambda *options, **environment: stack.enter_context(serving(serve_command(*options), home, environment))


@pytest.fixture(scope="session")
def demo_app(browser, tmp_path_factory):
    """For journeys that change nothing."""
    with serving(serve_command(), tmp_path_factory.mktemp("demo-home")) as server:
        yield server


@pytest.fixture(scope="session")
def real_app(browser, samples, tmp_path_factory):
    with serving(
        serve_command("--data", samples / "encoded_benchmark_codec"), tmp_path_factory.mktemp("real-home")
    ) as server:
        yield server
