/**
 * Notes the start of each sound, under a name that is the same in every run: the
 * URL of its file if it has one, or else what kind of sound it is.
 * @param {Base} base
 * @param {() => number} frame
 */
function watchSounds(base, frame) {
  const maxSounds = 2000; // between two reports; the Go side keeps fewer, and says so
  /** @type {{name: string, tick: number}[]} */
  const started = [];
  /** @type {WeakMap<object, string | undefined>} the name of some bytes, or of the buffer that they were decoded to */
  const names = new WeakMap();
  const note = (/** @type {string} */ name) => started.length < maxSounds && started.push({ name, tick: frame() });

  // A game may fetch its sounds before it makes a context, so these two cannot wait for one.
  wrapMethod(Response.prototype, "arrayBuffer", (original, response) =>
    original.call(response).then((/** @type {ArrayBuffer} */ bytes) => (names.set(bytes, base.fileURL(response.url || "data:")), bytes)),
  );
  wrapGetter(XMLHttpRequest.prototype, "response", (request, original) => {
    const body = original();
    if (body instanceof ArrayBuffer) names.set(body, base.fileURL(request.responseURL));
    return body;
  });
  let hasContext = false;
  wrapClass("AudioContext", () => {
    if (!hasContext) watchSoundNodes(names, note);
    hasContext = true;
  });
  beforeMethod(HTMLMediaElement.prototype, "play", (audio) => {
    // A game plays a sound again by rewinding it, whether or not it has ended.
    if (!(audio instanceof HTMLAudioElement) || (!audio.paused && audio.currentTime > 0)) return;
    const source = sourceOfAudio(audio);
    if (source) note(base.fileURL(source) ?? (source.startsWith("data:") ? `embedded sound of ${source.length} bytes` : "audio element"));
  });

  return () => started.splice(0);
}

/** @param {HTMLMediaElement} audio */
function sourceOfAudio(audio) {
  return audio.src || audio.currentSrc || (audio.querySelector("source")?.src ?? "");
}

/**
 * @param {WeakMap<object, string | undefined>} names
 * @param {(name: string) => void} note
 */
function watchSoundNodes(names, note) {
  // Engines decode a copy, since decoding uses the bytes up.
  wrapMethod(ArrayBuffer.prototype, "slice", (original, bytes, args) => {
    const copy = Reflect.apply(original, bytes, args);
    if (copy.byteLength === bytes.byteLength) names.set(copy, names.get(bytes));
    return copy;
  });
  wrapMethod(BaseAudioContext.prototype, "decodeAudioData", (original, context, args) => {
    const [bytes, decoded, failed] = args;
    const name = names.get(bytes) ?? `decoded sound of ${bytes?.byteLength} bytes`;
    const named = (/** @type {AudioBuffer} */ buffer) => (names.set(buffer, name), buffer);
    const result = original.call(context, bytes, decoded && ((/** @type {AudioBuffer} */ buffer) => decoded(named(buffer))), failed);
    // A game that gave callbacks may ignore the promise, so no new promise may be left to reject.
    return decoded || failed ? (result.then(named, () => {}), result) : result.then(named);
  });

  /** @type {WeakMap<AudioParam, number>} Once a change is scheduled, a parameter's value follows real time. */
  const firstValues = new WeakMap();
  for (const method of ["setValueAtTime", "linearRampToValueAtTime", "exponentialRampToValueAtTime", "setTargetAtTime"]) {
    beforeMethod(AudioParam.prototype, method, (param, [value]) => firstValues.has(param) || firstValues.set(param, method === "setValueAtTime" ? value : param.value));
  }
  beforeMethod(AudioScheduledSourceNode.prototype, "start", (node) => {
    if (!(node instanceof OscillatorNode) || node.context instanceof OfflineAudioContext) return;
    note(`${node.type} tone of ${Math.round(firstValues.get(node.frequency) ?? node.frequency.value)} Hz`);
  });
  beforeMethod(AudioBufferSourceNode.prototype, "start", ({ buffer, context }) => {
    // Engines play a single sample to have the browser allow sound.
    if (!buffer || buffer.length <= 1 || context instanceof OfflineAudioContext) return;
    note(names.get(buffer) ?? `generated sound of ${Math.round(buffer.duration * 1000)} ms`);
  });
}
