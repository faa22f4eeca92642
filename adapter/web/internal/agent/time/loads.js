/**
 * Makes a hold of everything that a script can start and then wait for. What
 * the browser loads by itself, such as fonts and modules, the Go side watches.
 * @param {Base} base
 * @param {Holds} holds
 */
function holdLoads(base, holds) {
  /**
   * Returns a hold's name and limit for a URL.
   * @param {unknown} address
   * @returns {[string, number]}
   */
  function source(address) {
    const url = base.fileURL(address);
    if (!url) return ["data", patience.local];
    return [url, base.config.served && url.startsWith(`${location.origin}/`) ? patience.local : patience.server];
  }
  holdFetches(holds, source);
  holdRequests(holds, source);
  if (inPage) holdElements(holds, source);
  holdComputations(holds);
  holdDatabases(holds);
  holdPeers(base, holds);
}

/** @typedef {(address: unknown) => [string, number]} Source */

/**
 * @param {Holds} holds
 * @param {Source} source
 */
function holdFetches(holds, source) {
  wrapMethod(window, "fetch", (original, self, args) =>
    holds.promise(...source(args[0]?.url ?? args[0]), Reflect.apply(original, self, args)),
  );
  for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    wrapMethod(Response.prototype, name, (original, self) => holds.promise(...source(self.url || "data:"), original.call(self), !self.url));
  }
  /** @type {WeakMap<object, string>} the URL behind a body, and behind its reader */
  const urls = new WeakMap();
  wrapGetter(Response.prototype, "body", (response, original) => {
    const body = original();
    const endless = /event-stream|ndjson/.test(response.headers.get("content-type"));
    if (body && response.url && !endless) urls.set(body, response.url);
    return body;
  });
  wrapMethod(ReadableStream.prototype, "getReader", (original, stream, args) => {
    const reader = Reflect.apply(original, stream, args);
    const url = urls.get(stream);
    if (url && !args[0]?.mode) readAhead(reader, (work) => holds.promise(...source(url), work));
    return reader;
  });
}

/**
 * Makes a reader return what arrives promptly as one chunk, since where the
 * network splits a file differs from run to run.
 * @param {ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>} reader
 * @param {(work: Promise<any>) => Promise<any>} hold
 */
function readAhead(reader, hold) {
  const read = reader.read.bind(reader);
  /** @type {ReturnType<typeof read> | undefined} */
  let pending;
  async function gather() {
    const first = await (pending ?? read());
    if (first.done) return first;
    const chunks = [first.value];
    const pause = AbortSignal.timeout(1000);
    const paused = new Promise((resolve) => (pause.onabort = () => resolve(undefined)));
    for (let next; (next = await Promise.race([(pending = read()), paused]))?.value; ) chunks.push(next.value);
    const value = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
    chunks.reduce((at, chunk) => (value.set(chunk, at), at + chunk.length), 0);
    return { done: false, value };
  }
  reader.read = () => hold(gather());
}

/**
 * Makes the browser's own events of some types go to `taken` and not to the
 * game. On a node, our capturing listener runs before the game's. On any other
 * target listeners run in the order added, so this must be called as it is made.
 * @param {EventTarget} target
 * @param {string[]} types
 * @param {(event: any) => void} taken
 * @param {() => unknown} [when]
 * @returns {() => void} undoes it
 */
function divertEvents(target, types, taken, when = () => true) {
  const divert = (/** @type {Event} */ event) => {
    if (!event.isTrusted || !when()) return;
    event.stopImmediatePropagation();
    taken(event);
  };
  for (const type of types) target.addEventListener(type, divert, true);
  return () => types.forEach((type) => target.removeEventListener(type, divert, true));
}

/**
 * @param {Holds} holds
 * @param {Source} source
 */
function holdRequests(holds, source) {
  /** @type {WeakMap<XMLHttpRequest, {url?: unknown, async?: boolean, take?: (event: ProgressEvent) => void, abandon?: () => void}>} */
  const opened = new WeakMap();
  const requests = XMLHttpRequest.prototype;
  wrapClass("XMLHttpRequest", (request) => {
    const types = ["readystatechange", "progress", "load", "error", "timeout", "loadend"];
    divertEvents(request, types, (event) => opened.get(request)?.take?.(event), () => opened.get(request)?.take);
  });
  for (const name of ["open", "abort"]) {
    wrapMethod(requests, name, (original, request, args) => {
      opened.get(request)?.abandon?.();
      opened.set(request, name === "open" ? { url: args[1], async: args.length < 3 || Boolean(args[2]) } : {});
      return Reflect.apply(original, request, args);
    });
  }
  wrapMethod(requests, "send", (original, request, args) => {
    Reflect.apply(original, request, args);
    const state = opened.get(request);
    if (!state?.async) return;
    const finish = holds.start(...source(state.url));
    /** @type {Map<string, ProgressEvent>} the last of each type, in their order */
    const events = new Map();
    state.take = (event) => {
      events.delete(event.type);
      events.set(event.type, event);
      if (event.type === "loadend") finish(() => events.forEach((last, type) => request.dispatchEvent(new ProgressEvent(type, last))));
    };
    state.abandon = () => (events.clear(), finish());
  });
}

/**
 * @param {Holds} holds
 * @param {Source} source
 */
