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
  // These fail in a browser with no screen or clipboard, which is our doing.
  const scope = /** @type {any} */ (window);
  wrapMethod(scope.ScreenOrientation?.prototype, "lock", async () => {});
  wrapMethod(scope.Keyboard?.prototype, "lock", async () => {});
  wrapMethod(scope.Clipboard?.prototype, "writeText", async () => {});
  wrapMethod(scope.WakeLock?.prototype, "request", async () => Object.assign(new EventTarget(), { release: async () => {} }));

  wrapMethod(window, "open", (original, self, args) => {
    if (/^_(self|top|parent)$/.test(args[1])) return Reflect.apply(original, self, args);
    base.note("blocked", "a pop-up was blocked", URL.parse(args[0] ?? "", document.baseURI)?.href);
    // Games seldom check for null.
    return standIn("alert blur close focus moveBy moveTo postMessage print resizeBy resizeTo scrollTo stop", {
      closed: true,
      location: standIn("assign reload replace", { href: "about:blank" }),
      document: document.implementation.createHTMLDocument(),
    });
  });
  emulateServiceWorker(base);
  base.listen("click", (event) => {
    const link = event.composedPath().find((/** @type {any} */ node) => node.matches?.("a[href][target=_blank]"));
    if (link) link.target = "_self";
  });

  wrapClass("Worker", (worker, [url]) => {
    const source = String(url).startsWith("blob:") ? undefined : URL.parse(url, document.baseURI)?.href;
    base.note("uncontrolled", "a worker keeps real time and draws its own random numbers", source);
  });
  wrapClass("WebSocket", (socket, args) => {
    if (isReloadChannel(args)) return;
    socket.addEventListener("open", () => {
      base.note("server-write", "the game opened a WebSocket", socket.url);
      base.note("uncontrolled", "a WebSocket's messages arrive in real time", socket.url);
    });
  });
  wrapClass("EventSource", (events) => {
    if (!isReloadChannel([events.url])) base.note("uncontrolled", "an event stream's messages arrive in real time", events.url);
  });
  base.listen("playing", ({ target }) => {
    if (target instanceof HTMLVideoElement) base.note("uncontrolled", "a video plays in real time", target.currentSrc);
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
 * A service worker would outlive the run and answer its requests. The game
 * gets one that installs, as on a first visit, and never takes control.
 * @param {Base} base
 */
function emulateServiceWorker(base) {
  const workers = window.ServiceWorkerContainer?.prototype;
  if (!workers) return;
  /** @type {(registration: object) => void} */
  let activate;
  const ready = new Promise((resolve) => (activate = resolve));
  wrapGetter(workers, "ready", () => ready);
  wrapMethod(workers, "register", async (_, __, [url]) => {
    const scriptURL = new URL(url, document.baseURI).href;
    base.note("emulated", "a service worker was not installed", scriptURL);
    const worker = (/** @type {string} */ state) => standIn("postMessage", { scriptURL, state });
    const registration = (/** @type {object} */ stage) =>
      standIn("showNotification unregister update", {
        scope: new URL(".", scriptURL).href,
        installing: null,
        waiting: null,
        active: null,
        pushManager: { getSubscription: async () => null, subscribe: () => new Promise(() => {}) },
        ...stage,
      });
    activate(registration({ active: worker("activated") }));
    return registration({ installing: worker("installing") });
  });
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
    wrapMethod(Element.prototype, name, (_, element) => (base.note("emulated", `${what} was emulated`), give(element)));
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
      return base.note("blocked", "a download was blocked");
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
