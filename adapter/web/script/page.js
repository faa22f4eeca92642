/**
 * The agent's operations on a page's elements; page.go is their other half.
 *
 * A ref is the path of child indexes from the root element, joined by dots,
 * with "s" for a step into a shadow root and "/" for one into a frame.
 * @param {Base} base
 * @param {Frames} frames
 * @returns {FrameAgent}
 */
function pageOperations(base, frames) {
  const maxElements = 4000;
  // Beyond this, only controls and named elements are listed, since each costs a hit test.
  const maxPlainElements = 2000;
  const takeRejected = watchValidation(base);

  /**
   * Adds the elements of a child frame, as they lie in this one.
   * @param {Window} child
   * @param {{elements: any[], rejected: any[], truncated: boolean, ignoresPointer: boolean}} page
   */
  async function addFrame(child, page) {
    const holder = frames.elementOf(child);
    const theirs = holder instanceof HTMLElement && isShown(holder) && (await frames.call(child, "page"));
    if (!theirs) return;
    const box = holder.getBoundingClientRect();
    const scale = box.width / holder.offsetWidth || 1;
    const [left, top] = [box.left + holder.clientLeft * scale, box.top + holder.clientTop * scale];
    const prefix = refOf(holder) + "/";
    for (const element of theirs.elements) {
      const [x, y] = [Math.floor(left + element.x * scale), Math.floor(top + element.y * scale)];
      const [x0, y0, x1, y1] = element.box;
      const moved = [left + x0 * scale, top + y0 * scale, left + x1 * scale, top + y1 * scale].map(Math.round);
      const reachable = element.reachable && lands(holder, x, y);
      const cover = element.cover || (element.reachable && !reachable ? coverOf(holder, x, y) : "");
      page.elements.push({ ...element, ref: prefix + element.ref, parent: element.parent && prefix + element.parent, x, y, box: moved, reachable, cover });
    }
    page.truncated ||= theirs.truncated;
    page.ignoresPointer &&= theirs.ignoresPointer;
    for (const rejection of theirs.rejected) page.rejected.push({ ...rejection, ref: prefix + rejection.ref });
  }

  /**
   * Acts on the element that a ref names, in whichever frame it is.
   * @param {string} operation
   * @param {{ref: string, text?: string}} request
   * @param {(element: Element) => object} act
   */
  async function at(operation, request, act) {
    const [path, ...deeper] = request.ref.split("/");
    const element = elementAt(path);
    const gone = { refusal: "the element is no longer on the page" };
    if (!element) return gone;
    if (!deeper.length) return act(element);
    const child = frames.children().find((frame) => frames.elementOf(frame) === element);
    return (child && (await frames.call(child, operation, { ...request, ref: deeper.join("/") }))) ?? gone;
  }

  return {
    async page() {
      const ignoresPointer = !base.hears(/click|mouse|pointer|contextmenu|drag/);
      const page = { url: location.href, elements: /** @type {any[]} */ ([]), rejected: takeRejected(), truncated: false, ignoresPointer };
      /** @type {Map<Element | null, string>} the ref of each element, or of the nearest listed one around it */
      const refs = new Map();
      for (const element of deepElements(document)) {
        page.truncated ||= page.elements.length >= maxPlainElements;
        if (page.elements.length >= maxElements) break;
        const parent = refs.get(holderOf(element)) ?? "";
        const isPlain = () => !roleOf(element) && !element.matches("[data-testid], [data-test-id], [onclick]");
        const described = page.truncated && isPlain() ? undefined : describeElement(element);
        if (described) page.elements.push({ ...described, parent });
        refs.set(element, described?.ref ?? parent);
      }
      for (const child of frames.children()) await addFrame(child, page);
      return page;
    },
    reveal: (request) =>
      at("reveal", request, (element) => {
        if (!pointOn(element).reachable) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
        else element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
        return {};
      }),
    fill: (request) => at("fill", request, (element) => startFilling(element, request.text ?? "")),
  };
}

/**
 * Returns a function that takes the fields that have stopped a form. A script
 * that checks validity itself raises the same event, but is not silent.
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

/** @param {Element} element */
function refOf(element) {
  const steps = [];
  for (let /** @type {any} */ node = element; node.parentNode && node !== document.documentElement; node = node.parentNode.host ?? node.parentNode) {
    let index = 0;
    for (let sibling = node; (sibling = sibling.previousElementSibling); ) index++;
    steps.push(index);
    if (node.parentNode instanceof ShadowRoot) steps.push("s");
    else if (!node.parentElement) break;
  }
  return steps.reverse().join(".");
}

/** @param {string} path */
function elementAt(path) {
  /** @type {any} */
  let node = document.documentElement;
  for (const step of path.split(".")) node = step === "s" ? node?.shadowRoot : node?.children[Number(step)];
  return node instanceof Element ? node : undefined;
}

