/**
 * The backlog holds the WebGL calls that have been put off, in their order. webgl.js says why.
 * @param {(stage: Stage3D) => void} drew is called for each draw to a screen that could not be skipped
 */
function makeBacklog(drew) {
  const limits = { calls: 100_000, bytes: 64 << 20, argument: 1 << 20 };
  /** @type {{method: Function, self: unknown, args: unknown[], screen?: Stage3D}[]} */
  let calls = [];
  let bytes = 0;

  /**
   * Returns an argument as it is now, or undefined if the call cannot wait: it
   * is too large to copy, or is a mistake that should throw where it was made.
   * @param {any} value
   */
  function snapshot(value) {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.slice();
    if (value.byteLength === undefined) return value[Symbol.toStringTag]?.startsWith("WebGL") ? value : undefined;
    bytes += value.byteLength;
    return value.byteLength <= limits.argument ? value.slice?.(0) : undefined;
  }

  return {
    isOpen: () => calls.length > 0,
    /**
     * Puts a call off, and reports whether it could.
     * @param {Function} method
     * @param {unknown} self
     * @param {unknown[]} given
     * @param {Stage3D} [screen] set for a draw to that context's screen
     */
    add(method, self, given, screen) {
      const args = given.map(snapshot);
      const fits = calls.length < limits.calls && bytes < limits.bytes;
      if (calls.length && !fits) return false;
      if (args.length < method.length || args.includes(undefined)) return false;
      calls.push({ method, self, args, screen });
      return true;
    },
    /**
     * Makes the calls.
     * @param {Stage3D} [cleared] a context whose screen is about to be cleared
     */
    run(cleared) {
      bytes = 0;
      if (!calls.length) return;
      const due = calls;
      calls = [];
      for (const { method, self, args, screen } of due) {
        if (screen && screen === cleared) continue;
        if (screen) drew(screen);
        try {
          method.apply(self, args);
        } catch (error) {
          reportError(error);
        }
      }
    },
  };
}

/**
 * The browser queues drawing, and a long queue would land on one frame and look
 * like a hang. The pacer waits for it, about once for each second of work.
 * @param {Base} base
 * @param {() => number} frame
 */
function makePacer(base, frame) {
  /** @type {Set<Stage3D>} those that have drawn since the last wait */
  const busy = new Set();
  let lastFrame = -1;
  let queued = 0;
  let batch = 1;

  return {
    /** @param {Stage3D} stage */
    drew(stage) {
      busy.add(stage);
      if (lastFrame !== frame()) queued++;
      lastFrame = frame();
    },
    pace() {
      if (queued < batch) return;
      const start = base.real.now();
      for (const { raw: gl } of busy) {
        if (!gl.getParameter(gl.FRAMEBUFFER_BINDING)) gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      }
      batch = Math.max(1, Math.min(2 * batch, 16, (1000 * queued) / (base.real.now() - start + 1)));
      queued = 0;
      busy.clear();
    },
  };
}
