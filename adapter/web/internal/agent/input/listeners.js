/**
 * Records which events the game listens for, and where.
 * @returns {{hears: Base["hears"], listenersOn: Base["listenersOn"]}}
 */
function watchListeners() {
  const heard = new Set();
  /** @type {WeakMap<object, Map<string, Set<unknown>>>} by target, and then by type */
  const added = new WeakMap();

  beforeMethod(EventTarget.prototype, "addEventListener", (self, [type, listener]) => {
    heard.add(type);
    const target = self ?? window;
    if (target !== window && !(target instanceof Node)) return;
    const types = added.get(target) ?? new Map();
    added.set(target, types.set(type, (types.get(type) ?? new Set()).add(listener)));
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
    listenersOn(target, type) {
      const node = /** @type {any} */ (target);
      // React listens for every event at its root, and keeps the real listeners in each element's props.
      const keys = target === window ? [] : Object.keys(target);
      const isReactRoot = keys.some((key) => key.startsWith("_reactListening"));
      const props = node[keys.find((key) => key.startsWith("__reactProps")) ?? ""] ?? {};
      const prop = Object.keys(props).find((name) => name.toLowerCase() === `on${type.replace("dbl", "double")}`);
      const listeners = isReactRoot ? [] : (added.get(target)?.get(type) ?? []);
      return [...listeners, node[`on${type}`], prop && props[prop]].filter(Boolean);
    },
  };
}

/**
 * Returns a function that lists the inputs which the game may be waiting for,
 * and which we cannot send; adapter.Page.Unsendable.
 *
 * Engines listen to every device whether or not the game uses it. So the wheel,
 * touches and a gamepad count only where nothing listens for a mouse button.
 * @param {Base} base
 */
function watchUnsendable(base) {
  const presses = ["mousedown", "pointerdown"];
  const clicks = [...presses, "mouseup", "pointerup", "click"];
  const wheels = ["wheel", "mousewheel"];
  const touches = ["touchstart", "touchend"];
  let pollsGamepads = false;
  beforeMethod(Navigator.prototype, "getGamepads", () => (pollsGamepads = true));

  /** @type {(target: EventTarget, types: string[], test?: (code: string) => boolean) => boolean} */
  const listens = (target, types, test = (code) => !onlyCancels(code)) =>
    types.some((type) => base.listenersOn(target, type).some((listener) => test(typeof listener === "function" ? sourceOf(listener) : "?")));
  const countsClicks = (/** @type {string} */ code) => /\.detail\s*(===?\s*2|>\s*1|>=\s*2|%\s*2|!==?\s*2|<\s*2)\b|\b2\s*[!=]==?\s*\w+\.detail/.test(code);

  return () => {
    const everywhere = [window, document, document.documentElement, document.body].filter(Boolean);
    const elements = [...deepElements(document)].slice(0, 20_000);
    const surfaces = [...everywhere, ...elements.filter((element) => element.localName === "canvas")];
    /** @type {(test: (target: EventTarget) => boolean) => boolean} */
    const anywhere = (test) => everywhere.some(test) || elements.some((element) => test(element) && isShown(element));
    /** @type {(target: EventTarget, types: string[]) => boolean} */
    const alsoHears = (target, types) => [target, ...surfaces].some((other) => listens(other, types));
    const hearsKeys = base.hears(/^key/);

    const found = [];
    if (anywhere((target) => listens(target, ["dblclick"]) || listens(target, clicks, countsClicks))) found.push("double clicks");
    if (base.hears(/wheel/) && anywhere((target) => listens(target, wheels) && !alsoHears(target, presses))) found.push("the mouse wheel");
    if (hearsKeys) return found;
    if (base.hears(/^touch/) && anywhere((target) => listens(target, touches) && !alsoHears(target, clicks))) found.push("touches");
    if ((pollsGamepads || base.hears(/^gamepad/)) && !alsoHears(window, clicks)) found.push("a gamepad");
    return found;
  };
}

/** @param {Function} listener */
function sourceOf(listener) {
  return Function.prototype.toString.call(listener);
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