function holdElements(holds, source) {
  /** @type {WeakMap<Element, () => void>} */
  const abandon = new WeakMap();
  wrapSetter(HTMLImageElement.prototype, "src", (image) => {
    abandon.get(image)?.();
    if (!image.getAttribute("src") || image.loading === "lazy" || image.ownerDocument !== document) return;
    const finish = holds.start(...source(image.src));
    let current = true;
    const restore = divertEvents(image, ["load", "error"], ({ type }) => {
      restore();
      finish(() => current && image.dispatchEvent(new Event(type)));
    });
    abandon.set(image, () => ((current = false), restore(), finish()));
  });

  /** @param {HTMLMediaElement} media */
  function holdMedia(media) {
    abandon.get(media)?.();
    if (!media.getAttribute("src") && !media.querySelector("source")) return;
    const finish = holds.start("media", patience.peer);
    for (const type of ["error", "abort", "canplaythrough"]) media.addEventListener(type, () => finish(), { capture: true, once: true });
    // A script may set preload after the source, so it is read only when loading stops.
    media.addEventListener("suspend", () => media.preload === "auto" || finish(), { capture: true, once: true });
    abandon.set(media, finish);
  }
  wrapSetter(HTMLMediaElement.prototype, "src", holdMedia);
  wrapMethod(HTMLMediaElement.prototype, "load", (original, media) => (original.call(media), holdMedia(media)));
  wrapClass("Audio", holdMedia);

  // An empty hold ends the run of frames, so that the Go side waits for the file.
  const interrupt = (/** @type {any} */ element) => holds.start(...source(element.src ?? element.href))();
  wrapSetter(HTMLScriptElement.prototype, "src", interrupt);
  wrapSetter(HTMLIFrameElement.prototype, "src", interrupt);
  wrapSetter(HTMLLinkElement.prototype, "href", interrupt);
}

/** @param {Holds} holds */
function holdComputations(holds) {
  const scope = /** @type {any} */ (window);
  /** @type {[any, string][]} */
  const promising = [
    [window, "createImageBitmap"],
    [WebAssembly, "compile compileStreaming instantiate instantiateStreaming"],
    [scope.HTMLImageElement?.prototype, "decode"],
    [scope.OffscreenCanvas?.prototype, "convertToBlob"],
    [Blob.prototype, "arrayBuffer bytes text"],
    [FontFace.prototype, "load"],
    [Object.getPrototypeOf(scope.document?.fonts ?? scope.fonts), "load"],
    [scope.AudioWorklet && Worklet.prototype, "addModule"],
    [scope.SubtleCrypto?.prototype, "decrypt deriveBits deriveKey digest encrypt importKey sign verify"],
    [scope.CacheStorage?.prototype, "delete has keys match open"],
    [scope.Cache?.prototype, "add addAll delete keys match put"],
    [scope.ServiceWorkerContainer?.prototype, "getRegistration getRegistrations"],
    [scope.ServiceWorkerRegistration?.prototype, "unregister update"],
    [scope.GPU?.prototype, "requestAdapter"],
    [scope.GPUAdapter?.prototype, "requestDevice"],
    [scope.GPUDevice?.prototype, "createComputePipelineAsync createRenderPipelineAsync popErrorScope"],
    [scope.GPUBuffer?.prototype, "mapAsync"],
    [scope.GPUQueue?.prototype, "onSubmittedWorkDone"],
    [scope.GPUShaderModule?.prototype, "getCompilationInfo"],
    [scope.StorageManager?.prototype, "estimate persist persisted"],
  ];
  for (const [owner, names] of promising) {
    for (const name of names.split(" ")) {
      const fed = /Streaming|put/.test(name);
      wrapMethod(owner, name, (original, self, args) => holds.promise(name, patience.local, Reflect.apply(original, self, args), fed));
    }
  }
  wrapMethod(scope.BaseAudioContext?.prototype, "decodeAudioData", (original, context, [data, decoded, failed]) => {
    const result = holds.promise("decodeAudioData", patience.local, original.call(context, data));
    if (decoded || failed) result.then(decoded, failed ?? (() => {}));
    return result;
  });
  wrapMethod(scope.HTMLCanvasElement?.prototype, "toBlob", (original, canvas, [callback, ...rest]) => {
    original.call(canvas, (/** @type {Blob} */ blob) => finish(() => callback(blob)), ...rest);
    const finish = holds.start("toBlob", patience.local);
  });
  for (const name of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
    wrapMethod(FileReader.prototype, name, (original, reader, args) => {
      Reflect.apply(original, reader, args);
      holdUntil(holds.start(name, patience.local), reader, ["loadend"]);
    });
  }
}

/**
 * Finishes a hold at the first of some events, which the game gets as usual.
 * @param {() => void} finish
 * @param {EventTarget} target
 * @param {string[]} types
 */
function holdUntil(finish, target, types) {
  const done = new AbortController();
  for (const type of types) target.addEventListener(type, () => (done.abort(), finish()), { signal: done.signal });
}

/**
 * A database's events cannot be put off, since its transactions live only as
 * long as the event; it keeps them in order itself.
 * @param {Holds} holds
 */
function holdDatabases(holds) {
  /** @type {[object, string, string[]][]} */
  const starters = [
    [IDBFactory.prototype, "open", ["success", "error", "blocked"]],
    [IDBFactory.prototype, "deleteDatabase", ["success", "error", "blocked"]],
    [IDBDatabase.prototype, "transaction", ["complete", "abort"]],
  ];
  for (const [owner, name, ends] of starters) {
    wrapMethod(owner, name, (original, self, args) => {
      const started = Reflect.apply(original, self, args);
      holdUntil(holds.start("IndexedDB", patience.local), started, ends);
      return started;
    });
  }
}
