/**
 * Stands in for what a headless browser refuses, and stops what would take
 * the run away from the game.
 * @param {Base} base
 */
function guardPage(base) {
  emulateCapture(base, "pointer lock", "pointerlockchange", ["requestPointerLock"], ["exitPointerLock"], ["pointerLockElement"]);
  emulateCapture(
    base,
    "full screen",
    "fullscreenchange",
    ["requestFullscreen", "webkitRequestFullscreen", "webkitRequestFullScreen"],
    ["exitFullscreen", "webkitExitFullscreen", "webkitCancelFullScreen"],
    ["fullscreenElement", "webkitFullscreenElement"],
  );
  emulateDevices(base);
  reportMissing(base);
  blockPopups(base);
  base.listen("click", (event) => {
    const link = event.composedPath().find((/** @type {any} */ node) => node.matches?.("a[href][target=_blank]"));
    if (link) link.target = "_self";
  });
  reportConnections(base);
  base.listen("playing", ({ target }) => {
    if (!(target instanceof HTMLVideoElement) || base.config.realTime) return;
    const source = base.fileURL(target.currentSrc);
    if (target.loop) base.note("uncontrolled", "a looping video plays in real time, so a replay may look different", source);
    else base.hinder("uncontrolled", "a video plays in real time, so it ends later than the game expects", source);
  });
}

/**
 * Makes the requests succeed that would fail only because our browser has no screen or clipboard.
 * @param {Base} base
 */
function emulateDevices(base) {
  const scope = /** @type {any} */ (window);
  /** @type {[className: string, method: string, what: string, result?: () => unknown][]} */
  const requests = [
    ["ScreenOrientation", "lock", "locking the screen's orientation"],
    ["Keyboard", "lock", "locking the keyboard"],
    ["Clipboard", "writeText", "copying to the clipboard"],
    ["WakeLock", "request", "keeping the screen awake", () => standIn("release", {})],
  ];
  for (const [className, method, what, result] of requests) {
    wrapMethod(scope[className]?.prototype, method, async () => {
      base.note("emulated", `${what} was emulated, which does not affect play`);
      return result?.();
    });
  }
}

/**
 * Reports it when the game asks for something that a player may have and our browser lacks.
 * @param {Base} base
 */
function reportMissing(base) {
  const scope = /** @type {any} */ (window);
  /** @type {[className: string, methods: string, what: string][]} */
  const requests = [
    ["MediaDevices", "getUserMedia getDisplayMedia", "a camera or a microphone"],
    ["Geolocation", "getCurrentPosition watchPosition", "the player's location"],
    ["Clipboard", "read readText", "what is on the clipboard"],
    ["XRSystem", "requestSession", "a VR or AR headset"],
    ["SpeechSynthesis", "speak", "a voice to speak with"],
  ];
  for (const [className, methods, what] of requests) {
    const report = () => base.hinder("emulated", `the game asked for ${what}, which this browser lacks, so what needs it will not work`);
    for (const method of methods.split(" ")) beforeMethod(scope[className]?.prototype, method, report);
  }
}

/**
 * Gives the game a closed window in place of a pop-up, since games seldom check for null.
 * @param {Base} base
 */
function blockPopups(base) {
  wrapMethod(window, "open", (original, self, args) => {
    if (/^_(self|top|parent)$/.test(args[1])) return Reflect.apply(original, self, args);
    const url = URL.parse(args[0] || "about:blank", document.baseURI);
    const isOwn = url?.origin === location.origin || url?.protocol === "about:";
    if (isOwn) base.hinder("blocked", "a pop-up of the game's own was blocked, so what it holds cannot be played", base.fileURL(url));
    else base.note("blocked", "a pop-up was blocked", url?.href);
    return standIn("alert blur close focus moveBy moveTo postMessage print resizeBy resizeTo scrollTo stop", {
      closed: true,
      location: standIn("assign reload replace", { href: "about:blank" }),
      document: document.implementation.createHTMLDocument(),
    });
  });
}

/**
 * Returns an event target whose methods do nothing.
 * @param {string} methods
 * @param {object} members
 */
function standIn(methods, members) {
  return Object.assign(new EventTarget(), Object.fromEntries(methods.split(" ").map((name) => [name, async () => {}])), members);
}

/**
 * Emulates a state in which one element has captured something.
 * @param {Base} base
 * @param {string} what
 * @param {string} change the event that announces it
 * @param {string[]} requests
 * @param {string[]} exits
 * @param {string[]} holders
 */
function emulateCapture(base, what, change, requests, exits, holders) {
  /** @type {Element | null} */
  let holder = null;
  const later = window.setTimeout;
  /** @param {Element | null} element */
  function give(element) {
    return new Promise((resolve) =>
      later(() => {
        const changed = holder !== element;
        holder = element;
        if (changed) document.dispatchEvent(new Event(change));
        resolve(undefined);
      }),
    );
  }
  for (const name of requests) {
    wrapMethod(Element.prototype, name, (_, element) => (base.note("emulated", `${what} was emulated, which does not affect play`), give(element)));
  }
  for (const name of exits) wrapMethod(Document.prototype, name, () => give(null));
  for (const name of holders) wrapGetter(Document.prototype, name, () => holder);
  base.listen("keydown", (event) => event.key === "Escape" && holder && give(null));
}

/**
 * Keeps the top document within its origin, and tells `leaving` when another
 * document is about to replace it.
 * @param {Base} base
 * @param {() => void} leaving
 */
function watchNavigation(base, leaving) {
  /** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    const { url, sameDocument } = event.destination;
    if (sameDocument) return;
    if (event.downloadRequest !== null) {
      event.preventDefault();
      return base.note("blocked", `the download of ${event.downloadRequest || "a file"} was blocked, which does not affect play`);
    }
    if (event.cancelable && new URL(url).origin !== location.origin) {
      event.preventDefault();
      return base.note("blocked", "a navigation out of the game was blocked", url);
    }
    // The game's router may yet take it over.
    wrapMethod(event, "intercept", (original, self, args) => ((event.intercepted = true), Reflect.apply(original, self, args)));
    queueMicrotask(() => event.intercepted || event.defaultPrevented || leaving());
  });
}
