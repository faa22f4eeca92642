/**
 * The operations with which page.go lists a page's elements, scrolls to one and fills one in.
 *
 * A ref is the path of child indexes from the root element, joined by dots,
 * with "s" for a step into a shadow root and "/" for one into a frame.
 * @param {Base} base
 * @param {Frames} frames
 * @param {() => string[]} listUnsendable
 * @returns {FrameAgent}
 */
function pageOperations(base, frames, listUnsendable) {
  const maxElements = 4000;
  // Beyond this, only controls and named elements are listed, since each costs a hit test.
  const maxPlainElements = 2000;
  const takeRejected = watchValidation(base);

  /**
   * Adds the elements of a child frame, as they lie in this one.
   * @param {Window} child
   * @param {{elements: any[], rejected: any[], truncated: boolean, ignoresPointer: boolean, unsendable: string[]}} page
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
    page.unsendable = [...new Set([...page.unsendable, ...theirs.unsendable])];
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
      const page = { url: location.href, elements: /** @type {any[]} */ ([]), rejected: takeRejected(), truncated: false, ignoresPointer, unsendable: listUnsendable() };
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
 * Returns the ref of an element within its own document.
 * @param {Element} element
 */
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

/**
 * Returns the element that a ref names within this document, if it is still there.
 * @param {string} path
 */
function elementAt(path) {
  /** @type {any} */
  let node = document.documentElement;
  for (const step of path.split(".")) node = step === "s" ? node?.shadowRoot : node?.children[Number(step)];
  return node instanceof Element ? node : undefined;
}
