/**
 * Puts what a game can learn from its sounds on our clock: what time it is,
 * that one has ended, and that more samples are wanted. The sound itself need not
 * keep pace, since it is heard only in a real window.
 * @param {Base} base
 * @param {Clock} clock
 * @param {Holds} holds
 */
function holdAudio(base, clock, holds) {
  const speakers = base.config.window ? makeSpeakers() : undefined;
  /** @type {WeakMap<BaseAudioContext, number>} */
  const births = new WeakMap();
  wrapClass("AudioContext", (context) => {
    births.set(context, clock.now());
    // It starts running a moment later, if the browser allows it.
    if (context.state === "suspended" && base.config.autoplay) holdUntil(holds.start("AudioContext", patience.peer), context, ["statechange"]);
  });
  wrapGetter(BaseAudioContext.prototype, "currentTime", (context, original) => {
    const birth = births.get(context);
    return birth === undefined ? original() : (clock.now() - birth) / 1000;
  });
  for (const name of ["resume", "suspend", "close"]) {
    wrapMethod(AudioContext.prototype, name, (original, context) => {
      const refused = name === "resume" && !base.config.autoplay && !navigator.userActivation.hasBeenActive;
      return refused ? original.call(context) : holds.promise("AudioContext", patience.peer, original.call(context));
    });
  }
  endSourcesOnTime(clock, births);
  processScriptsOnTime(clock);
  playElementsOnTime(base, clock, holds, speakers);
}

/**
 * @param {Clock} clock
 * @param {WeakMap<BaseAudioContext, number>} births
 */
function endSourcesOnTime(clock, births) {
  /** @type {WeakMap<AudioScheduledSourceNode, {timer: number, at: number}>} */
  const endings = new WeakMap();
  /**
   * @param {AudioScheduledSourceNode} node
   * @param {number} at seconds on the context's clock
   */
  function endAt(node, at) {
    const ending = endings.get(node);
    if (!births.has(node.context) || (ending && ending.at <= at)) return;
    clock.cancel(ending?.timer);
    const wait = (at - node.context.currentTime) * 1000;
    endings.set(node, { at, timer: wait < Infinity ? clock.after(() => node.dispatchEvent(new Event("ended")), wait) : 0 });
  }
  /** @param {AudioScheduledSourceNode} node */
  function adopt(node) {
    if (births.has(node.context)) divertEvents(node, ["ended"], () => {});
    return node;
  }
  for (const kind of ["BufferSource", "Oscillator", "ConstantSource"]) {
    wrapMethod(BaseAudioContext.prototype, `create${kind}`, (original, context) => adopt(original.call(context)));
    wrapClass(kind === "BufferSource" ? "AudioBufferSourceNode" : `${kind}Node`, adopt);
  }
  wrapMethod(AudioBufferSourceNode.prototype, "start", (original, node, args) => {
    Reflect.apply(original, node, args);
    const [when = 0, offset = 0, duration = node.loop ? Infinity : (node.buffer?.duration ?? 0) - offset] = args;
    endAt(node, Math.max(when, node.context.currentTime) + duration / node.playbackRate.value);
  });
  wrapMethod(AudioScheduledSourceNode.prototype, "stop", (original, node, args) => {
    Reflect.apply(original, node, args);
    endAt(node, args[0] ?? 0);
  });
}

/**
 * Engines built with Emscripten mix their sound in this callback, and their
 * music, and whatever waits for it, advances only there.
 * @param {Clock} clock
 */
function processScriptsOnTime(clock) {
  wrapMethod(BaseAudioContext.prototype, "createScriptProcessor", (original, context, args) => {
    const node = Reflect.apply(original, context, args);
    const buffer = (channels = 2) => context.createBuffer(Math.max(1, channels), node.bufferSize, context.sampleRate);
    const buffers = { inputBuffer: buffer(args[1]), outputBuffer: buffer(args[2]) };
    const process = () => node.dispatchEvent(new AudioProcessingEvent("audioprocess", { ...buffers, playbackTime: context.currentTime }));
    let timer = 0;
    node.connect = (/** @type {AudioNode} */ destination) => {
      timer ||= clock.after(process, (node.bufferSize / context.sampleRate) * 1000, true);
      return destination;
    };
    node.disconnect = () => (clock.cancel(timer), (timer = 0));
    return node;
  });
}

/**
 * An audio element does not really play: its position follows our clock.
 * @param {Base} base
 * @param {Clock} clock
 * @param {Holds} holds
 * @param {ReturnType<typeof makeSpeakers>} [speakers]
 */
function playElementsOnTime(base, clock, holds, speakers) {
  const media = HTMLMediaElement.prototype;
  /** @type {WeakMap<HTMLMediaElement, {position: number, since?: number, timer?: number}>} */
  const players = new WeakMap();
  /** @param {HTMLMediaElement} audio */
  function position(audio) {
    const { position = 0, since = clock.now() } = players.get(audio) ?? {};
    return position + ((clock.now() - since) / 1000) * audio.playbackRate;
  }
  const playing = (/** @type {HTMLMediaElement} */ audio) => players.get(audio)?.since !== undefined;
  /**
   * @param {HTMLMediaElement} audio
   * @param {number} position
   * @param {boolean} plays
   */
  function put(audio, position, plays) {
    clock.cancel(players.get(audio)?.timer);
    speakers?.(audio, position, plays);
    if (!plays) return void players.set(audio, { position });
    const end = () => {
      put(audio, audio.loop ? 0 : audio.duration, audio.loop);
      if (!audio.loop) announce(audio, "pause", "ended");
    };
    const left = ((audio.duration - position) / audio.playbackRate) * 1000;
    players.set(audio, { position, since: clock.now(), timer: Number.isFinite(left) ? clock.after(end, Math.max(left, 4)) : 0 });
  }
  const announce = (/** @type {HTMLMediaElement} */ audio, /** @type {string[]} */ ...types) =>
    clock.after(() => types.forEach((type) => audio.dispatchEvent(new Event(type))), 0);

  wrapMethod(media, "play", (original, audio) => {
    const allowed = base.config.autoplay || navigator.userActivation.hasBeenActive;
    if (!(audio instanceof HTMLAudioElement) || !allowed || audio.error) return original.call(audio);
    if (playing(audio)) return Promise.resolve();
    put(audio, audio.ended ? 0 : position(audio), true);
    announce(audio, "play", "playing");
    if (audio.readyState > 0) return Promise.resolve();
    // Its length is not known yet.
    audio.preload = "auto";
    holdUntil(holds.start("media", patience.peer), audio, ["loadedmetadata", "error"]);
    audio.addEventListener("loadedmetadata", () => put(audio, position(audio), playing(audio)), { once: true });
    return Promise.resolve();
  });
  wrapMethod(media, "pause", (original, audio) => {
    if (!playing(audio)) return original.call(audio);
    put(audio, position(audio), false);
    announce(audio, "pause");
  });
  wrapGetter(media, "currentTime", (audio, original) => (players.has(audio) ? position(audio) : original()));
  wrapGetter(media, "paused", (audio, original) => (players.has(audio) ? !playing(audio) : original()));
  wrapGetter(media, "ended", (audio, original) => (players.has(audio) ? position(audio) >= audio.duration : original()));
  wrapSetter(media, "currentTime", (audio, to) => players.has(audio) && put(audio, Number(to), playing(audio)));
}
