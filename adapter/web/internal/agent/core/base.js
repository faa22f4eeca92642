/**
 * Replaces a method with one that gets the original. The result keeps the
 * original's name and length, and still works with `new`.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => any} around
 */
function wrapMethod(owner, name, around) {
  const original = owner?.[name];
  if (typeof original === "function") owner[name] = new Proxy(original, { apply: around });
}

/**
 * Calls `before` ahead of each call of a method.
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, args: any[]) => unknown} before
 */
function beforeMethod(owner, name, before) {
  wrapMethod(owner, name, (original, self, args) => {
    before(self, args);
    return Reflect.apply(original, self, args);
  });
}

/**
 * Calls `made` with each instance of a global class.
 * @param {string} name
 * @param {(instance: any, args: any[]) => void} made
 */
function wrapClass(name, made) {
  const scope = /** @type {any} */ (window);
  scope[name] &&= new Proxy(scope[name], {
    construct(original, args, target) {
      const instance = Reflect.construct(original, args, target);
      made(instance, args);
      return instance;
    },
  });
}

/**
 * Calls `after` whenever a property has been set.
 * @param {object} owner
 * @param {string} name
 * @param {(self: any, value: any) => void} after
 */
function wrapSetter(owner, name, after) {
  const set = Object.getOwnPropertyDescriptor(owner, name)?.set;
  if (!set) return;
  Object.defineProperty(owner, name, {
    set(value) {
      set.call(this, value);
      after(this, value);
    },
  });
}

/**
 * Replaces what a property reads as.
 * @param {object} owner
 * @param {string} name
 * @param {(self: any, original: () => any) => any} read
 */
function wrapGetter(owner, name, read) {
  const get = owner && Object.getOwnPropertyDescriptor(owner, name)?.get;
  if (!get) return;
  Object.defineProperty(owner, name, {
    get() {
      return read(this, () => get.call(this));
    },
  });
}

/**
 * Yields every element under a root, through open shadow roots.
 * @param {ParentNode} root
 * @returns {Generator<Element>}
 */
function* deepElements(root) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    if (element.shadowRoot) yield* deepElements(element.shadowRoot);
  }
}

/**
 * Reports whether an element is drawn at all, wherever the page is scrolled to.
 * @param {Element} element
 */
function isShown(element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** The browser's own addEventListener, through which a listener does not count as the game's. */
const addOwnListener = EventTarget.prototype.addEventListener;

/** Whether this is a page or a frame, and not a worker. */
const inPage = "document" in window;

/**
 * Keeps what the agent needs from the browser before the game can replace it.
 * @param {AgentConfig} config
 * @param {(message: string) => void} tell sends a message to the Go side
 * @returns {Base}
 */
function makeBase(config, tell) {
  tickMillis = 1000 / config.refreshRate;
  const real = {
    setTimeout: window.setTimeout.bind(window),
    clearTimeout: window.clearTimeout.bind(window),
    requestAnimationFrame: window.requestAnimationFrame.bind(window),
    now: performance.now.bind(performance),
  };
  /** @type {[string, (event: any) => void][]} */
  const listeners = [];
  const noted = new Set();
  let lastBeat = real.now();

  // A touch or a turn of the wheel can be cancelled only if it has a listener that is not passive.
  /** @type {(type: string, listener: (event: any) => void) => void} */
  const addFirst = (type, listener) => addOwnListener.call(window, type, listener, { capture: true, passive: false });
  // Opening a document drops the window's listeners.
  const relisten = () => listeners.forEach(([type, listener]) => addFirst(type, listener));
  for (const name of ["open", "write", "writeln"]) {
    wrapMethod(window.Document?.prototype, name, (original, self, args) => {
      const result = Reflect.apply(original, self, args);
      relisten();
      return result;
    });
  }

  /** @type {(hinders: boolean) => Note} */
  const noter = (hinders) => (kind, text, source) => {
    if (noted.has(text + source)) return;
    noted.add(text + source);
    tell(JSON.stringify({ kind, text, source, hinders }));
  };

  return {
    ...(inPage ? watchListeners() : { hears: () => false, listenersOn: () => [], countListeners: () => 0 }),
    config,
    real,
    tell,
    relisten,
    note: noter(false),
    hinder: noter(true),
    sleep: (millis) => new Promise((resolve) => real.setTimeout(resolve, millis)),
    askForFrame: (drawn) => tell(drawn ? "draw" : "paint"),
    listen(type, listener) {
      listeners.push([type, listener]);
      addFirst(type, listener);
    },
    fileURL(address) {
      const url = URL.parse(String(address), inPage ? document.baseURI : location.href);
      return url?.protocol.startsWith("http") ? url.origin + url.pathname : undefined;
    },
    called: () => void (lastBeat = real.now()),
    beat() {
      if (real.now() - lastBeat < 100) return;
      lastBeat = real.now();
      tell("");
    },
  };
}
