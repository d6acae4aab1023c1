"""The page in Chromium: input, scaling, sound, saves and errors."""

import shutil
from itertools import groupby
from pathlib import Path

import pytest

from mini_ecs.game import run_game
from mini_ecs.shipping import build_web
from tests.web.browser import opened, python, screenshot, served, visitor, wait_for, wait_until
from tests.web.probe import BLUE, RED, SIZE

SEEN = "driver.runner.director.run.session.loop.world.unique(__import__('probe').Seen)"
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
REFUSALS = """
globalThis.refusing = [];
for (const [{ prototype }, name] of [
  [IDBObjectStore, "put"], [Storage, "setItem"], [IDBTransaction, "commit"],
]) {
  const original = prototype[name];
  prototype[name] = function (...details) {
    if (!refusing.includes(name)) return original.apply(this, details);
    if (name === "commit") return this.abort();
    throw new Error("the disk is full");
  };
}
"""
STORAGE = """
from mini_ecs._files import FileError, write_atomically
folder = driver.runner.director.data_folder
def save(name, text):
    try:
        write_atomically(folder / name, text)
    except FileError as error:
        return str(error)
def read(name):
    return (folder / name).read_text() if (folder / name).exists() else None
"""
PUBLISHED = "https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"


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

    def test_the_browser_keeps_its_reload_keys_unless_the_game_binds_one(self, page):
        cancelled = """(keys) => !document.dispatchEvent(new KeyboardEvent("keydown",
          {key: "r", code: "KeyR", keyCode: 82, cancelable: true, ...keys}))"""
        f5 = {"key": "F5", "code": "F5", "keyCode": 116}
        python(page, "import pygame, probe; pygame.key.stop_text_input()")
        assert page.evaluate(cancelled, {})
        assert not page.evaluate(cancelled, {"ctrlKey": True})
        assert not page.evaluate(cancelled, f5)
        python(page, "driver.runner.director.settings.bindings.rebind(probe.Action.JUMP, 'f5')")
        assert page.evaluate(cancelled, f5)
        assert not page.evaluate(cancelled, f5 | {"ctrlKey": True})

    def test_a_window_that_a_whole_scale_would_leave_mostly_empty_is_filled(self, page):
        page.set_viewport_size({"width": 400, "height": 88})
        page.wait_for_function("canvas.offsetHeight == 88")


class TestStorage:
    @pytest.fixture(scope="class")
    @classmethod
    def tabs(cls, browser, site):
        """Two tabs of one game, the second opened after 0.2.0's page has stored a file."""
        with opened(browser, site, script=REFUSALS) as first:
            wait_for(first, "playing")
            stored(first, "files.put({path: '/saves/probe/old', bytes: Uint8Array.of(0, 255)})")
            second = first.context.new_page()
            second.goto(first.url)
            wait_for(second, "playing")
            for page in (first, second):
                python(page, STORAGE)
            yield first, second

    def test_a_file_from_an_earlier_release_is_there(self, tabs):
        assert python(tabs[1], "(folder / 'old').read_bytes().hex()") == "00ff"

    def test_each_tab_sees_what_the_other_writes_and_deletes(self, tabs):
        for writer, reader, text in ((*tabs, "one"), (*reversed(tabs), "two")):
            assert python(writer, f"save('times', '{text}') or save('{text}', '')") is None
            wait_until(reader, f"read('times') == '{text}'")
        python(tabs[0], "(folder / 'one').unlink()")
        wait_until(tabs[1], "read('one') is None")
        names = {path.rpartition("/")[2] for path in stored(tabs[1])}
        assert names - {".trial", "old"} == {"times", "two"}

    def test_a_file_that_stays_open_is_stored(self, tabs):
        python(tabs[0], "log = open(folder / 'log', 'w'); log.write('so far'); log.flush()")
        wait_until(tabs[1], "read('log') == 'so far'")

    def test_a_save_too_large_for_local_storage_is_kept(self, tabs):
        assert python(tabs[0], "save('large', 'x' * 6_000_000)") is None
        wait_until(tabs[1], "len(read('large') or '') == 6_000_000")
        assert "/saves/probe/large" in stored(tabs[0])

    def test_a_large_save_that_is_over_the_quota_is_an_error_at_once(self, tabs):
        page = tabs[0]
        page.evaluate("""() => new Promise((asked) => {
          navigator.storage.estimate = async () => (setTimeout(asked), {quota: 9e6, usage: 6e6});
        })""")
        assert "No space left" in python(page, "save('large', 'y' * 6_000_000)")
        assert python(page, "read('large')[0]") == "x"
        page.evaluate("""() => new Promise((asked) => {
          navigator.storage.estimate = async () => (setTimeout(asked), {quota: 9e9, usage: 0});
        })""")

    def test_a_large_save_that_is_dropped_later_holds_the_page_until_it_is_stored(self, tabs):
        page = tabs[0]
        may_close = "dispatchEvent(new Event('beforeunload', {cancelable: true}))"
        page.evaluate("refusing = ['commit']")
        python(page, "save('dropped', 'x' * 6_000_000)")
        page.wait_for_selector("#warning:has-text('not keeping saves')")
        assert not page.evaluate(may_close)
        page.evaluate("refusing = []")
        page.wait_for_function(may_close)
        assert "/saves/probe/dropped" in stored(page)

    def test_a_refused_save_is_an_error_in_the_game_and_the_old_file_stays(self, tabs):
        page = tabs[0]
        python(page, "save('best', 'old')")
        page.evaluate("refusing = ['put', 'setItem']")
        assert "No space left" in python(page, "save('best', 'new')")
        assert python(page, "read('best')") == "old"
        page.wait_for_selector("#warning:has-text('the disk is full')")
        page.evaluate("refusing = []")
        assert python(page, "save('best', 'newer')") is None
        page.wait_for_selector("#warning", state="hidden")

    def test_a_save_that_the_database_drops_later_still_survives_a_reload(self, tabs):
        page = tabs[0]
        page.evaluate("refusing = ['commit']")
        assert python(page, "save('late', 'é')") is None
        assert "/saves/probe/late" not in stored(page)
        page.reload()
        wait_for(page, "playing")
        python(page, STORAGE)
        assert python(page, "read('late')") == "é"
        assert "/saves/probe/late" in stored(page)


