/**
 * Reports whether any of an element is drawn within the viewport.
 * @param {Element} element
 */
function isOnScreen(element) {
  return isShown(element) && inViewport(element.getBoundingClientRect());
}

/** @param {DOMRect} box */
function inViewport(box) {
  return box.width > 1 && box.height > 1 && box.right > 0 && box.bottom > 0 && box.left < window.innerWidth && box.top < window.innerHeight;
}

/**
 * Returns a function that lists the text on screen, in the DOM and on canvases.
 * @param {() => number} frame
 */
function watchText(frame) {
  const maxPieces = 1000;
  const maxLength = 500;
  const canvases = watchCanvases(frame);
  const range = document.createRange();

  /**
   * Adds the text under a node to `pieces`, joining what shares a line.
   * @param {Node} node
   * @param {string[]} pieces
   */
  function collect(node, pieces) {
    if (pieces.length > maxPieces) return;
    if (node.nodeType === Node.TEXT_NODE) {
      const data = node.nodeValue ?? "";
      range.selectNodeContents(node);
      if (!data.trim() || inViewport(range.getBoundingClientRect())) pieces[pieces.length - 1] += data;
      return;
    }
    if (!(node instanceof Element) || node.matches("script, style, noscript, template")) return;
    const { display, opacity, visibility } = getComputedStyle(node);
    if (display === "none" || opacity === "0") return;
    const apart = (display !== "inline" && display !== "contents") || node.matches("br, canvas, text");
    if (apart) pieces.push("");
    if (node.matches("canvas, input, textarea, select")) {
      if (isOnScreen(node)) pieces.push(...shownBy(node));
    } else {
      const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
      for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) {
        if (visibility === "visible" || child.nodeType !== Node.TEXT_NODE) collect(child, pieces);
      }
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
    if (document.body) collect(document.body, pieces);
    return pieces
      .map((piece) => piece.replace(/\s+/g, " ").trim().slice(0, maxLength))
      .filter(Boolean)
      .slice(0, maxPieces);
  };
}
