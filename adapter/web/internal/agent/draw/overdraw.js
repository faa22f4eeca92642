/**
 * The browser puts off a 2D canvas's drawing until it is looked at, and drops
 * what lies under a clearRect of the whole canvas. It does not for an opaque
 * fillRect, with which many games begin a frame. So a clearRect goes before one.
 */
function skipOverdraw() {
  const { prototype } = CanvasRenderingContext2D;
  const { clearRect, fillRect } = prototype;
  /** @type {WeakSet<object>} Clearing would show along the soft edge of a clip. */
  const clipped = new WeakSet();
  afterDrawing(prototype, "clip", (context) => clipped.add(context));

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} rectangle
   */
  function coversAll(context, [left, top, width, height]) {
    const { a, b, c, d, e, f } = context.getTransform();
    const [x, y] = [a * left + e, d * top + f];
    return !b && !c && x <= 0 && y <= 0 && x + a * width >= context.canvas.width && y + d * height >= context.canvas.height;
  }

  /** @param {CanvasRenderingContext2D} context */
  const isOpaque = ({ fillStyle, globalAlpha, globalCompositeOperation, filter }) =>
    typeof fillStyle === "string" && fillStyle.startsWith("#") && globalAlpha === 1 && globalCompositeOperation === "source-over" && filter === "none";

  prototype.fillRect = function (...args) {
    // The first test keeps the cost off a game's sprites.
    if (args[2] * args[3] > 20_000 && !clipped.has(this) && coversAll(this, args) && isOpaque(this)) clearRect.apply(this, args);
    fillRect.apply(this, args);
  };
}
