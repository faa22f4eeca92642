/**
 * Reports whether any of an element is drawn within the viewport.
 * @param {Element} element
 */
function isOnScreen(element) {
  return isShown(element) && inViewport(element.getBoundingClientRect());
}

/** @param {Element} element */
function hasNoSize(element) {
  const { width, height } = element.getBoundingClientRect();
  return width < 1 || height < 1;
}

/** @param {DOMRect} box */
function inViewport(box) {
  return box.width > 1 && box.height > 1 && box.right > 0 && box.bottom > 0 && box.left < window.innerWidth && box.top < window.innerHeight;
}

/**
 * Reports whether an element is the hidden back of something, such as a card.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style its own
 */
function facesAway(element, style) {
  if (style.backfaceVisibility !== "hidden") return false;
  let turn = new DOMMatrix(style.transform);
  for (let holder = element.parentElement; holder; holder = holder.parentElement) {
    const { transform, transformStyle } = getComputedStyle(holder);
    if (transformStyle !== "preserve-3d") break;
    turn = new DOMMatrix(transform).multiply(turn);
  }
  return turn.m33 < 0;
}

/**
 * Returns the words that a style sheet puts before or after an element.
 * @param {Element} element
 * @param {"::before" | "::after"} side
 */
function generatedText(element, side) {
  const [, text] = getComputedStyle(element, side).content.match(/^"([^"\\]*[\p{L}\p{N}][^"\\]*)"$/u) ?? [];
  if (!text || !isOnScreen(element)) return "";
  const { display, opacity, position, visibility } = getComputedStyle(element, side);
  if (display === "none" || opacity === "0" || visibility !== "visible") return "";
  return display === "inline" && position === "static" ? text : ` ${text} `;
}

/**
 * Returns a function that lists the text on screen, in the DOM and on canvases.
 * @param {() => number} frame
 */
function watchText(frame) {
  const maxPieces = 5000;
  const maxLength = 10_000;
  // An element leaves an empty piece on each side of its own.
  const maxGathered = 3 * maxPieces;
  // A canvas keeps one piece too many, so that one which has had to forget text counts as truncated.
  const canvases = watchCanvases(frame, maxPieces + 1);
  const range = document.createRange();
  let follow = followDigits();

  /**
   * Adds the text under a node to `pieces`, joining what shares a line.
   * @param {Node} node
   * @param {string[]} pieces
   * @param {boolean} folded whether it lies in something with no size that cuts off its content
   */
  function collect(node, pieces, folded) {
    if (pieces.length > maxGathered) return;
    if (node.nodeType === Node.TEXT_NODE) {
      const data = node.nodeValue ?? "";
      range.selectNodeContents(node);
      if (data.trim() && !inViewport(range.getBoundingClientRect())) return;
      const digits = follow(node);
      if (digits === "apart") pieces.push("");
      while (digits === "joined" && pieces.length > 1 && !pieces[pieces.length - 1]) pieces.pop();
      pieces[pieces.length - 1] += data;
      return;
    }
    if (!(node instanceof Element) || node.matches("script, style, noscript, template")) return;
    const style = getComputedStyle(node);
    const { display, visibility } = style;
    if (display === "none" || style.opacity === "0" || facesAway(node, style)) return;
    const shut = style.overflow !== "visible" && display !== "inline" && display !== "contents" && node !== document.body && hasNoSize(node);
    // A positioned element can be visible although an ancestor has no size.
    const shown = visibility === "visible" && !shut && !(folded && isPutAway(node));
    const apart = (display !== "inline" && display !== "contents") || node.matches("br, canvas, text");
    if (apart) pieces.push("");
    if (node.matches("canvas, input, textarea, select")) {
      if (shown && isOnScreen(node)) pieces.push(...shownBy(node));
    } else {
      const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
      if (shown) pieces[pieces.length - 1] += generatedText(node, "::before");
      for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) {
        if (shown || child.nodeType !== Node.TEXT_NODE) collect(child, pieces, folded || shut);
      }
      if (shown) pieces[pieces.length - 1] += generatedText(node, "::after");
    }
    if (apart) pieces.push("");
  }

  /**
   * Returns what an element shows in place of its children.
   * @param {Element} element
   */
  function shownBy(element) {
    if (element instanceof HTMLCanvasElement) return canvases(element);
    if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label);
    const field = /** @type {HTMLInputElement} */ (element);
    return /^(password|checkbox|radio|range|color|file|image)$/.test(field.type) ? [] : [field.value];
  }

  return () => {
    const pieces = [""];
    follow = followDigits();
    if (document.body) collect(document.body, pieces, false);
    const text = pieces.map(squeeze).filter(Boolean);
    return {
      text: text.slice(0, maxPieces).map((piece) => piece.slice(0, maxLength)),
      textTruncated: pieces.length > maxGathered || text.length > maxPieces || text.some((piece) => piece.length > maxLength),
    };
  };
}
