/** The OffscreenCanvases whose pixels the page shows. */
const shownCanvases = new WeakSet();

/**
 * Returns a function that reports whether the game has handed a canvas to a
 * worker. The browser shows such a canvas only with its real frames, so the
 * worker keeps real time, and each tick waits for such a frame.
 */
function watchOffloading() {
  let offloaded = false;
  wrapMethod(HTMLCanvasElement.prototype, "transferControlToOffscreen", (original, canvas) => {
    offloaded = true;
    const offscreen = original.call(canvas);
    shownCanvases.add(offscreen);
    return offscreen;
  });
  return () => offloaded;
}

/**
 * Makes the browser look like an older one, on which engines stay on the main thread.
 * @param {Base} base
 */
function forbidOffloading(base) {
  Reflect.deleteProperty(HTMLCanvasElement.prototype, "transferControlToOffscreen");
  Reflect.deleteProperty(window, "OffscreenCanvas");
  base.note("emulated", "OffscreenCanvas was hidden, so that the game runs on our clock and not in a worker");
}
