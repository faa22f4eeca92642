// What an element is called and what it says, much as a screen reader has it.

/** @type {[role: string, selector: string][]} the first that matches wins */
const implicitRoles = [
  ["button", "button, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])"],
  ["link", "a[href], area[href]"],
  ["checkbox", "input[type=checkbox]"],
  ["radio", "input[type=radio]"],
  ["slider", "input[type=range]"],
  ["spinbutton", "input[type=number]"],
  ["combobox", "select:not([multiple], [size]), input[list]"],
  ["listbox", "select"],
  ["searchbox", "input[type=search]"],
  ["textbox", "input, textarea, [contenteditable]:not([contenteditable=false])"],
  ["heading", "h1, h2, h3, h4, h5, h6"],
  ["img", "img:not([alt=''])"],
  ["dialog", "dialog"],
  ["list", "ul, ol"],
  ["listitem", "li"],
  ["table", "table"],
  ["row", "tr"],
  ["cell", "td"],
  ["columnheader", "th"],
  ["progressbar", "progress"],
  ["meter", "meter"],
  ["status", "output"],
  ["group", "fieldset, details"],
  ["navigation", "nav"],
  ["main", "main"],
  ["form", "form"],
  ["region", "section:is([aria-label], [aria-labelledby])"],
];

/** @param {Element} element */
function roleOf(element) {
  const stated = tidy(element.getAttribute("role")).toLowerCase().split(" ")[0];
  if (stated) return stated === "none" || stated === "presentation" ? "" : stated;
  return implicitRoles.find(([, selector]) => element.matches(selector))?.[0] ?? "";
}

/**
 * Returns the label that an author gave an element.
 * @param {Element} element
 */
function labelOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = tidy(element.getAttribute("aria-labelledby")).split(" ");
  const named = ids.flatMap((id) => root.getElementById(id) ?? []).map((label) => (isShown(label) ? contentOf(label, true) : label.textContent));
  const labels = [...(/** @type {HTMLInputElement} */ (element).labels ?? [])].map((label) => contentOf(label, true));
  return tidy(named.join(" ")) || tidy(element.getAttribute("aria-label")) || tidy(labels.join(" "));
}

/**
 * Returns the accessible name of an element that has no label.
 * @param {Element} element
 * @param {string} role
 */
function nameOf(element, role) {
  const field = /** @type {HTMLInputElement} */ (element);
  const fromContent = /^(button|link|heading|cell|columnheader|checkbox|radio|switch|tab|menuitem\w*|option|tooltip)$/.test(role);
  const candidates = [
    element.matches("input:is([type=button], [type=submit], [type=reset])") ? field.value || { submit: "Submit", reset: "Reset" }[field.type] : "",
    element.getAttribute("alt"),
    fromContent || element.localName === "summary" ? contentOf(element, true) : "",
    element.querySelector(":scope > legend, :scope > caption")?.textContent,
    element.getAttribute("title"),
    element.getAttribute("placeholder"),
  ];
  return candidates.map(tidy).find(Boolean) ?? "";
}

/**
 * Returns the text shown within a node or, if `spoken`, as it would be read out.
 * @param {Node} node
 * @param {boolean} spoken
 * @returns {string}
 */
function contentOf(node, spoken) {
  return gatherContent(node, spoken, followDigits()).replace(/\s*\0/g, "");
}

/** Stands before digits that continue a number, so that the spaces around their element are taken out again. */
const joinMark = "\0";

/**
 * @param {Node} node
 * @param {boolean} spoken
 * @param {ReturnType<typeof followDigits>} follow
 * @returns {string}
 */
function gatherContent(node, spoken, follow) {
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  let text = "";
  for (const child of slotted.length ? slotted : (/** @type {Element} */ (node).shadowRoot ?? node).childNodes) {
    if (text.length > maxContent) break;
    if (child.nodeType === Node.TEXT_NODE) text += { apart: " ", joined: joinMark, "": "" }[follow(child)] + child.nodeValue;
    if (!(child instanceof Element) || child.matches("select, textarea, script, style")) continue;
    const style = getComputedStyle(child);
    const { display, opacity, position, visibility } = style;
    if (display === "none" || visibility !== "visible") continue;
    const folded = () => style.overflow !== "visible" && display !== "contents" && hasNoSize(child);
    if (spoken ? child.ariaHidden === "true" : opacity === "0" || folded() || (position !== "static" && isPutAway(child))) continue;
    const part = (spoken && (child.getAttribute("aria-label") ?? child.getAttribute("alt"))) || gatherContent(child, spoken, follow);
    text += display === "inline" && child.localName !== "br" ? part : ` ${part} `;
  }
  return text;
}
