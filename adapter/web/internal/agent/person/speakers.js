/**
 * Lets a person hear the game. It must be installed before audio.js, which puts
 * sound on our clock, since it works with the browser's own functions.
 * @returns {(audio: HTMLMediaElement, position: number, plays: boolean) => void} plays or pauses an audio element
 */
function makeSpeakers() {
  scheduleInRealTime();
  const { play, pause } = HTMLMediaElement.prototype;
  const seek = Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, "currentTime")?.set;
  /** @type {WeakMap<HTMLMediaElement, HTMLAudioElement>} Copies do the playing, so that the game gets no event in real time. */
  const copies = new WeakMap();
  return (audio, position, plays) => {
    const copy = copies.get(audio) ?? document.createElement("audio");
    copies.set(audio, copy);
    if (!plays) return pause.call(copy);
    const source = sourceOfAudio(audio);
    if (copy.src !== source) copy.setAttribute("src", source);
    Object.assign(copy, { volume: audio.volume, muted: audio.muted, playbackRate: audio.playbackRate });
    seek?.call(copy, position);
    play.call(copy).catch(() => {}); // the game's own element reports a file that cannot be played
  };
}

/** The game names moments by our clock. This turns them into the sound card's. */
function scheduleInRealTime() {
  const realTimeOf = Object.getOwnPropertyDescriptor(BaseAudioContext.prototype, "currentTime")?.get;
  /** @type {AudioContext | undefined} A parameter does not know its context, and games have one. */
  let newest;
  wrapClass("AudioContext", (context) => (newest = context));
  /** @type {[owner: object, methods: string, argument: number][]} */
  const schedulers = [
    [AudioScheduledSourceNode.prototype, "start stop", 0],
    [AudioBufferSourceNode.prototype, "start", 0],
    [AudioParam.prototype, "cancelScheduledValues cancelAndHoldAtTime", 0],
    [AudioParam.prototype, "setValueAtTime linearRampToValueAtTime exponentialRampToValueAtTime setTargetAtTime setValueCurveAtTime", 1],
  ];
  for (const [owner, methods, at] of schedulers) {
    for (const method of methods.split(" ")) {
      wrapMethod(owner, method, (original, self, args) => {
        const context = self.context ?? newest;
        const shifted = args[at] > 0 && context ? args.with(at, Math.max(0, args[at] + realTimeOf?.call(context) - context.currentTime)) : args;
        return Reflect.apply(original, self, shifted);
      });
    }
  }
}
