/**
 * Records the keys that arrive, keeps them from scrolling the game out of view, and hides the caret.
 * @param {Base} base
 * @param {() => void} beforeInput
 */
function watchInput(base, beforeInput) {
  /** @type {string[]} */
  let arrived = [];

  for (const type of ["keydown", "keyup"]) {
    base.listen(type, (event) => event.isTrusted && arrived.push(type + event.code));
  }
  for (const type of ["keydown", "keyup", "pointerdown", "pointerup", "pointermove"]) base.listen(type, beforeInput);

  // The browser scrolls on an arrow's keydown and on a space's keypress.
  base.listen("keydown", (event) => event.key?.startsWith("Arrow") && keepInView(event, "input, textarea, select"));
  base.listen("keypress", (event) => event.key === " " && keepInView(event, "input, textarea, select, button, summary"));

  base.listen("wheel", (event) => event.isTrusted && afterGame(event, () => scrollByWheel(event)));

  // A caret blinks in real time. An animation hides it and leaves the DOM alone.
  base.listen("focusin", (event) => {
    const field = event.composedPath()[0];
    if (field.isContentEditable || field.matches?.("input, textarea")) field.animate({ caretColor: "transparent" }, { fill: "forwards" });
  });

  return {
    /** Returns the key events that have arrived since the last call. */
    takeArrived: () => arrived.splice(0),
  };
}

/**
 * Cancels a key's scrolling, but only after the game has seen the event, since
 * engines skip one that is already cancelled.
 * @param {KeyboardEvent} event
 * @param {string} users the elements that have a use for the key
 */
function keepInView(event, users) {
  const target = /** @type {HTMLElement} */ (event.composedPath()[0]);
  if (event.isTrusted && !target.isContentEditable && !target.matches?.(users)) afterGame(event, () => event.preventDefault());
}

/**
 * Scrolls in the browser's place, since how far it scrolls depends on when its frames come.
 * @param {WheelEvent} event
 */
function scrollByWheel(event) {
  if (event.defaultPrevented || !event.cancelable) return;
  event.preventDefault();
  const overflowOf = (/** @type {Element} */ element) => getComputedStyle(element).overflowY;
  /** @type {ScrollToOptions} */
  const by = { top: event.deltaY, behavior: "instant" };
  for (const node of event.composedPath()) {
    if (!(node instanceof Element) || node === document.scrollingElement || !/auto|scroll/.test(overflowOf(node))) continue;
    const before = node.scrollTop;
    node.scrollBy(by);
    if (node.scrollTop !== before) return;
  }
  // The window takes its overflow from the root element or, if that sets none, from the body.
  const overflow = [document.documentElement, document.body].filter(Boolean).map(overflowOf).find((value) => value !== "visible");
  if (overflow !== "hidden" && overflow !== "clip") window.scrollBy(by);
}

/**
 * Calls `then` when the game's listeners have had an event that is on its way to them.
 * @param {Event} event
 * @param {() => void} then
 */
function afterGame(event, then) {
  const last = (/** @type {Event} */ seen) => {
    if (seen === event && (seen.cancelBubble || seen.currentTarget === window)) then();
  };
  for (const node of event.composedPath()) addOwnListener.call(node, event.type, last, { once: true, passive: false });
}

/**
 * Gives the keyboard to the game, as a player's first click would, unless
 * something already has it.
 * @param {Base} base
 */
function focusGame(base) {
  if (document.activeElement !== document.body) return;
  const stage = largestStage();
  if (!stage) return;
  const { width, height } = stage.getBoundingClientRect();
  if (stage instanceof HTMLIFrameElement) {
    // A small frame on a page that takes keys itself is an advert.
    if (width * height > 0.4 * window.innerWidth * window.innerHeight || !base.hears(/^key/)) stage.contentWindow?.focus();
    return;
  }
  const holder = /** @type {HTMLElement | null} */ (stage.closest("[tabindex]"));
  holder?.focus({ preventScroll: true });
  if (holder === document.activeElement) holder?.animate({ outlineStyle: "none" }, { fill: "forwards" });
}

/** Returns the largest canvas or frame that is shown. */
function largestStage() {
  let largest;
  let largestArea = 0;
  for (const element of document.querySelectorAll("canvas, iframe")) {
    const { width, height } = element.getBoundingClientRect();
    if (width * height > largestArea && isShown(element)) [largest, largestArea] = [element, width * height];
  }
  return largest;
}

/** Returns the size of viewport that would show the whole game. */
function measureGame() {
  const root = document.documentElement;
  const [width, height] = [window.innerWidth, window.innerHeight];
  const stage = largestStage()?.getBoundingClientRect();
  if (!stage || stage.width * stage.height < 0.1 * width * height) {
    // A page as tall as the window plus its margins would overflow any window.
    const beyond = (/** @type {number} */ size, /** @type {number} */ shown) => (size > shown + 48 ? size : shown);
    return { width: beyond(root.scrollWidth, width), height: beyond(root.scrollHeight, height) };
  }
  /** @type {(start: number, size: number, shown: number) => number} */
  const needed = (start, size, shown) => {
    if (Math.abs(size - shown) < 1 && start < 48) return shown;
    // What starts above the window is centred, and sticks out as far below.
    return start < 0 ? Math.max(size, shown - 2 * start) : start + size;
  };
  const fit = { width: needed(stage.left + window.scrollX, stage.width, width), height: needed(stage.top + window.scrollY, stage.height, height) };
  for (const control of document.querySelectorAll("button, input, select")) {
    const { bottom } = control.getBoundingClientRect();
    if (isShown(control) && bottom < stage.bottom + 160 && stage.height !== height) fit.height = Math.max(fit.height, bottom + 8);
  }
  return { width: Math.ceil(fit.width), height: Math.ceil(fit.height) };
}
