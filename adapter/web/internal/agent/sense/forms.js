/**
 * Returns a function that lists the invalid fields which have kept a form from
 * being sent since the last call. A game's own checkValidity() raises the same
 * event. That is left out, since such a game shows a message of its own.
 * @param {Base} base
 */
function watchValidation(base) {
  /** @type {{ref: string, message: string}[]} */
  const rejected = [];
  let checking = 0;
  /** @param {any} event */
  const record = ({ target }) => checking || rejected.length > 100 || rejected.push({ ref: refOf(target), message: target.validationMessage });
  for (const { prototype } of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
    wrapMethod(prototype, "checkValidity", (original, self) => {
      checking++;
      try {
        return original.call(self);
      } finally {
        checking--;
      }
    });
  }
  base.listen("invalid", record);
  wrapMethod(Element.prototype, "attachShadow", (original, host, args) => {
    const root = Reflect.apply(original, host, args);
    root.addEventListener("invalid", record, true);
    return root;
  });
  return () => rejected.splice(0);
}

/**
 * Gives a field a value or, where a player would type it, selects the old one
 * and asks the Go side to type.
 * @param {Element} element
 * @param {string} text
 * @returns {{refusal?: string, type?: boolean}}
 */
function startFilling(element, text) {
  const field = /** @type {HTMLInputElement} */ (element);
  if (element.matches(":disabled") || field.readOnly) return { refusal: "the field is disabled or read-only" };
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options].filter((option) => !option.disabled);
    const same = (/** @type {string} */ label) => tidy(label).toLowerCase() === tidy(text).toLowerCase();
    const option = options.find((option) => option.value === text) ?? options.find((option) => same(option.label));
    if (!option) return { refusal: `the field has no such option, only: ${tidy(options.map((option) => option.label).join(", "))}` };
    element.selectedIndex = option.index;
    return announceChange(element);
  }
  if (element instanceof HTMLInputElement && /^(color|date|datetime-local|month|range|time|week)$/.test(field.type)) {
    // Through the prototype, since React ignores a value that it saw being set.
    Reflect.set(HTMLInputElement.prototype, "value", text, field);
    return field.value.toLowerCase() === text.toLowerCase() ? announceChange(field) : { refusal: `a ${field.type} field does not take that value` };
  }
  if (!element.matches(":read-write")) return { refusal: "the element takes no text" };
  if (field.type === "number" && Number.isNaN(Number(text))) return { refusal: "the field takes a number" };
  field.focus();
  if (!element.matches(":focus")) return { refusal: "the field does not take the focus, so something may be covering it" };
  if (field.isContentEditable) window.getSelection()?.selectAllChildren(element);
  else field.select();
  return { type: true };
}

/** @param {Element} field */
function announceChange(field) {
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return {};
}
