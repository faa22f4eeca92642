/**
 * Links the agents of a page's frames into a tree. A parent calls a child of
 * its own origin directly, and any other through messages.
 * @param {Base & {beat(): void}} base
 * @param {FrameAgent} agent this frame's
 */
function linkFrames(base, agent) {
  const { parent } = window;
  const post = window.postMessage;
  /** @type {Set<Window>} */
  const windows = new Set();
  /** @type {Map<number, {child: Window, answer: (result: unknown) => void}>} */
  const calls = new Map();
  let lastCall = 0;

  /** @type {(to: Window, message: object) => void} */
  const send = (to, message) => Reflect.apply(post, to, [{ __playwitness: message }, "*"]);
  base.listen("message", async (event) => {
    const message = event.data?.__playwitness;
    if (!message) return;
    event.stopImmediatePropagation();
    if (message.hello) {
      // The document that was asked has been replaced, and will never answer.
      calls.forEach((call) => call.child === event.source && call.answer(undefined));
      windows.add(event.source);
    } else if (!message.operation) calls.get(message.id)?.answer(message.result);
    else if (event.source === parent) send(parent, { id: message.id, result: await agent[message.operation](message.argument) });
  });

  /**
   * @param {Window} child
   * @param {string} operation
   * @param {unknown} [argument]
   * @returns {any} undefined if the child has gone
   */
  function call(child, operation, argument) {
    const direct = agentOf(child);
    if (direct) return direct[operation](argument);
    const id = ++lastCall;
    return new Promise((resolve) => {
      let timer = 0;
      const answer = (/** @type {unknown} */ result) => (calls.delete(id), base.real.clearTimeout(timer), resolve(result));
      const deadline = base.real.now() + 2 * patience.local;
      const watch = () => {
        base.beat();
        if (child.closed || base.real.now() > deadline) return windows.delete(child), answer(undefined);
        timer = base.real.setTimeout(watch, 100);
      };
      calls.set(id, { child, answer });
      watch();
      send(child, { id, operation, argument });
    });
  }

  if (parent !== window) {
    const direct = agentOf(parent);
    if (direct) direct.adopt(window);
    else send(parent, { hello: true });
  }

  return {
    adopt: (/** @type {Window} */ child) => void windows.add(child),
    call,
    /** Returns the child frames that have an agent. */
    children() {
      for (const child of windows) if (child.closed) windows.delete(child);
      return [...windows];
    },
    /**
     * Returns the element that holds a child frame.
     * @param {Window} child
     */
    elementOf(child) {
      for (const element of deepElements(document)) {
        if (/** @type {HTMLIFrameElement} */ (element).contentWindow === child) return element;
      }
    },
  };
}

/** @typedef {ReturnType<typeof linkFrames>} Frames */

/**
 * Returns another frame's agent, if that frame has our origin.
 * @param {Window} frame
 */
function agentOf(frame) {
  return Object.getPrototypeOf(frame) ? frame.__playwitness : undefined;
}
