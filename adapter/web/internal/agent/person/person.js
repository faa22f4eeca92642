/**
 * Tells the Go side of each thing that a person does in a real window; package live reads it.
 *
 * The game gets the person's events directly. Whatever a tape cannot hold is kept
 * from the game, so that a replay gives it the same events in the same order.
 * @param {Base} base
 * @param {() => number} frame returns the last frame that the game has run
 */
function watchPerson(base, frame) {
  /** @type {(input: object) => void} */
  const tell = (input) => base.tell("played:" + JSON.stringify({ frame: frame(), ...input }));
  /** @type {(types: string, listener: (event: any) => void) => void} */
  const on = (types, listener) => types.split(" ").forEach((type) => base.listen(type, (event) => event.isTrusted && listener(event)));
  watchPersonsKeys(on, tell);
  watchPersonsMouse(base, on, tell);
}

/** @param {Event} event */
function withhold(event) {
  event.stopImmediatePropagation();
  event.preventDefault();
}

/**
 * @param {(types: string, listener: (event: KeyboardEvent) => void) => void} on
 * @param {(input: object) => void} tell
 */
function watchPersonsKeys(on, tell) {
  const down = new Set();
  on("keydown", (event) => {
    // A key on a tape does not repeat.
    if (event.repeat || !event.code) return withhold(event);
    down.add(event.code);
    tell({ kind: "key", name: event.code, down: true });
    // A headless browser has no shortcuts, such as those that reload or zoom.
    if (/^F\d/.test(event.code) || event.ctrlKey || event.altKey || event.metaKey) afterGame(event, () => event.preventDefault());
  });
  on("keyup", (event) => {
    const wasDown = down.delete(event.code);
    tell({ kind: "key", name: event.code });
    if (!wasDown) withhold(event); // such as the Enter that started the command
  });
}

/**
 * @param {Base} base
 * @param {(types: string, listener: (event: any) => void) => void} on
 * @param {(input: object) => void} tell
 */
function watchPersonsMouse(base, on, tell) {
  // A tape holds whole pixels, and a screen with a high pixel ratio gives fractions.
  for (const name of ["clientX", "clientY", "pageX", "pageY", "x", "y"]) wrapGetter(MouseEvent.prototype, name, (_, original) => Math.floor(original()));
  const buttons = ["left", undefined, "right"];
  /** @type {unknown} */
  let hovered;

  on("pointerdown pointerup mousedown mouseup auxclick", (event) => buttons[event.button] || withhold(event));
  on("pointerdown pointerup pointermove", (event) => {
    // A second button that goes down or up while the first is held comes as a move.
    const name = buttons[event.button];
    if (name) return tell({ kind: "button", name, down: Boolean(event.buttons & (name === "left" ? 1 : 2)), ...pointInTopFrame(event) });
    // Most moves mean nothing to most games, and would make up nearly all of the tape.
    const matters = event.buttons || event.target !== hovered || base.hears(/^(mouse|pointer)move$/);
    hovered = event.target;
    if (matters) tell({ kind: "move", ...pointInTopFrame(event) });
  });
  on("click", (event) => event.detail === 2 && tell({ kind: "double-click" }));
  on("wheel", (event) => tell({ kind: "wheel", value: event.deltaY, ...pointInTopFrame(event) }));
  on("contextmenu", (event) => afterGame(event, () => event.preventDefault()));
  // During HTML drag and drop, these come in place of the pointer's events.
  on("dragover", (event) => tell({ kind: "move", ...pointInTopFrame(event) }));
  on("dragend", (event) => tell({ kind: "button", name: "left", ...pointInTopFrame(event) }));
}

/**
 * Returns an event's place in the picture. A frame of another origin cannot tell where it is.
 * @param {MouseEvent} event
 */
function pointInTopFrame({ clientX: x, clientY: y }) {
  for (let /** @type {any} */ holder = window.frameElement; holder; holder = holder.ownerDocument.defaultView.frameElement) {
    const box = holder.getBoundingClientRect();
    const scale = box.width / holder.offsetWidth || 1;
    [x, y] = [box.left + (holder.clientLeft + x) * scale, box.top + (holder.clientTop + y) * scale];
  }
  return { x: Math.floor(x), y: Math.floor(y) };
}
