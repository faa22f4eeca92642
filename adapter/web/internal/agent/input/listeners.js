/**
 * Records which events the game listens for, and where.
 * @returns {Pick<Base, "hears" | "listenersOn" | "countListeners">}
 */
function watchListeners() {
  const heard = new Set();
  /** @type {WeakMap<object, Map<string, Map<unknown, any>>>} the options of each listener, by target and then by type */
  const added = new WeakMap();

  beforeMethod(EventTarget.prototype, "addEventListener", (self, [type, listener, options]) => {
    heard.add(type);
    const target = self ?? window;
    if (target !== window && !(target instanceof Node)) return;
    const types = added.get(target) ?? new Map();
    added.set(target, types.set(type, (types.get(type) ?? new Map()).set(listener, options)));
  });
  beforeMethod(EventTarget.prototype, "removeEventListener", (self, [type, listener]) => added.get(self ?? window)?.get(type)?.delete(listener));

  // These can also be listened for through a property or an attribute, such as onclick.
  const handlers = `keydown keyup keypress animationstart animationiteration animationend transitionrun transitionstart transitionend
    webkitanimationstart webkitanimationiteration webkitanimationend webkittransitionend
    click dblclick contextmenu dragstart mousedown mouseup mousemove mouseover mouseenter pointerdown pointerup pointermove
    wheel mousewheel`.split(/\s+/);
  for (const owner of [window, Document.prototype, HTMLElement.prototype, SVGElement.prototype]) {
    for (const type of handlers) wrapSetter(owner, `on${type}`, () => heard.add(type));
  }
  const inMarkup = (/** @type {string} */ type) => document.querySelector(`[on${type}]`);

  return {
    hears: (type) => [...heard].some((name) => type.test(name)) || handlers.some((name) => type.test(name) && inMarkup(name)),
    countListeners(target) {
      // The browser removes these two kinds by itself, without our hearing of it.
      const lasts = (/** @type {any} */ options) => !options?.once && !options?.signal?.aborted;
      return [...(added.get(target)?.values() ?? [])].reduce((count, listeners) => count + [...listeners.values()].filter(lasts).length, 0);
    },
    listenersOn(target, type) {
      const node = /** @type {any} */ (target);
      // React listens for every event at its root, and keeps the real listeners in each element's props.
      const keys = target === window ? [] : Object.keys(target);
      const isReactRoot = keys.some((key) => key.startsWith("_reactListening"));
      const props = node[keys.find((key) => key.startsWith("__reactProps")) ?? ""] ?? {};
      const prop = Object.keys(props).find((name) => name.toLowerCase() === `on${type.replace("dbl", "double")}`);
      const listeners = isReactRoot ? [] : (added.get(target)?.get(type)?.keys() ?? []);
      return [...listeners, node[`on${type}`], prop && props[prop]].filter(Boolean);
    },
  };
}

/**
 * Finds out which inputs the game may be waiting for, beyond keys and clicks.
 * @param {Base} base
 * @param {() => boolean} wantsGamepad
 */
function surveyListeners(base, wantsGamepad) {
  const clicks = ["mousedown", "pointerdown", "mouseup", "pointerup", "click"];
  const touches = ["touchstart", "touchend"];

  /** @type {(target: EventTarget, types: string[], test?: (code: string) => boolean) => boolean} */
  const listens = (target, types, test = (code) => !onlyCancels(code)) =>
    types.some((type) => base.listenersOn(target, type).some((listener) => test(sourceOf(listener))));
  const countsClicks = (/** @type {string} */ code) => /\.detail\s*(===?\s*2|>\s*1|>=\s*2|%\s*2|!==?\s*2|<\s*2)\b|\b2\s*[!=]==?\s*\w+\.detail/.test(code);
  const wholePage = () => [window, document, document.documentElement, document.body].filter(Boolean);
  const someElements = () => [...deepElements(document)].slice(0, 20_000);

  return {
    /** Returns the kinds for adapter.Observation.Listening. */
    listening() {
      const targets = [...wholePage(), ...someElements()];
      const anywhere = (/** @type {string[]} */ types) => targets.some((target) => listens(target, types));
      const kinds = {
        "double-click": anywhere(["dblclick"]) || targets.some((target) => listens(target, clicks, countsClicks)),
        wheel: base.hears(/wheel/) && anywhere(["wheel", "mousewheel"]),
        touch: anywhere([...touches, "pointerdown", "pointerup"]), // a finger makes pointer events too
        pad: wantsGamepad(),
        resize: listens(window, ["resize"]),
        blur: listens(window, ["blur"]),
        hide: [window, document].some((target) => listens(target, ["visibilitychange", "webkitvisibilitychange"])),
      };
      return Object.entries(kinds).flatMap(([kind, heard]) => (heard ? [kind] : []));
    },

    /**
     * Returns the inputs that the game may need and this run's machine lacks; adapter.Page.Unsendable.
     * Engines listen to every device whether or not the game uses it, so these count
     * only where nothing listens for keys or clicks.
     */
    unsendable() {
      if (base.hears(/^key/)) return [];
      const elements = someElements();
      const surfaces = [...wholePage(), ...elements.filter((element) => element.localName === "canvas")];
      const takesClicks = (/** @type {EventTarget} */ target) => [target, ...surfaces].some((other) => listens(other, clicks));
      const needsTouch = (/** @type {EventTarget} */ target) => listens(target, touches) && !takesClicks(target);
      const found = [];
      const mayNeedTouch = !base.config.phone && base.hears(/^touch/);
      if (mayNeedTouch && (wholePage().some(needsTouch) || elements.some((element) => needsTouch(element) && isShown(element)))) found.push("touches");
      if (!base.config.gamepad && wantsGamepad() && !takesClicks(window)) found.push("a gamepad");
      return found;
    },
  };
}

/** @param {any} listener a function, or an object with a handleEvent method */
function sourceOf(listener) {
  const handler = typeof listener === "function" ? listener : listener.handleEvent;
  return typeof handler === "function" ? Function.prototype.toString.call(handler) : "";
}

/**
 * Reports whether a listener does nothing but cancel its event, as many do to
 * keep the page from zooming or scrolling.
 * @param {string} code
 */
function onlyCancels(code) {
  const body = code.replace(/^[^{]*?(=>|\{)/, "");
  return code.length < 200 && !/\w/.test(body.replace(/\w+\.(preventDefault|stop\w*Propagation)\(\)|return|false|!1/g, ""));
}
