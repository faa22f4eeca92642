/**
 * Returns text on one line, cut to the length of a name.
 * @param {string | null | undefined} text
 */
function tidy(text) {
  return squeeze(text).slice(0, 300);
}

/** @param {string | null | undefined} text */
function squeeze(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** The most characters of one element's text that are reported. */
const maxContent = 4000;

/**
 * Returns an element as adapter.Element has it, unless it is not worth listing.
 * @param {Element} element
 */
function describeElement(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  if (element.matches("html, body, head, head *, script, style, option")) return undefined;
  const role = roleOf(element);
  const testID = element.getAttribute("data-testid") ?? element.getAttribute("data-test-id") ?? "";
  const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  // A styled checkbox is often a transparent one under its label.
  if (!isShown(element) && !(/^(checkbox|radio)$/.test(field.type) && [...(field.labels ?? [])].some(isShown))) return undefined;
  const interactive = isInteractive(element, role);
  if (!role && !testID && !hasText && !interactive && element.localName !== "canvas") return undefined;
  const box = element.getBoundingClientRect();
  if ((box.width < 1 || box.height < 1) && !field.labels?.length) return undefined;
  const point = pointOn(element);
  if (!point.reachable && [element, ...(field.labels ?? [])].every(isPutAway)) return undefined;
  const type = fieldTypeOf(element, role);
  const isField = element.matches("input, textarea, select");
  const label = labelOf(element);
  const text = isField ? (type ? "" : tidy(field.value)) : squeeze(contentOf(element, false)).slice(0, maxContent);
  const unusable = interactive && !point.reachable && getComputedStyle(element).pointerEvents === "none";
  return {
    ref: refOf(element),
    tag: element.localName,
    role,
    name: label || nameOf(element, role),
    label,
    testID,
    placeholder: tidy(element.getAttribute("placeholder")),
    field: isField ? field.name : "",
    type,
    text,
    value: type ? valueOf(element, type) : "",
    interactive,
    disabled: unusable || element.matches(":disabled") || Boolean(element.closest("[aria-disabled=true], [inert]")),
    box: [box.left, box.top, box.right, box.bottom].map(Math.round),
    ...point,
    cover: point.reachable || unusable ? "" : coverOf(element, point.x, point.y),
  };
}

/**
 * Returns adapter.Element's Type, which is empty for anything but a field.
 * @param {Element} element
 * @param {string} role
 */
function fieldTypeOf(element, role) {
  if (role === "checkbox" || role === "switch") return "checkbox";
  if (role === "radio") return role;
  if (element instanceof HTMLInputElement) return role === "button" ? "" : element.type;
  if (element.matches("select, textarea")) return element.localName;
  return element.matches("[contenteditable]:not([contenteditable=false])") ? "editable" : "";
}

/**
 * @param {Element} element
 * @param {string} type
 */
function valueOf(element, type) {
  const field = /** @type {HTMLInputElement} */ (element);
  if (type === "checkbox" || type === "radio") return String(field.checked ?? element.ariaChecked === "true");
  if (element instanceof HTMLSelectElement) return tidy(element.selectedOptions[0]?.label);
  return field.value ?? squeeze(element.textContent);
}

/**
 * @param {Element} element
 * @param {string} role
 */
function isInteractive(element, role) {
  const roles = /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|textbox|searchbox|combobox|listbox|slider|spinbutton)$/;
  if (roles.test(role) || element.matches("input, summary") || /** @type {HTMLElement} */ (element).onclick) return true;
  // The cursor is inherited, so only the outermost such element counts.
  const points = (/** @type {Element | null} */ node) => node !== null && getComputedStyle(node).cursor === "pointer";
  return points(element) && !points(element.parentElement) && element.localName !== "label";
}
