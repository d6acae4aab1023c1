// Starts SDL's sound at the first click or key, as browsers allow none before that.

export class Sound {
  #contexts = [];
  #stopped = false;
  #clicked = false;

  /** Make this before SDL starts. SDL does not hand out its audio context, so it is noted here. */
  constructor() {
    if (!globalThis.AudioContext) return;
    const contexts = this.#contexts;
    globalThis.AudioContext = class extends AudioContext {
      constructor(...options) {
        super(...options);
        contexts.push(this);
      }
    };
    for (const name of ["pointerdown", "pointerup", "keydown", "visibilitychange"]) {
      addEventListener(name, () => this.#update(), { capture: true });
    }
    addEventListener("pointerup", () => (this.#clicked ||= contexts.length > 0), { capture: true });
  }

  /** Whether a click may start the sound. With no device, Firefox stays suspended for good. */
  get waiting() {
    return !this.#clicked && this.#contexts.some((context) => context.state === "suspended");
  }

  stop() {
    this.#stopped = true;
    this.#update();
  }

  /** A hidden page gets no frames, so its music pauses with it. */
  #update() {
    for (const context of this.#contexts) {
      if (context.state === "closed") continue;
      if (this.#stopped || document.hidden) context.suspend();
      else context.resume();
    }
  }
}
