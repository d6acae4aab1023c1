// Scales the canvas to the page, and keeps the page's fullscreen and the game's the same.

const IDLE_MILLISECONDS = 2500; // until the fullscreen button stops covering the game
const LEAST_SHARE = 0.8; // of the width that fits, which a whole scale must reach to be chosen

export class Display {
  #canvas;
  #layout = "";
  #fullscreen = false; // as the game last saw it

  constructor(canvas, button) {
    this.#canvas = canvas;
    button.hidden = !document.fullscreenEnabled;
    button.addEventListener("click", () => {
      this.#request(!document.fullscreenElement);
      canvas.focus({ preventScroll: true });
    });
    let timer;
    const showButton = () => {
      button.classList.add("shown");
      clearTimeout(timer);
      timer = setTimeout(() => button.classList.remove("shown"), IDLE_MILLISECONDS);
    };
    for (const type of ["pointermove", "pointerdown"]) addEventListener(type, showButton);
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** Call this after each frame. */
  follow(driver) {
    this.#fit(driver.pixel_perfect);
    if (driver.fullscreen !== this.#fullscreen) this.#request(driver.fullscreen);
    driver.fullscreen = this.#fullscreen = Boolean(document.fullscreenElement);
  }

  #request(on) {
    if (!document.fullscreenEnabled || on === Boolean(document.fullscreenElement)) return;
    if (!on) return void document.exitFullscreen();
    // A browser refuses until the player has done something, so try once more at the next click.
    const enter = () => document.documentElement.requestFullscreen();
    enter().catch(() => this.#canvas.addEventListener("click", enter, { once: true }));
  }

  /** Work in device pixels, so that a game's pixels are even at any zoom. */
  #fit(pixelPerfect) {
    const { width, height, style } = this.#canvas;
    const ratio = devicePixelRatio;
    // Not innerWidth, which on a phone grows to hold a canvas that is too wide.
    const { clientWidth, clientHeight } = document.documentElement;
    const [across, down] = [Math.round(clientWidth * ratio), Math.round(clientHeight * ratio)];
    const layout = [width, height, across, down, ratio].join();
    if (layout === this.#layout) return;
    this.#layout = layout;
    let scale = Math.min(across / width, down / height);
    if (pixelPerfect && Math.floor(scale) >= scale * LEAST_SHARE) scale = Math.floor(scale);
    const css = (pixels) => `${Math.floor(pixels + 1e-6) / ratio}px`;
    style.width = css(width * scale);
    style.height = css(height * scale);
    style.translate = `${css((across - width * scale) / 2)} ${css((down - height * scale) / 2)}`;
  }
}
