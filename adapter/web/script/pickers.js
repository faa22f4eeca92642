/**
 * Keeps the browser from opening a picker in a window of its own, which no
 * picture shows, and which stalls a browser that paints on demand.
 * @param {Base} base
 */
function guardPickers(base) {
  const fields = "input:is([type=color], [type=date], [type=datetime-local], [type=month], [type=time], [type=week])";
  const keptShut = () => base.note("emulated", "a colour or date picker was kept shut");

  /**
   * Has a drop-down list open within the page, and reports whether it will.
   * @param {HTMLSelectElement} select
   */
  function openInPage(select) {
    if (select.multiple || select.size > 1) return true;
    base.note("emulated", "a drop-down list was drawn within the page");
    const root = /** @type {Document | ShadowRoot} */ (select.getRootNode());
    if (!select.hasAttribute("data-playwitness-list")) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(`[data-playwitness-list]:is(:focus-within, :open), [data-playwitness-list]::picker(select) { appearance: base-select !important }`);
      root.adoptedStyleSheets?.push(sheet);
      select.toggleAttribute("data-playwitness-list");
    }
    select.focus({ preventScroll: true });
    return getComputedStyle(select).appearance === "base-select";
  }

  /** @param {any} event */
  function guard(event) {
    const [target] = event.composedPath();
    const opens = !event.key || /^( |Enter|F4)$/.test(event.key) || (event.altKey && event.key.startsWith("Arrow"));
    if (!opens) return;
    if (target instanceof HTMLSelectElement) {
      if (event.type !== "click" && !openInPage(target)) event.preventDefault();
    } else if (event.type !== "mousedown" && target.matches?.(fields)) {
      event.preventDefault();
      if (event.key === "Enter" && target.form) target.form.requestSubmit();
      else keptShut();
    }
  }
  for (const type of ["mousedown", "click", "keydown"]) base.listen(type, guard);
  wrapMethod(HTMLSelectElement.prototype, "showPicker", (original, select) => void (openInPage(select) && original.call(select)));
  wrapMethod(HTMLInputElement.prototype, "showPicker", keptShut);
}
