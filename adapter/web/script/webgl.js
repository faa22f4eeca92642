/**
 * Makes WebGL independent of when the browser really draws.
 *
 * A browser clears the drawing buffer after showing it, so a picture would
 * change later pixels. Here the buffer is always kept, and is cleared before
 * the first draw of each frame unless the game asked to keep it.
 * @param {() => number} frame
 * @returns {(real: Base["real"]) => void} to call after each frame
 */
function steadyWebGL(frame) {
  /** @type {WeakMap<object, {clears: boolean, frame: number}>} */
  const contexts = new WeakMap();
  /** @type {Set<WebGLRenderingContext>} those that have drawn since the last wait */
  const busy = new Set();
  let queued = 0;
  let batch = 1;

  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    wrapMethod(prototype, "getContext", (original, canvas, [kind, options]) => {
      if (!/webgl/.test(kind)) return original.call(canvas, kind, options);
      const gl = original.call(canvas, kind, { ...options, preserveDrawingBuffer: true, failIfMajorPerformanceCaveat: false });
      if (gl && !contexts.has(gl)) contexts.set(gl, { clears: !options?.preserveDrawingBuffer, frame: frame() });
      return gl;
    });
  }
  for (const { prototype } of /** @type {any[]} */ ([WebGLRenderingContext, WebGL2RenderingContext])) {
    for (const name of ["clear", "drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"].filter((name) => prototype[name])) {
      const original = prototype[name];
      prototype[name] = function (/** @type {any[]} */ ...args) {
        const state = contexts.get(this);
        if (state && state.frame !== frame() && !this.getParameter(this.FRAMEBUFFER_BINDING)) {
          state.frame = frame();
          busy.add(this);
          if (state.clears) clearDrawingBuffer(this, name === "clear" && !this.isEnabled(this.SCISSOR_TEST) ? args[0] : 0);
        }
        original.apply(this, args);
      };
    }
  }

  // Drawing is queued, and a long queue would land on one frame and look like
  // a hang. Reading a pixel waits for it, about once for each second of work.
  return (real) => {
    if (!busy.size || ++queued < batch) return;
    const start = real.now();
    for (const gl of busy) {
      if (!gl.getParameter(gl.FRAMEBUFFER_BINDING)) gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    }
    batch = Math.min(2 * batch, 16, (1000 * queued) / (real.now() - start + 1));
    queued = 0;
    busy.clear();
  };
}

/**
 * Clears a drawing buffer as the browser would, and leaves the context's state alone.
 * @param {WebGLRenderingContext} gl
 * @param {number} spared the buffers that the game is about to clear itself
 */
function clearDrawingBuffer(gl, spared) {
  const scissor = gl.isEnabled(gl.SCISSOR_TEST);
  gl.disable(gl.SCISSOR_TEST);
  if (!(spared & gl.COLOR_BUFFER_BIT)) {
    const [color, mask] = [gl.getParameter(gl.COLOR_CLEAR_VALUE), gl.getParameter(gl.COLOR_WRITEMASK)];
    gl.clearColor(0, 0, 0, 0);
    gl.colorMask(true, true, true, true);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.clearColor(color[0], color[1], color[2], color[3]);
    gl.colorMask(mask[0], mask[1], mask[2], mask[3]);
  }
  if (!(spared & gl.DEPTH_BUFFER_BIT) && gl.isEnabled(gl.DEPTH_TEST)) gl.clear(gl.DEPTH_BUFFER_BIT);
  if (scissor) gl.enable(gl.SCISSOR_TEST);
}
