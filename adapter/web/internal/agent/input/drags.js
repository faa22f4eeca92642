/**
 * Follows HTML drag and drop for mouse.go. The browser acknowledges the release
 * of the button before the page has had the drop, so the Go side asks here.
 * @param {Base} base
 * @param {Frames} frames
 * @returns {FrameAgent}
 */
function dragOperations(base, frames) {
  /** @type {{start: Event, ended: Promise<unknown>} | undefined} */
  let drag;

  base.listen("dragstart", (start) => {
    if (!start.isTrusted) return;
    const [source] = start.composedPath();
    // The source itself is listened to, since the game may take it off the page.
    const ended = new Promise((resolve) => addOwnListener.call(source, "dragend", resolve, { once: true, capture: true }));
    drag = { start, ended };
    ended.then(() => (drag = undefined));
  });
  base.listen("pointerdown", (event) => event.isTrusted && (drag = undefined));

  const isDragging = () => drag !== undefined && !drag.start.defaultPrevented;
  return {
    isDragging: async () => isDragging() || (await frames.askChildren("isDragging")).includes(true),
    async awaitDrop() {
      if (isDragging()) await Promise.race([drag?.ended, base.sleep(patience.peer)]);
      drag = undefined;
      await frames.askChildren("awaitDrop");
    },
  };
}