/**
 * Reports whether a click at a point lands on an element, or on its label.
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 */
function lands(element, x, y) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const top = root.elementFromPoint(x, y);
  // A caption that lets clicks through stands for what it is written on.
  const isCaption = () => getComputedStyle(element).pointerEvents === "none" && !isInteractive(element, roleOf(element));
  if (top && (top.contains(element) || top.localName === "canvas") && isCaption()) return true;
  for (let /** @type {any} */ hit = top; hit; hit = hit.assignedSlot ?? hit.parentNode ?? hit.host) {
    if (hit === element || hit.control === element) return true;
  }
  return false;
}

/**
 * Returns a point where a click lands on an element, or else its middle.
 * @param {Element} element
 */
function pointOn(element) {
  const labels = /** @type {HTMLInputElement} */ (element).labels ?? [];
  for (const box of [element, ...labels].flatMap((part) => [...part.getClientRects()].slice(0, 3))) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, window.innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, window.innerHeight)];
    if (left >= right || top >= bottom) continue;
    for (const [u, v] of [[0.5, 0.5], [0.2, 0.2], [0.8, 0.2], [0.2, 0.8], [0.8, 0.8]]) {
      const [x, y] = [Math.floor(left + u * (right - left)), Math.floor(top + v * (bottom - top))];
      if (lands(element, x, y)) return { x, y, reachable: true };
    }
  }
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: Math.floor(left + width / 2), y: Math.floor(top + height / 2), reachable: false };
}

/** @param {Element} element */
function holderOf(element) {
  return element.parentElement ?? /** @type {ShadowRoot | null} */ (element.parentNode)?.host ?? null;
}

/**
 * Describes what takes a click in place of an element, unless scrolling would help.
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 */
function coverOf(element, x, y) {
  const modal = document.querySelector("dialog:modal");
  const top = modal && !modal.contains(element) ? modal : document.elementFromPoint(x, y);
  const outside = (/** @type {DOMRect} */ box) => x < box.left || x > box.right || y < box.top || y > box.bottom;
  if (!top || (top !== modal && clippersOf(element).some((clipper) => outside(clipper.getBoundingClientRect())))) return "";
  const [name] = top.classList;
  const text = tidy(contentOf(top, false)).slice(0, 60);
  return tidy(top.localName + (top.id ? `#${top.id}` : name ? `.${name}` : "") + (text && ` ${JSON.stringify(text)}`));
}

/**
 * Returns the ancestors that cut off what overflows them, and the fixed one
 * that an element rides on, innermost first.
 * @param {Element} element
 */
function clippersOf(element) {
  const clippers = [];
  let { position } = getComputedStyle(element);
  if (position === "fixed") return [element];
  for (let holder = holderOf(element); holder && holder !== document.body && position !== "fixed"; holder = holderOf(holder)) {
    const style = getComputedStyle(holder);
    if (position === "absolute" && style.position === "static" && style.transform === "none") continue;
    ({ position } = style);
    if (position === "fixed" || (style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display))) clippers.push(holder);
  }
  return clippers;
}

/**
 * Reports whether an element is where no scrolling brings it into view: off
 * the page's edge, in a closed drawer, in something folded away, or face down.
 * @param {Element} element
 */
function isPutAway(element) {
  for (let /** @type {Element | null} */ face = element; face; face = holderOf(face)) {
    if (facesAway(face, getComputedStyle(face))) return true;
  }
  let box = element.getBoundingClientRect();
  for (const clipper of clippersOf(element)) {
    const { overflowX, overflowY, overflow, position } = getComputedStyle(clipper);
    const bounds = clipper.getBoundingClientRect();
    const beside = /hidden|clip/.test(overflowX) && (box.right <= bounds.left || box.left >= bounds.right);
    const beyond = /hidden|clip/.test(overflowY) && (box.bottom <= bounds.top || box.top >= bounds.bottom);
    if (beside || beyond || (overflow !== "visible" && (bounds.width < 1 || bounds.height < 1))) return true;
    if (overflow !== "visible") box = bounds;
    if (position === "fixed") return !inViewport(box);
  }
  const scrollsLeft = document.dir === "rtl";
  return box.bottom + window.scrollY < 0 || (box.right + window.scrollX < 0 && !scrollsLeft);
}

/** @param {string | null | undefined} text */
function tidy(text) {
  return squeeze(text).slice(0, 300);
}

/** @param {string | null | undefined} text */
function squeeze(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** Of one element's text, in characters. */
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
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  let text = "";
  for (const child of slotted.length ? slotted : (/** @type {Element} */ (node).shadowRoot ?? node).childNodes) {
    if (text.length > maxContent) break;
    if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
    if (!(child instanceof Element) || child.matches("select, textarea, script, style")) continue;
    const style = getComputedStyle(child);
    const { display, opacity, position, visibility } = style;
    if (display === "none" || visibility !== "visible") continue;
    const folded = () => style.overflow !== "visible" && display !== "contents" && hasNoSize(child);
    if (spoken ? child.ariaHidden === "true" : opacity === "0" || folded() || (position !== "static" && isPutAway(child))) continue;
    const part = (spoken && (child.getAttribute("aria-label") ?? child.getAttribute("alt"))) || contentOf(child, spoken);
    text += display === "inline" && child.localName !== "br" ? part : ` ${part} `;
  }
  return text;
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
