// Loads the game, and plays one frame of it for each of the browser's animation frames.

import { Display } from "./display.js";
import { shareKeys } from "./keys.js";
import { loadPython } from "./loading.js";
import { SaveStore } from "./saves.js";
import { Sound } from "./sound.js";

const DATA_HOME = "/saves";
// The flags of `mini-ecs play` that the address may give, as in ?demo&level=2.
const FLAGS = ["demo", "level", "seed", "headless", "frames"];

const element = (id) => document.getElementById(id);
const settings = JSON.parse(element("settings").textContent);
const canvas = element("canvas");
const display = new Display(canvas, element("fullscreen"));
const sound = new Sound();
let driver;
shareKeys(canvas, (key) => driver.binds(key));

function showProgress(text, share) {
  element("status").textContent = text;
  element("progress").value = share;
}

function showSaveError(error) {
  element("warning").hidden = !error;
  if (error) element("warning").textContent = `This browser is not keeping saves: ${error.message}`;
}

function commandLine() {
  return [...new URLSearchParams(location.search)]
    .filter(([name]) => FLAGS.includes(name))
    .map(([name, value]) => (value ? `--${name}=${value}` : `--${name}`));
}

function offerReplay(text) {
  const link = element("replay");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = `${settings.name}-crash.json`;
  link.hidden = false;
}

/** Resolve once the game has ended. */
function play(driver) {
  return new Promise((resolve, reject) => {
    function frame(milliseconds) {
      try {
        driver.frame(milliseconds / 1000);
        if (!driver.running) return resolve();
        display.follow(driver);
        if (document.body.dataset.state === "loading") {
          document.body.dataset.state = "playing";
          performance.mark("first frame");
          canvas.focus({ preventScroll: true });
        }
        const ready = document.hasFocus() && !sound.waiting;
        if (element("hint").hidden !== ready) element("hint").hidden = ready;
        requestAnimationFrame(frame);
      } catch (error) {
        reject(error);
      }
    }
    requestAnimationFrame(frame);
  });
}

let saves;
const problem = () =>
  document.body.dataset.state === "playing"
    ? "The game stopped with an error."
    : "The game could not start.";
try {
  const pyodide = await loadPython(settings, { XDG_DATA_HOME: DATA_HOME }, showProgress);
  pyodide.canvas.setCanvas2D(canvas);
  saves = await SaveStore.open(pyodide.FS, DATA_HOME, settings.name, showSaveError);
  driver = pyodide.pyimport(settings.driver).Driver();
  // For looking into a running game from the browser's console.
  globalThis.pyodide = pyodide;
  pyodide.globals.set("driver", driver);
  driver.open(settings.game, pyodide.toPy(commandLine()));
  await play(driver);
  if (driver.error) {
    showError(problem(), driver.error);
    if (driver.replay) offerReplay(driver.replay);
  } else {
    element("result").textContent = driver.result;
    document.body.dataset.state = "ended";
  }
} catch (error) {
  console.error(error);
  showError(problem(), error?.message ?? String(error));
} finally {
  saves?.flush();
  sound.stop();
}
