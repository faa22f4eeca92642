/**
 * Keeps the browser from opening a picker in a window of its own, which no
 * picture shows, and which stalls a browser that paints on demand.
 * @param {Base} base
 */
function guardPickers(base) {
  const fields = "input:is([type=color], [type=date], [type=datetime-local], [type=month], [type=time], [type=week])";
  const keptShut = () => base.hinder("emulated", "a colour or date picker was kept shut, so nothing can be chosen from it");
  const noFile = () => base.hinder("emulated", "a file picker was kept shut, so no file can be chosen");
  /** @type {WeakMap<Element, CSSStyleSheet>} */
  const sheets = new WeakMap();
  let lists = 0;

  /**
   * Has a drop-down list open within the page, and reports whether it will.
   * @param {HTMLSelectElement} select
   */
  function openInPage(select) {
    if (select.multiple || select.size > 1) return true;
    base.note("emulated", "a drop-down list was drawn within the page, in a plain style, and works as usual");
    const root = /** @type {Document | ShadowRoot} */ (select.getRootNode());
    if (!sheets.has(select)) {
      sheets.set(select, new CSSStyleSheet());
      root.adoptedStyleSheets?.push(/** @type {CSSStyleSheet} */ (sheets.get(select)));
      select.setAttribute("data-playwitness-list", String(++lists));
    }
    if (getComputedStyle(select).appearance !== "base-select") sheets.get(select)?.replaceSync(inPageListStyle(select));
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
  wrapMethod(HTMLInputElement.prototype, "showPicker", (_, field) => (field.type === "file" ? noFile() : keptShut()));
  // Games often click a file field that is not on the page, where no listener of ours hears it.
  beforeMethod(HTMLElement.prototype, "click", (element) => element.matches("input[type=file]") && noFile());
  base.listen("click", (event) => event.composedPath()[0].matches?.("input[type=file]") && noFile());
  for (const name of ["showOpenFilePicker", "showSaveFilePicker", "showDirectoryPicker"]) beforeMethod(window, name, noFile);
}

/**
 * Returns the style that makes a list open within the page. That style has a
 * box of its own, so the present one is copied, or the layout would shift.
 * @param {HTMLSelectElement} select
 */
function inPageListStyle(select) {
  const list = `[data-playwitness-list="${select.dataset.playwitnessList}"]`;
  const active = `${list}:is(:focus-within, :open)`;
  const style = getComputedStyle(select);
  const kept = `box-sizing width height padding border-width border-style border-color border-radius
    font-family font-size font-weight font-style line-height color background-color`.split(/\s+/);
  const box = kept.map((name) => `${name}: ${style.getPropertyValue(name)} !important;`).join(" ");
  return `${active}, ${list}::picker(select) { appearance: base-select !important }
    ${active} { ${box} min-width: 0; min-height: 0; gap: 0; align-items: center; white-space: nowrap; overflow: clip }
    ${active}::picker-icon { font-size: 0.6em; line-height: 0 }`;
}
