/**
 * Makes WebGL independent of when the browser really draws, and spares our
 * software renderer the frames that nobody sees.
 *
 * A browser clears the drawing buffer after showing it, so a picture would
 * change later pixels. Here the buffer is always kept, and is cleared before
 * the first draw of each frame unless the game asked to keep it.
 *
 * That clearing makes the last frame's draws to the screen pointless. So from
 * the first of them on, calls wait in a backlog. The next frame runs it without
 * those draws, and whatever could see their result runs it with them.
 * @param {Base} base
 * @param {() => number} frame
 */
function steadyWebGL(base, frame) {
  /** @type {WeakMap<object, Stage3D>} by context */
  const stages = new WeakMap();
  const canvases = new WeakSet();
  const pacer = makePacer(base, frame);
  const backlog = makeBacklog(pacer.drew);
  const draws = /^(clear$|clearBuffer|draw(Arrays|Elements|RangeElements)|multiDraw|blitFramebuffer)/;
  const setters =
    /^(uniform([1-4]|Matrix)|vertexAttrib|bind(Buffer|Framebuffer|Sampler|Texture|VertexArray)|activeTexture|useProgram|enable|disable|blend|depth|stencil|cullFace|frontFace|colorMask|clear(Color|Depth|Stencil)|viewport|scissor|lineWidth|polygonOffset|pixelStorei|texParameter|buffer(Sub)?Data|flush)/;
  // These neither change nor read what is drawn, so they need not wait for the backlog.
  const unrelated = /^(create|isContextLost|getContextAttributes|getSupportedExtensions|getExtension)/;

  /** @param {Stage3D} stage */
  function beginFrame(stage) {
    stage.frame = frame();
    if (!stage.clears) return;
    backlog.run(stage);
    backlog.add(clearDrawingBuffer, stage.raw, [], stage);
  }

  /**
   * Returns what stands in for a method of a context, or of its extension.
   * @param {string} name
   * @param {Function} original
   * @param {object} [owner] the context, for an extension
   */
  function intercept(name, original, owner) {
    const [isDraw, isSetter, rebinds] = [draws.test(name), setters.test(name), /^(bind|delete)Framebuffer/.test(name)];
    /** @this {any} */
    return function (/** @type {any[]} */ ...args) {
      const stage = stages.get(owner ?? this);
      if (!stage) return original.apply(this, args);
      if (rebinds) followFramebuffer(stage, name, args);
      const onScreen = isDraw && !stage.framebuffer;
      if (onScreen && stage.frame !== frame()) beginFrame(stage);
      const fleeting = onScreen && stage.clears;
      if (isDraw && !fleeting) pacer.drew(stage);
      const mayWait = fleeting || ((isDraw || isSetter) && backlog.isOpen());
      if (mayWait && backlog.add(original, this, args, fleeting ? stage : undefined)) return;
      backlog.run();
      return original.apply(this, args);
    };
  }

  /** @type {Map<object, [string, Function][]>} the browser's own methods, by prototype */
  const originals = new Map();
  prepareWebGL((prototype) => {
    const methods = methodsOf(prototype);
    originals.set(prototype, methods);
    for (const [name, method] of methods) if (!unrelated.test(name)) prototype[name] = intercept(name, method);
    wrapMethod(prototype, "getExtension", (original, gl, args) => {
      const extension = Reflect.apply(original, gl, args);
      for (const [name, method] of extension ? methodsOf(Object.getPrototypeOf(extension)) : []) {
        if (!Object.hasOwn(extension, name) && !unrelated.test(name)) extension[name] = intercept(name, method, gl);
      }
      return extension;
    });
  });

  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    wrapMethod(prototype, "getContext", (original, canvas, [kind, options]) => {
      if (!/webgl/.test(kind)) return original.call(canvas, kind, options);
      const gl = original.call(canvas, kind, { ...options, preserveDrawingBuffer: true, failIfMajorPerformanceCaveat: false });
      if (!gl || stages.has(gl)) return gl;
      const methods = originals.get(Object.getPrototypeOf(gl)) ?? [];
      const raw = Object.create(Object.getPrototypeOf(gl), Object.fromEntries(methods.map(([name, method]) => [name, { value: method.bind(gl) }])));
      stages.set(gl, { raw, clears: !options?.preserveDrawingBuffer, frame: -1, framebuffer: null });
      canvases.add(canvas);
      return gl;
    });
  }
  beforeUsingCanvas((canvas) => canvases.has(canvas) && backlog.run());

  return { develop: () => backlog.run(), isBehind: backlog.isOpen, afterFrame: pacer.pace };
}

