"""The page in Chromium: input, scaling, sound, saves and errors."""

import json
import shutil
from itertools import groupby
from pathlib import Path

import pytest

from mini_ecs.game import run_game
from mini_ecs.shipping.web import build_web
from tests.web.browser import opened, python, screenshot, served, visitor, wait_for, wait_until
from tests.web.probe import BLUE, RED, SIZE

SEEN = "driver.runner.run.session.loop.world.unique(__import__('probe').Seen)"
FAKE_PAD = """
globalThis.pad = {
  id: "Test pad", index: 0, connected: true, mapping: "standard", timestamp: 1, axes: [0, 0, 0, 0],
  buttons: Array.from({ length: 17 }, () => ({ pressed: false, value: 0 })),
};
navigator.getGamepads = () => [pad];
"""
NOTE_SOUND = """
const { createScriptProcessor } = AudioContext.prototype;
AudioContext.prototype.createScriptProcessor = function (...options) {
  globalThis.audio = this;
  const node = createScriptProcessor.apply(this, options);
  node.addEventListener("audioprocess", ({ outputBuffer }) => {
    setTimeout(() => (globalThis.heard ||= outputBuffer.getChannelData(0)[0]));
  });
  return node;
};
"""


@pytest.fixture(scope="module")
def site(probe, runtime, tmp_path_factory):
    return build_web(probe, tmp_path_factory.mktemp("dist"), runtime=runtime).folder


