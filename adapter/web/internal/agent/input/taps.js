/**
 * Makes a click of a tap, on a phone. The touches are the browser's own, but it
 * tells a tap from a long press or a fling by real time. So its gestures are
 * cancelled once the game has seen the touch, and taps are told by our clock.
 * @param {Base} base
 */
function clickOnTaps(base) {
  const limits = { pixels: 15, millis: 500, betweenTaps: 300 };
  /** @type {{start: Touch, at: number} | undefined} the touch that may yet be a tap */
  let tap;
  /** @type {{start: Touch, at: number} | undefined} the tap that the next may double */
  let last;
  /** @type {(a: Touch, b: Touch) => boolean} */
  const near = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) <= limits.pixels;
  /** @type {(type: string, listener: (event: TouchEvent, cancelled: boolean) => void) => void} */
  const on = (type, listener) =>
    base.listen(type, (event) => {
      if (!event.isTrusted) return;
      afterGame(event, () => {
        const cancelled = event.defaultPrevented;
        if (event.cancelable) event.preventDefault();
        listener(event, cancelled);
      });
    });

  on("touchstart", (event, cancelled) => {
    tap = cancelled || event.touches.length > 1 ? undefined : { start: event.changedTouches[0], at: event.timeStamp };
  });
  on("touchmove", (event) => {
    if (tap && !near(tap.start, event.changedTouches[0])) tap = undefined;
  });
  on("touchend", (event, cancelled) => {
    const ended = tap;
    tap = undefined;
    if (!ended || cancelled || event.timeStamp - ended.at > limits.millis) return;
    const doubles = last !== undefined && ended.at - last.at <= limits.betweenTaps && near(last.start, ended.start);
    last = doubles ? undefined : { start: ended.start, at: event.timeStamp };
    clickAt(ended.start, doubles ? 2 : 1);
  });
}

/**
 * Sends the mouse events with which a browser follows a tap.
 * @param {Touch} touch
 * @param {number} detail the count of clicks
 */
function clickAt({ clientX, clientY, screenX, screenY }, detail) {
  let target = document.elementFromPoint(clientX, clientY);
  for (let inner; (inner = target?.shadowRoot?.elementFromPoint(clientX, clientY)) && inner !== target; ) target = inner;
  if (!target || target.closest(":disabled")) return;
  const facts = { clientX, clientY, screenX, screenY, detail, view: window, bubbles: true, cancelable: true, composed: true };
  target.dispatchEvent(new MouseEvent("mousemove", { ...facts, detail: 0 }));
  const takesFocus = target.dispatchEvent(new MouseEvent("mousedown", { ...facts, buttons: 1 }));
  /** @type {HTMLElement | null} */
  const focusable = target.closest("input, textarea, select, button, a[href], [tabindex], [contenteditable]");
  if (takesFocus) focusable?.focus({ preventScroll: true });
  target.dispatchEvent(new MouseEvent("mouseup", facts));
  target.dispatchEvent(new PointerEvent("click", { ...facts, pointerType: "touch" }));
  if (detail === 2) target.dispatchEvent(new MouseEvent("dblclick", facts));
}
