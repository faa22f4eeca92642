/**
 * Takes the window's focus away, hides it, and brings it back. A headless browser
 * has no other window to switch to, so the events are ours.
 * @param {Moment} moment holds the state, so that it lasts through a reload
 * @param {Frames} frames
 * @param {() => void} beforeInput
 * @returns {FrameAgent}
 */
function focusOperations(moment, frames, beforeInput) {
  const { hasFocus } = Document.prototype;
  let pretending = false;

  function pretend() {
    if (pretending) return;
    pretending = true;
    wrapMethod(Document.prototype, "hasFocus", (original, self) => !moment.blurred && original.call(self));
    for (const name of ["hidden", "webkitHidden"]) wrapGetter(Document.prototype, name, () => Boolean(moment.hidden));
    for (const name of ["visibilityState", "webkitVisibilityState"]) wrapGetter(Document.prototype, name, () => (moment.hidden ? "hidden" : "visible"));
  }
  if (moment.blurred) pretend();

  /** @param {boolean} blurred */
  function setBlurred(blurred) {
    if (blurred === Boolean(moment.blurred)) return;
    moment.blurred = blurred;
    const active = document.activeElement;
    // Only the innermost frame that has the focus hears of it.
    if (!hasFocus.call(document) || active instanceof HTMLIFrameElement) return;
    if (!blurred) window.dispatchEvent(new FocusEvent("focus"));
    if (active && active !== document.body) {
      active.dispatchEvent(new FocusEvent(blurred ? "blur" : "focus", { composed: true }));
      active.dispatchEvent(new FocusEvent(blurred ? "focusout" : "focusin", { composed: true, bubbles: true }));
    }
    if (blurred) window.dispatchEvent(new FocusEvent("blur"));
  }

  /** @param {boolean} hidden */
  function setHidden(hidden) {
    if (hidden === Boolean(moment.hidden)) return;
    moment.hidden = hidden;
    for (const type of ["visibilitychange", "webkitvisibilitychange"]) document.dispatchEvent(new Event(type, { bubbles: true }));
  }

  return {
    async setFocus(/** @type {{blurred: boolean, hidden: boolean}} */ state) {
      pretend();
      beforeInput();
      // A window loses its focus before it is hidden, and is shown before it gets it back.
      if (state.blurred) setBlurred(true);
      setHidden(state.hidden);
      setBlurred(state.blurred);
      await frames.askChildren("setFocus", state);
    },
  };
}
