/**
 * Links the agents of a page's frames into a tree. A parent calls a child of
 * its own origin directly, and any other through messages.
 * @param {Base} base
 * @param {FrameAgent} agent this frame's
 */
function linkFrames(base, agent) {
  const { parent } = window;
  const parentAgent = parent === window ? undefined : agentOf(parent);
  const post = window.postMessage;
  /** @type {Set<Window>} */
  const windows = new Set();
  /** @type {Map<number, {child: Window, answer: (result: unknown) => void}>} */
  const calls = new Map();
  let lastCall = 0;

  /**
   * Forgets a child whose document is going away, and so will never answer.
   * @param {Window} child
   */
  function release(child) {
    windows.delete(child);
    calls.forEach((call) => call.child === child && call.answer(undefined));
  }

  /** @type {(to: Window, message: object) => void} */
  const send = (to, message) => Reflect.apply(post, to, [{ __playwitness: message }, "*"]);
  base.listen("message", async (event) => {
    const message = event.data?.__playwitness;
    if (!message) return;
    event.stopImmediatePropagation();
    if (message.hello) {
      release(event.source);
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
    const id = ++lastCall;
    return new Promise((resolve, reject) => {
      let timer = 0;
      const answer = (/** @type {unknown} */ result) => (calls.delete(id), base.real.clearTimeout(timer), resolve(result));
      calls.set(id, { child, answer });
      if (direct) return direct[operation](argument).then(answer, reject);
      const deadline = base.real.now() + 2 * patience.local;
      const watch = () => {
        base.beat();
        if (child.closed || base.real.now() > deadline) return release(child);
        timer = base.real.setTimeout(watch, 100);
      };
      watch();
      send(child, { id, operation, argument });
    });
  }

  /** Returns the child frames that have an agent. */
  function children() {
    for (const child of windows) if (child.closed) windows.delete(child);
    return [...windows];
  }

  /**
   * Calls each child in turn, and returns their answers.
   * @param {string} operation
   * @param {unknown} [argument]
   */
  async function askChildren(operation, argument) {
    const answers = [];
    for (const child of children()) answers.push(await call(child, operation, argument));
    return answers.filter((answer) => answer !== undefined);
  }

  /** Tells the parent, if there is one, that this frame has a document to run. */
  function join() {
    if (parentAgent) parentAgent.adopt(window);
    else if (parent !== window) send(parent, { hello: true });
  }
  base.listen("pagehide", () => parentAgent?.release(window));
  join();

  return {
    adopt: (/** @type {Window} */ child) => void windows.add(child),
    join,
    release,
    call,
    children,
    askChildren,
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
