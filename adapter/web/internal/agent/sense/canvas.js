/**
 * A piece of text on a canvas, at a point in the canvas's pixels. It fades as
 * things are painted over it. One character of a number also has a `glyph`.
 * @typedef {{text: string, x: number, y: number, frame: number, opacity: number, glyph?: Glyph}} Writing
 */

/**
 * How a character was drawn, from which its width can be worked out when it is read.
 * @typedef {{font: string, align: string, scale: number}} Glyph
 */

/**
 * The writings on one canvas, oldest first. They are also kept by the square in
 * which they lie, since a game may draw thousands of glyphs in each frame.
 * @param {number} limit beyond which the oldest are forgotten
 */
function makeSheet(limit) {
  /** @type {Set<Writing>} */
  const all = new Set();
  /** @type {Map<number, Set<Writing>>} */
  const squares = new Map();
  const line = (/** @type {number} */ pixels) => Math.floor(Math.max(pixels, 0) / 16);
  const keyOf = (/** @type {number} */ column, /** @type {number} */ row) => row * 4096 + column;
  /** @param {Writing} writing */
  function squareOf({ x, y }) {
    const key = keyOf(line(x), line(y));
    return squares.get(key) ?? /** @type {Set<Writing>} */ (squares.set(key, new Set()).get(key));
  }
  const remove = (/** @type {Writing} */ writing) => (all.delete(writing), squareOf(writing).delete(writing));
  const oldest = () => /** @type {Writing} */ (all.values().next().value);
  return {
    all,
    remove,
    oldest,
    /** @param {Writing} writing */
    add(writing) {
      all.add(writing);
      squareOf(writing).add(writing);
      if (all.size > limit) remove(oldest());
    },
    /** @type {(left: number, top: number, right: number, bottom: number, visit: (writing: Writing) => void) => void} */
    within(left, top, right, bottom, visit) {
      const check = (/** @type {Writing} */ w) => w.x >= left && w.x <= right && w.y >= top && w.y <= bottom && visit(w);
      const [c0, r0, c1, r1] = [line(left), line(top), line(right), line(bottom)];
      if (!((c1 - c0 + 1) * (r1 - r0 + 1) < all.size && c1 < 4096 && r1 < 4096)) return all.forEach(check);
      for (let row = r0; row <= r1; row++) {
        for (let column = c0; column <= c1; column++) squares.get(keyOf(column, row))?.forEach(check);
      }
    },
  };
}

/**
 * Follows text from the 2D canvas on which it is drawn, through copies and
 * textures, and returns a function that lists what a canvas plausibly shows.
 * @param {() => number} frame
 * @param {number} maxWritings on one canvas
 */
function watchCanvases(frame, maxWritings) {
  /** @type {WeakMap<object, ReturnType<typeof makeSheet>>} */
  const writings = new WeakMap();
  const listOf = (/** @type {object} */ canvas) => [...(writings.get(canvas)?.all ?? [])];

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {string} text
   * @param {number} left
   * @param {number} top
   * @param {Glyph} [glyph]
   */
  function write(context, text, left, top, glyph) {
    const { canvas } = context;
    const { a, b, c, d, e, f } = context.getTransform();
    const [x, y] = [a * left + c * top + e, b * left + d * top + f];
    if (!(context.globalAlpha > 0 && x > -canvas.width && x < canvas.width * 1.5 && y > -32 && y < canvas.height + 32)) return;
    let sheet = writings.get(canvas);
    if (!sheet) writings.set(canvas, (sheet = makeSheet(maxWritings)));
    // A shadow or an outline repeats the text, and a counter overwrites itself.
    const near = 3.99;
    sheet.within(x - near, y - near, x + near, y + near, (old) => (old.text === text || old.frame !== frame()) && sheet.remove(old));
    const within = (/** @type {number} */ n, /** @type {number} */ size) => Math.min(Math.max(n, 0), size);
    glyph &&= { ...glyph, scale: glyph.scale * a };
    if (text.trim()) sheet.add({ text, glyph, x: within(x, canvas.width), y: within(y, canvas.height), frame: frame(), opacity: 1 });
  }

  /**
   * Fades the text under a rectangle. Painting, unlike clearing, spares what
   * was written in this frame, which keeps the cost off a game's sprites.
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} rectangle
   * @param {(() => number) | undefined} opacity undefined to clear
   */
  function cover(context, [left, top, width, height], opacity) {
    const sheet = writings.get(context.canvas);
    if (!sheet?.all.size || (opacity && sheet.oldest().frame === frame())) return;
    const { a, b, c, d, e, f } = context.getTransform();
    const [x0, y0] = [a * left + c * top + e, b * left + d * top + f];
    const [x1, y1] = [x0 + a * width + c * height, y0 + b * width + d * height];
    sheet.within(Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1), (writing) => {
      if (opacity && writing.frame === frame()) return;
      writing.opacity *= 1 - (opacity ? opacity() * context.globalAlpha : 1);
      if (writing.opacity <= 0.1) sheet.remove(writing);
    });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {any[]} args those of drawImage
   */
  function copy(context, [image, ...numbers]) {
    const theirs = writings.get(image)?.all.size ? listOf(image) : undefined;
    if (!theirs && !writings.get(context.canvas)?.all.size) return;
    const whole = [0, 0, image.width, image.height];
    const [from, to] = numbers.length === 8 ? [numbers.slice(0, 4), numbers.slice(4)] : [whole, [...numbers, image.width, image.height]];
    cover(context, to, () => 1);
    for (const { text, x, y, glyph } of theirs ?? []) {
      const [u, v] = [(x - from[0]) / from[2], (y - from[1]) / from[3]];
      const scaled = glyph && { ...glyph, scale: (glyph.scale * to[2]) / from[2] };
      if (u >= 0 && u <= 1 && v >= 0 && v <= 1) write(context, text, to[0] + u * to[2], to[1] + v * to[3], scaled);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {any[]} args those of fillText
   */
  function drawText(context, [value, x, y]) {
    const text = String(value);
    const isOfNumber = text.length === 1 && "0123456789.,:-".includes(text);
    write(context, text, x, y, isOfNumber ? { font: context.font, align: context.textAlign, scale: 1 } : undefined);
  }

  /** @param {CanvasRenderingContext2D} context */
  const fillOpacity = ({ fillStyle }) => (typeof fillStyle === "string" ? Number(/^rgba.*, (.*)\)$/.exec(fillStyle)?.[1] ?? 1) : 1);

  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    for (const name of ["fillText", "strokeText"]) afterDrawing(prototype, name, drawText);
    afterDrawing(prototype, "clearRect", (context, args) => cover(context, args, undefined));
    afterDrawing(prototype, "fillRect", (context, args) => cover(context, args, () => fillOpacity(context)));
    afterDrawing(prototype, "drawImage", copy);
    for (const name of ["reset", "putImageData"]) afterDrawing(prototype, name, (context) => writings.delete(context.canvas));
  }
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    for (const name of ["width", "height"]) wrapSetter(prototype, name, (canvas) => writings.delete(canvas));
  }

  const written = (/** @type {object} */ canvas) => joinGlyphs(listOf(canvas));
  const textured = watchTextures(frame, written);
  return (/** @type {HTMLCanvasElement} */ canvas) => written(canvas).concat(textured(canvas));
}