class TestAPageThatIsPlaying:
    @pytest.fixture(scope="class")
    @classmethod
    def page(cls, browser, site):
        with opened(browser, site, script=FAKE_PAD, device_scale_factor=1.25) as page:
            wait_for(page, "playing")
            yield page

    def test_the_title_is_text(self, page, probe):
        assert page.title() == page.text_content("h1") == probe.title

    @pytest.mark.parametrize(("width", "height", "scale"), [(700, 500, 8), (960, 540, 11)])
    def test_every_pixel_is_the_same_whole_size_at_any_zoom(self, page, width, height, scale):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(f"Math.round(canvas.offsetWidth / 80) == {scale}")
        picture = screenshot(page)
        row = [picture.get_at((x, picture.height // 2))[:3] for x in range(picture.width)]
        runs = [(color, len(list(same))) for color, same in groupby(row)]
        assert runs[1:-1] == [(RED, scale), (BLUE, scale)] * (SIZE[0] // 2)

    def test_a_click_arrives_in_the_games_pixels(self, page):
        box = page.locator("canvas").bounding_box()
        page.mouse.click(box["x"] + box["width"] * 0.255, box["y"] + box["height"] * 0.51)
        wait_until(page, f"{SEEN}.clicked")
        assert python(page, f"{SEEN}.clicked") == [25, 30]

    def test_a_pad_presses_and_tilts(self, page):
        jumps = python(page, f"{SEEN}.jumps")
        page.evaluate("pad.buttons[0] = {pressed: true, value: 1}; pad.axes[0] = 0.1")
        page.evaluate("pad.timestamp++")
        wait_until(page, f"{SEEN}.jumps == {jumps + 1}")
        page.evaluate("pad.axes[0] = 1; pad.timestamp++")  # SDL takes a first reading as the rest.
        wait_until(page, f"{SEEN}.right > 0.99")

    def test_typed_text_arrives(self, page):
        python(page, "import pygame; pygame.key.start_text_input()")
        python(page, "driver.runner.app.events()")
        typed = page.evaluate("""() => {
          for (const type of ["keydown", "keypress", "keyup"])
            document.dispatchEvent(new KeyboardEvent(type, {key: "é", charCode: 233}));
          return pyodide.runPython("[e.text for e in pygame.event.get(pygame.TEXTINPUT)]").toJs();
        }""")
        assert typed == ["é"]

    @pytest.mark.parametrize("way", ["button", "F11"])
    def test_the_game_and_the_page_agree_about_fullscreen(self, page, way):
        for on in (True, False):
            if way == "button":
                page.click("#fullscreen")
            else:
                page.keyboard.press(way)
            page.wait_for_function("on => Boolean(document.fullscreenElement) == on", arg=on)
            wait_until(page, f"driver.runner.app.fullscreen == {on}")

    def test_the_fullscreen_button_shows_only_while_the_pointer_is_in_use(self, page):
        has_opacity = "n => getComputedStyle(document.getElementById('fullscreen')).opacity == n"
        page.mouse.move(100, 100)
        page.wait_for_function(has_opacity, arg=0.5)
        page.wait_for_function(has_opacity, arg=0)

    def test_the_browser_keeps_its_reload_key(self, page):
        cancelled = """(keys) => !document.dispatchEvent(new KeyboardEvent("keydown",
          {key: "r", code: "KeyR", keyCode: 82, cancelable: true, ...keys}))"""
        python(page, "import pygame; pygame.key.stop_text_input()")
        assert page.evaluate(cancelled, {})
        assert not page.evaluate(cancelled, {"ctrlKey": True})

    def test_a_save_that_the_browser_refuses_is_reported_and_written_with_the_next(self, page):
        python(page, "folder = driver.runner.data_folder; folder.mkdir(exist_ok=True)")
        write = "(folder / '{}').write_text('x')"
        page.evaluate("""() => {
          const { put } = IDBObjectStore.prototype;
          IDBObjectStore.prototype.put = () => {
            IDBObjectStore.prototype.put = put;
            throw new Error("the disk is full");
          };
        }""")
        python(page, write.format("first"))
        page.wait_for_selector("#warning:has-text('the disk is full')")
        python(page, write.format("second"))
        page.wait_for_selector("#warning", state="hidden")
        assert {"/saves/probe/first", "/saves/probe/second"} <= set(stored(page))

    def test_another_tabs_save_is_left_alone_and_a_deleted_file_goes(self, page):
        stored(page, "files.put({path: '/saves/probe/theirs', bytes: new Uint8Array(1)})")
        python(page, "mine = driver.runner.data_folder / 'mine'; mine.parent.mkdir(exist_ok=True)")
        for change, kept in (("mine.touch()", True), ("mine.unlink()", False)):
            python(page, change)
            page.evaluate("dispatchEvent(new Event('pagehide'))")
            assert ("/saves/probe/mine" in stored(page)) == kept
        assert "/saves/probe/theirs" in stored(page)


def stored(page, change=""):
    """Returns the paths in the page's database, after an optional change to its `files`."""
    return page.evaluate(f"""async () => {{
      const done = (request) => new Promise((ok) => (request.onsuccess = () => ok(request.result)));
      const database = await done(indexedDB.open("mini_ecs/probe"));
      const files = database.transaction("files", "readwrite").objectStore("files");
      {change};
      return done(files.getAllKeys());
    }}""")


def test_a_browser_with_no_sound_device_asks_for_only_one_click(browser, site):
    silent = "Object.defineProperty(BaseAudioContext.prototype, 'state', {get: () => 'suspended'})"
    with opened(browser, site, script=silent) as page:
        wait_for(page, "playing")
        page.wait_for_selector("#hint", state="visible")
        page.mouse.click(100, 100)
        page.wait_for_selector("#hint", state="hidden")


def test_in_an_iframe_a_click_starts_the_sound_and_keys_do_not_scroll(browser, site, tmp_path):
    with (
        served(site) as inner,
        served(tmp_path) as outer,
        visitor(browser, inner, outer) as context,
    ):
        (tmp_path / "index.html").write_text(
            f'<link rel="icon" href="data:,"><body style="height: 5000px"><input>'
            f'<iframe src="{inner}" width="640" height="360" allowfullscreen></iframe>'
        )
        # Playwright's own calls into a frame count as the player's, so wait without one.
        context.add_init_script(
            NOTE_SOUND
            + """new PerformanceObserver(() => setTimeout(
              () => console.log("sound:", audio.state, hint.hidden), 300)
            ).observe({type: "mark"})"""
        )
        page = context.new_page()
        with page.expect_console_message(lambda message: "sound:" in message.text) as first:
            page.goto(outer)
        assert first.value.text == "sound: suspended false"
        game = page.frames[1]
        page.click("input")
        page.mouse.click(500, 200)
        game.wait_for_function("audio.state == 'running' && globalThis.heard && hint.hidden")
        for key in ("Space", "ArrowDown", "PageDown", "End"):
            page.keyboard.press(key)
        wait_until(game, f"{SEEN}.jumps == 1")
        page.wait_for_timeout(500)  # Scrolling is animated.
        assert page.evaluate("scrollY") == 0

        page.keyboard.press("q")
        wait_for(game, "ended")
        game.wait_for_function("audio.state != 'running'")
        assert game.is_visible("text=Play again")


def test_a_crash_shows_its_traceback_and_offers_a_replay_that_repeats_it(browser, site, probe):
    with opened(browser, site) as page:
        wait_for(page, "playing")
        page.keyboard.press("c")
        wait_for(page, "failed")
        assert page.inner_text("#problem") == "The game stopped with an error."
        assert "ZeroDivisionError: <b>no cheese</b>" in page.inner_text("#details")
        with page.expect_download() as download:
            page.click("#replay")
        with pytest.raises(ZeroDivisionError):
            run_game(probe.game, ["--replay", str(download.value.path()), "--headless"])


@pytest.mark.parametrize(
    "pattern", ["game-*.zip", "sound.js", "pyodide/pyodide.mjs", "pyodide/*.wasm", "pyodide/numpy*"]
)
def test_a_missing_file_is_an_error_and_not_a_wait(browser, site, tmp_path, pattern):
    copy = Path(shutil.copytree(site, tmp_path / "site"))
    (missing,) = copy.glob(pattern)
    missing.unlink()
    with opened(browser, copy) as page:
        wait_for(page, "failed")
        assert missing.name.replace("sound", "main") in page.inner_text("#details")


def test_webassembly_that_the_browser_cannot_compile_is_an_error(browser, site, tmp_path):
    copy = Path(shutil.copytree(site, tmp_path / "site"))
    (copy / "pyodide" / "pyodide.asm.wasm").write_bytes(b"junk")
    with opened(browser, copy) as page:
        wait_for(page, "failed")
        assert "cannot run Python" in page.inner_text("#details")


def test_opened_as_a_file_it_says_to_serve_it(browser, site):
    with visitor(browser, site.as_uri()) as context:
        page = context.new_page()
        page.goto((site / "index.html").as_uri())
        wait_for(page, "failed")
        assert "--serve" in page.inner_text("#details")


def test_a_runtime_on_another_origin_loads_with_progress_and_no_storage(
    browser, probe, runtime, tmp_path
):
    """This is the default page, with a local server in place of the published distribution's."""
    folder = build_web(probe, tmp_path).folder
    headers = {"Access-Control-Allow-Origin": "*"}
    with served(runtime, headers) as cdn, served(folder) as address:
        text = (folder / "index.html").read_text("utf-8")
        settings = json.loads(text.partition('application/json">')[2].partition("</")[0])
        (folder / "index.html").write_text(text.replace(settings["runtime"], cdn), "utf-8")
        with visitor(browser, address, cdn) as context:
            context.add_init_script("""
              indexedDB.open = () => { throw new Error("storage is blocked"); };
              globalThis.shares = [];
              new MutationObserver(() => shares.push(progress.value))
                .observe(document, {subtree: true, attributeFilter: ["value"]});""")
            page = context.new_page()
            page.goto(address)
            wait_for(page, "playing")
            shares = page.evaluate("shares")
            assert shares == sorted(shares)
            assert len({share for share in shares if 0 < share < 1}) > 5
            assert "storage is blocked" in page.inner_text("#warning")
