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
  const get = Object.getOwnPropertyDescriptor(owner, name)?.get;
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

/**
 * Keeps what the agent needs from the browser before the game can replace it.
 * @param {AgentConfig} config
 * @returns {Base & {beat(): void, called(): void, relisten(): void}}
 */
function makeBase(config) {
  const tell = window.__playwitnessTell ?? (() => {});
  const addListener = window.addEventListener.bind(window);
  const real = {
    setTimeout: window.setTimeout.bind(window),
    clearTimeout: window.clearTimeout.bind(window),
    requestAnimationFrame: window.requestAnimationFrame.bind(window),
    now: performance.now.bind(performance),
  };
  /** @type {[string, (event: any) => void][]} */
  const listeners = [];
  const heard = new Set();
  const noted = new Set();
  let lastBeat = real.now();

  // Opening a document drops the window's listeners.
  const relisten = () => listeners.forEach(([type, listener]) => addListener(type, listener, true));
  for (const name of ["open", "write", "writeln"]) {
    wrapMethod(Document.prototype, name, (original, self, args) => {
      const result = Reflect.apply(original, self, args);
      relisten();
      return result;
    });
  }
  wrapMethod(EventTarget.prototype, "addEventListener", (original, self, args) => {
    heard.add(args[0]);
    return Reflect.apply(original, self, args);
  });
  const asked = `keydown keyup keypress animationstart animationiteration animationend transitionrun transitionstart transitionend
    webkitanimationstart webkitanimationiteration webkitanimationend webkittransitionend
    click dblclick contextmenu dragstart mousedown mouseup mousemove mouseover mouseenter pointerdown pointerup pointermove`.split(/\s+/);
  for (const owner of [window, Document.prototype, HTMLElement.prototype, SVGElement.prototype]) {
    for (const type of asked) wrapSetter(owner, `on${type}`, () => heard.add(type));
  }
  const inMarkup = (/** @type {string} */ type) => document.querySelector(`[on${type}]`);
  // Nobody reads these, and each would cross two process boundaries.
  for (const name of ["log", "info", "debug", "warn", "trace", "table", "dir"]) wrapMethod(console, name, () => {});

  return {
    config,
    real,
    relisten,
    askForFrame: (drawn) => tell(drawn ? "draw" : "paint"),
    listen(type, listener) {
      listeners.push([type, listener]);
      addListener(type, listener, true);
    },
    hears: (type) => [...heard].some((name) => type.test(name)) || asked.some((name) => type.test(name) && inMarkup(name)),
    note(kind, text, source) {
      if (noted.has(text + source)) return;
      noted.add(text + source);
      tell(JSON.stringify({ kind, text, source }));
    },
    // The Go side counts silence from the start of a call, so a short one needs no beat.
    called: () => void (lastBeat = real.now()),
    // Shows the Go side that the page is alive, which tells slow from hung.
    beat() {
      if (real.now() - lastBeat < 100) return;
      lastBeat = real.now();
      tell("");
    },
  };
}
