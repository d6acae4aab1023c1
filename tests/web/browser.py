"""Headless Chromium that can reach one local server and nothing else.

The tests and `benchmarks/web.py` share it.
"""

import io
import os
import shutil
import threading
import tomllib
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pygame

from mini_ecs.shipping.web._server import make_server

RUNTIME_VARIABLE = "MINI_ECS_PYODIDE"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--autoplay-policy=document-user-activation-required",  # as in a desktop browser
]
REMOVE_JSPI = "for (const n of ['Suspending', 'Suspender', 'promising']) delete WebAssembly[n];"


def runtime_folder():
    named = os.environ.get(RUNTIME_VARIABLE)
    return Path(named).absolute() if named else None


def samples():
    """The entry point of each game that comes with the library, by name."""
    with (Path(__file__).parents[2] / "pyproject.toml").open("rb") as file:
        return tomllib.load(file)["project"]["entry-points"]["mini_ecs.games"]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    name = os.environ.get("CHROMIUM", "chromium")
    program = shutil.which(name)
    if program is None:
        raise FileNotFoundError(
            f"{name} is not on PATH. Install it, or name a browser in CHROMIUM."
        )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def served(folder, headers=None):
    """Serves a folder, and gives its address. With `headers`, it is not the preview's server."""

    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            for header in headers.items():
                self.send_header(*header)
            super().end_headers()

    if headers:
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
    else:
        server = make_server(folder, 0)
    with server:
        thread = threading.Thread(target=server.serve_forever, args=(0.05,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def visitor(browser, *addresses, **options):
    """A new profile with no JSPI. It fails if a page asks for anything outside `addresses`."""
    options.setdefault("viewport", {"width": 960, "height": 540})
    context = browser.new_context(service_workers="block", **options)
    context.set_default_timeout(120_000)
    context.add_init_script(REMOVE_JSPI)
    refused = []

    def refuse(route):
        refused.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.startswith(addresses), refuse)
    try:
        yield context
    finally:
        context.close()
    assert not refused


def wait_for(page, state):
    """Waits until the page has loaded and then reaches a state, and fails with its error if not."""
    passed = ["loading"] if state == "playing" else ["loading", "playing"]
    page.wait_for_function(
        "passed => document.body?.dataset.state && !passed.includes(document.body.dataset.state)",
        arg=passed,
        timeout=600_000,
    )
    assert page.get_attribute("body", "data-state") == state, page.text_content("#details")


def screenshot(page):
    return pygame.image.load(io.BytesIO(page.screenshot()))


def python(page, code):
    """Runs Python in the page, where `driver` is the game's, and returns its last expression."""
    return page.evaluate(
        "code => { const r = pyodide.runPython(code); return r?.toJs ? r.toJs() : r; }", code
    )


def wait_until(page, condition):
    """Waits until a Python expression is true in the page."""
    page.wait_for_function("code => pyodide.runPython(`bool(${code})`)", arg=condition)


@contextmanager
def opened(browser, folder, query="", script="", **options):
    """A build's page in a new profile, with a script that runs before the page's own."""
    with served(folder) as address, visitor(browser, address, **options) as context:
        context.add_init_script(script)
        page = context.new_page()
        page.goto(address + query)
        yield page