/**
 * Calls `after` after a drawing method. These run thousands of times a frame,
 * where a plain function costs much less than a proxy.
 * @param {any} prototype
 * @param {string} name
 * @param {(context: any, args: any[]) => void} after
 */
function afterDrawing(prototype, name, after) {
  const original = prototype[name];
  if (!original) return;
  prototype[name] = function (/** @type {any[]} */ ...args) {
    original.apply(this, args);
    after(this, args);
  };
}

/**
 * Follows text into WebGL textures. It counts as shown if its texture was
 * bound for a draw in the last frame that drew anything.
 * @param {() => number} frame
 * @param {(canvas: object) => string[]} written
 */
function watchTextures(frame, written) {
  /** @typedef {{unit: number, bound: Map<number, object>, drawn: Set<object>, frame: number}} Stage */
  /** @type {WeakMap<object, Stage>} by canvas */
  const stages = new WeakMap();
  /** @type {WeakMap<object, string[]>} by texture */
  const texts = new WeakMap();

  /** @param {WebGLRenderingContext} gl */
  function stageOf({ canvas }) {
    let stage = stages.get(canvas);
    if (!stage) stages.set(canvas, (stage = { unit: 0, bound: new Map(), drawn: new Set(), frame: -1 }));
    return stage;
  }
  /** @param {WebGLRenderingContext} gl */
  function begin(gl) {
    const stage = stageOf(gl);
    if (stage.frame !== frame()) stage.drawn.clear();
    stage.frame = frame();
    return stage;
  }

  prepareWebGL((prototype) => {
    afterDrawing(prototype, "activeTexture", (gl, [unit]) => (stageOf(gl).unit = unit - gl.TEXTURE0));
    afterDrawing(prototype, "bindTexture", (gl, [target, texture]) => target === gl.TEXTURE_2D && stageOf(gl).bound.set(stageOf(gl).unit, texture));
    afterDrawing(prototype, "deleteTexture", (_, [texture]) => texts.delete(texture));
    afterDrawing(prototype, "clear", begin);
    for (const name of ["texImage2D", "texSubImage2D"]) {
      afterDrawing(prototype, name, (gl, args) => {
        const texture = stageOf(gl).bound.get(stageOf(gl).unit);
        if (texture) texts.set(texture, written(args.at(-1)));
      });
    }
    for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"]) {
      afterDrawing(prototype, name, (gl) => {
        const { bound, drawn } = begin(gl);
        bound.forEach((texture) => texts.get(texture)?.length && drawn.add(texture));
      });
    }
  });
  return (/** @type {object} */ canvas) => [...(stages.get(canvas)?.drawn ?? [])].flatMap((texture) => texts.get(texture) ?? []);
}
