// Whether a player can click an element, where, and what is in the way if not.

/**
 * Reports whether a click at a point lands on an element, or on its label.
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 */
function lands(element, x, y) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const top = root.elementFromPoint(x, y);
  // Text that lets clicks through to the canvas or button beneath it counts as clicked.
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

/**
 * Returns an element's parent, or the host of its shadow root.
 * @param {Element} element
 */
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