/** @type {((prototype: any) => void)[]} */
const webGLPreparers = [];

/**
 * Calls `prepare` with the prototype of each kind of WebGL context, when the game
 * first asks for a context or names its class. Wrapping their hundreds of methods
 * is much of the cost of opening a page, and most pages never use them.
 * @param {(prototype: any) => void} prepare
 */
function prepareWebGL(prepare) {
  webGLPreparers.push(prepare);
  if (webGLPreparers.length > 1) return;
  const classes = { WebGLRenderingContext, WebGL2RenderingContext };
  const define = (/** @type {string} */ name, /** @type {unknown} */ value) => Reflect.defineProperty(window, name, { value, writable: true });
  function start() {
    for (const waiting of webGLPreparers.splice(0)) Object.values(classes).forEach(({ prototype }) => waiting(prototype));
  }
  for (const [name, value] of Object.entries(classes)) {
    Object.defineProperty(window, name, {
      get() {
        start();
        define(name, value);
        return value;
      },
      set: (replacement) => define(name, replacement),
    });
  }
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    beforeMethod(prototype, "getContext", (_, [kind]) => /webgl/.test(kind) && start());
  }
}

/**
 * A WebGL context. `raw` has the browser's own methods, `clears` is unset if the
 * game keeps its drawing buffer, and `frame` is the last that drew to the screen.
 * @typedef {{raw: WebGLRenderingContext, clears: boolean, frame: number, framebuffer: unknown}} Stage3D
 */

/**
 * @param {object} prototype
 * @returns {[string, Function][]}
 */
function methodsOf(prototype) {
  const descriptors = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  return descriptors.flatMap(([name, { value }]) => (typeof value === "function" && name !== "constructor" ? [[name, value]] : []));
}

/**
 * Keeps track of where draws go, which cannot be asked while calls wait.
 * @param {Stage3D} stage
 * @param {string} name
 * @param {any[]} args
 */
function followFramebuffer(stage, name, args) {
  if (name === "deleteFramebuffer") {
    if (args[0] === stage.framebuffer) stage.framebuffer = null;
  } else if (args[0] !== WebGL2RenderingContext.READ_FRAMEBUFFER) stage.framebuffer = args[1];
}

/**
 * Calls `before` with a canvas that is about to be read or resized.
 * @param {(canvas: any) => void} before
 */
function beforeUsingCanvas(before) {
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    for (const name of ["toDataURL", "toBlob", "convertToBlob", "transferToImageBitmap"]) {
      wrapMethod(prototype, name, (original, canvas, args) => (before(canvas), Reflect.apply(original, canvas, args)));
    }
    for (const name of ["width", "height"]) {
      const set = Object.getOwnPropertyDescriptor(prototype, name)?.set;
      Object.defineProperty(prototype, name, {
        set(value) {
          before(this);
          set?.call(this, value);
        },
      });
    }
  }
  /** @type {[any, string][]} */
  const readers = [[window, "createImageBitmap"]];
  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) readers.push([prototype, "drawImage"], [prototype, "createPattern"]);
  for (const [owner, name] of readers) {
    const original = owner[name];
    owner[name] = function (/** @type {any[]} */ ...args) {
      before(args[0]);
      return original.apply(this, args);
    };
  }
}

/**
 * Clears a drawing buffer as the browser would, and leaves the context's state alone.
 * @this {WebGLRenderingContext}
 */
function clearDrawingBuffer() {
  const gl = this;
  const scissor = gl.isEnabled(gl.SCISSOR_TEST);
  const names = [gl.COLOR_CLEAR_VALUE, gl.COLOR_WRITEMASK, gl.DEPTH_CLEAR_VALUE, gl.DEPTH_WRITEMASK, gl.STENCIL_CLEAR_VALUE, gl.STENCIL_WRITEMASK];
  const before = names.map((name) => gl.getParameter(name));
  /** @param {any[]} values those of `names` */
  const set = ([color, colorMask, depth, depthMask, stencil, stencilMask]) => {
    gl.clearColor(color[0], color[1], color[2], color[3]);
    gl.colorMask(colorMask[0], colorMask[1], colorMask[2], colorMask[3]);
    gl.clearDepth(depth);
    gl.depthMask(depthMask);
    gl.clearStencil(stencil);
    gl.stencilMaskSeparate(gl.FRONT, stencilMask);
  };
  gl.disable(gl.SCISSOR_TEST);
  set([[0, 0, 0, 0], [true, true, true, true], 1, true, 0, 0xff]);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
  set(before);
  if (scissor) gl.enable(gl.SCISSOR_TEST);
}
