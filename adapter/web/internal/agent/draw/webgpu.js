/**
 * Shows what a game draws with WebGPU. The browser runs WebGPU in software, but
 * with no graphics card it leaves the canvas blank. So the game draws into a
 * texture of ours, which is copied to the canvas when a picture is wanted.
 *
 * Call it before holdLoads, so that our own waits are not the game's holds.
 * @param {Base} base
 * @param {() => number} frame
 */
function showWebGPU(base, frame) {
  const scope = /** @type {any} */ (window);
  const mapAsync = scope.GPUBuffer?.prototype.mapAsync;
  const workDone = scope.GPUQueue?.prototype.onSubmittedWorkDone;
  /** @type {WeakMap<object, object>} by canvas */
  const contexts = new WeakMap();
  /** @type {Set<GPUScreen>} those drawn to since the last picture */
  const stale = new Set();

  /** @param {CanvasRenderingContext2D} pen */
  function makeContext(pen) {
    const { canvas } = pen;
    /** @type {GPUScreen} */
    const screen = { pen, config: null, texture: null, frame: -1 };
    const members = {
      canvas,
      getConfiguration: () => screen.config,
      /** @param {any} config */
      configure(config) {
        Object.assign(screen, { config, frame: -1 });
        if (isReadable(config.format)) base.note("emulated", "WebGPU was drawn in software and copied to its canvas for each picture");
        else base.hinder("emulated", `a WebGPU canvas in the format ${config.format} cannot be shown, so it stays blank`);
      },
      unconfigure: () => void stale.delete(screen),
      getCurrentTexture() {
        const { device, format, viewFormats, usage = scope.GPUTextureUsage.RENDER_ATTACHMENT } = screen.config;
        const size = [canvas.width || 1, canvas.height || 1];
        if (screen.frame !== frame() || screen.texture.width !== size[0] || screen.texture.height !== size[1]) {
          if (screen.frame !== frame()) screen.texture?.destroy();
          screen.texture = device.createTexture({ size, format, viewFormats, usage: usage | scope.GPUTextureUsage.COPY_SRC });
          screen.frame = frame();
        }
        if (isReadable(format)) stale.add(screen);
        return screen.texture;
      },
    };
    return Object.create(scope.GPUCanvasContext.prototype, Object.getOwnPropertyDescriptors(members));
  }
  const isReadable = (/** @type {string} */ format) => /^(bgra|rgba)8unorm$/.test(format);

  wrapMethod(HTMLCanvasElement.prototype, "getContext", (original, canvas, args) => {
    if (args[0] !== "webgpu" || !scope.GPUCanvasContext) return Reflect.apply(original, canvas, args);
    const pen = original.call(canvas, "2d");
    if (pen && !contexts.has(canvas)) contexts.set(canvas, makeContext(pen));
    return contexts.get(canvas) ?? null;
  });

  /** @param {GPUScreen} screen */
  async function copyToCanvas({ pen, config, texture }) {
    const { device } = config;
    const { width, height } = texture;
    const bytesPerRow = Math.ceil(width / 64) * 256;
    const buffer = device.createBuffer({ size: bytesPerRow * height, usage: scope.GPUBufferUsage.COPY_DST | scope.GPUBufferUsage.MAP_READ });
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
    await mapAsync.call(buffer, scope.GPUMapMode.READ);
    const image = new ImageData(new Uint8ClampedArray(buffer.getMappedRange()).slice(), bytesPerRow / 4, height);
    buffer.destroy();
    toCanvasColours(image.data, texture.format === "bgra8unorm", config.alphaMode === "premultiplied");
    pen.putImageData(image, 0, 0);
  }

  return {
    isBehind: () => stale.size > 0,
    /** Waits for the drawing that is queued, so that the queue stays short. */
    finish: () => Promise.allSettled([...stale].map(({ config }) => workDone.call(config.device.queue))),
    async develop() {
      const lost = () => base.hinder("emulated", "a WebGPU canvas could not be read, so a picture of it is out of date");
      for (const screen of stale) await copyToCanvas(screen).catch(lost);
      stale.clear();
    },
  };
}

/**
 * A canvas with a WebGPU context. `texture` is the one that the game got last, in `frame`.
 * @typedef {{pen: CanvasRenderingContext2D, config: any, texture: any, frame: number}} GPUScreen
 */

/**
 * Turns a texture's pixels into a 2D canvas's: red first, and not multiplied by their alpha.
 * @param {Uint8ClampedArray} pixels
 * @param {boolean} blueFirst
 * @param {boolean} hasAlpha
 */
function toCanvasColours(pixels, blueFirst, hasAlpha) {
  for (let i = 0; i < pixels.length; i += 4) {
    const alpha = hasAlpha ? pixels[i + 3] : 255;
    const scale = 255 / (alpha || 255);
    const red = pixels[blueFirst ? i + 2 : i];
    const blue = pixels[blueFirst ? i : i + 2];
    pixels[i] = red * scale;
    pixels[i + 1] *= scale;
    pixels[i + 2] = blue * scale;
    pixels[i + 3] = alpha;
  }
}

/**
 * Reports it when the game gets no WebGPU adapter, or draws where showWebGPU cannot show it.
 * @param {Base} base
 */
function reportMissingGPU(base) {
  wrapMethod(/** @type {any} */ (window).GPU?.prototype, "requestAdapter", async (original, gpu, args) => {
    const adapter = await Reflect.apply(original, gpu, args);
    if (!adapter) base.hinder("emulated", "the game asked for WebGPU and this browser has no adapter, so the game may not draw");
    return adapter;
  });
  beforeMethod(/** @type {any} */ (window).GPUCanvasContext?.prototype, "configure", () =>
    base.hinder("emulated", "the game draws with WebGPU on an OffscreenCanvas, which stays blank in this browser"),
  );
}
