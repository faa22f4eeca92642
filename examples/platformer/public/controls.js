import { HEIGHT, WIDTH } from "./rules.js";

/** @typedef {"left" | "right" | "jump" | "confirm"} Action */

/** @type {Record<string, Action | undefined>} */
const KEYS = {
  ArrowLeft: "left", KeyA: "left",
  ArrowRight: "right", KeyD: "right",
  Space: "jump", ArrowUp: "jump", KeyW: "jump",
  Enter: "confirm",
};

/** The buttons that a touch screen gets. @type {{action: Action, x: number, y: number}[]} */
export const PADS = [
  { action: "left", x: 70, y: 490 },
  { action: "right", x: 190, y: 490 },
  { action: "jump", x: 880, y: 490 },
];

/** Turns the keyboard, the pointer and gamepads into actions and clicks. */
export class Controls {
  /** @type {Map<string, Action>} What each key, finger and gamepad button is holding. */
  held = new Map();
  touched = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(action: Action) => void} onPress
   * @param {(point: import("./rules.js").Point) => void} onClick
   */
  constructor(canvas, onPress, onClick) {
    this.onPress = onPress;
    const pointOf = (/** @type {MouseEvent} */ event) => {
      const box = canvas.getBoundingClientRect();
      return { x: ((event.clientX - box.left) * WIDTH) / box.width, y: ((event.clientY - box.top) * HEIGHT) / box.height };
    };
    const touch = (/** @type {PointerEvent} */ event) => {
      if (event.pointerType !== "touch") return;
      const { x, y } = pointOf(event);
      this.touched = true;
      this.set(`finger ${event.pointerId}`, PADS.find((pad) => Math.hypot(pad.x - x, pad.y - y) < 60)?.action);
    };
    const lift = (/** @type {PointerEvent} */ event) => this.set(`finger ${event.pointerId}`);

    canvas.addEventListener("click", (event) => onClick(pointOf(event)));
    canvas.addEventListener("pointerdown", touch);
    canvas.addEventListener("pointermove", touch);
    canvas.addEventListener("pointerup", lift);
    canvas.addEventListener("pointercancel", lift);
    addEventListener("keydown", (event) => {
      if (!KEYS[event.code] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.set(event.code, KEYS[event.code]);
    });
    addEventListener("keyup", (event) => this.set(event.code));
    addEventListener("blur", () => this.held.clear());
  }

  /** @param {string} source @param {Action | false} [action] what it holds now, if anything */
  set(source, action) {
    if (!action) {
      this.held.delete(source);
    } else if (this.held.get(source) !== action) {
      this.held.set(source, action);
      this.onPress(action);
    }
  }

  pollGamepads() {
    const pads = (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);
    const pressed = (/** @type {number} */ button) => pads.some((pad) => pad.buttons[button]?.pressed);
    this.set("pad left", (pressed(14) || pads.some((pad) => pad.axes[0] < -0.4)) && "left");
    this.set("pad right", (pressed(15) || pads.some((pad) => pad.axes[0] > 0.4)) && "right");
    this.set("pad A", pressed(0) && "jump");
    this.set("pad start", pressed(9) && "confirm");
  }

  get move() {
    const actions = [...this.held.values()];
    return Number(actions.includes("right")) - Number(actions.includes("left"));
  }
}
