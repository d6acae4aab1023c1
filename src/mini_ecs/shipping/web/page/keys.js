// Decides which keys go to the game and which to the browser.

const SCROLLING = /^(Arrow\w+|Space|PageUp|PageDown|Home|End)$/;
const BROWSER_SHORTCUTS = ["r", "l", "+", "=", "-", "0"]; // with Ctrl or Cmd

function isForBrowser(event, isBound) {
  const command = event.ctrlKey || event.metaKey;
  // To reload in place of a game's quick save would lose the player's progress.
  if (event.key === "F5") return command || !isBound("f5");
  if (command) return BROWSER_SHORTCUTS.includes(event.key.toLowerCase());
  return event.key === "F12";
}

/** Call this before SDL starts, so as to hear each key first: SDL cancels all that it hears. */
export function shareKeys(canvas, binds) {
  const state = () => document.body.dataset.state;
  const isBound = (key) => state() === "playing" && binds(key);
  addEventListener(
    "keydown",
    (event) => {
      if (isForBrowser(event, isBound) || state() === "failed" || state() === "ended") {
        event.stopImmediatePropagation();
      } else if (state() === "loading" && SCROLLING.test(event.code)) {
        event.preventDefault(); // Or the page around an iframe scrolls.
      }
    },
    { capture: true },
  );
  // SDL cancels clicks too, so one would not give an iframe the keyboard.
  addEventListener("pointerdown", () => {
    if (state() === "playing") canvas.focus({ preventScroll: true });
  });
}
