/**
 * Returns a function that reports whether the game has handed a canvas to a
 * worker. Our clock does not reach there, so ticks then take real time.
 * @param {Base} base
 */
function watchOffloading(base) {
  let offloaded = false;
  wrapMethod(HTMLCanvasElement.prototype, "transferControlToOffscreen", (original, canvas) => {
    offloaded = true;
    base.note("uncontrolled", "a worker draws the game, and does not stop between steps");
    return original.call(canvas);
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