def stored(page, change=""):
    """Returns the paths in the page's database, after an optional change to its `files`."""
    return page.evaluate(f"""async () => {{
      const done = (request) => new Promise((ok) => (request.onsuccess = () => ok(request.result)));
      const database = await done(indexedDB.open("mini_ecs/probe"));
      const files = database.transaction("files", "readwrite").objectStore("files");
      {change};
      return done(files.getAllKeys());
    }}""")


def test_a_phone_that_is_turned_and_turned_back_is_as_it_was(browser, site):
    upright, turned = {"width": 390, "height": 800}, {"width": 800, "height": 390}
    with opened(browser, site, viewport=upright, is_mobile=True, device_scale_factor=3) as page:
        wait_for(page, "playing")
        before = page.evaluate("canvas.offsetWidth")
        page.set_viewport_size(turned)
        page.wait_for_function(f"canvas.offsetWidth > {upright['width']}")
        page.set_viewport_size(upright)
        page.wait_for_function(f"canvas.offsetWidth == {before} && visualViewport.scale == 1")


def test_a_browser_with_no_sound_device_asks_for_only_one_click(browser, site):
    silent = "Object.defineProperty(BaseAudioContext.prototype, 'state', {get: () => 'suspended'})"
    with opened(browser, site, script=silent) as page:
        wait_for(page, "playing")
        page.wait_for_selector("#hint", state="visible")
        page.mouse.click(100, 100)
        page.wait_for_selector("#hint", state="hidden")


def test_the_default_page_in_an_iframe_plays_with_sound_saves_and_does_not_scroll(
    browser, probe, runtime, tmp_path
):
    """The published runtime's address is answered from the local one, and never contacted."""

    def answer(route):
        file = runtime / route.request.url.removeprefix(PUBLISHED)
        route.fulfill(path=file, headers={"Access-Control-Allow-Origin": "*"})

    with (
        served(build_web(probe, tmp_path).folder) as inner,
        served(tmp_path) as outer,
        visitor(browser, inner, outer) as context,
    ):
        context.route(f"{PUBLISHED}*", answer)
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

        python(game, STORAGE)
        assert python(game, "save('best', '1')") is None
        assert "/saves/probe/best" in stored(game)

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


def test_it_loads_with_progress_and_with_no_storage_a_save_fails(browser, site):
    script = """
      indexedDB.open = () => { throw new Error("storage is blocked"); };
      globalThis.shares = [];
      new MutationObserver(() => shares.push(progress.value))
        .observe(document, {subtree: true, attributeFilter: ["value"]});"""
    with opened(browser, site, script=script) as page:
        wait_for(page, "playing")
        shares = page.evaluate("shares")
        assert shares == sorted(shares)
        assert len({share for share in shares if 0 < share < 1}) > 5
        assert "storage is blocked" in page.inner_text("#warning")
        python(page, STORAGE)
        assert "cannot be written" in python(page, "save('best', '1')")
