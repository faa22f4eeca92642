// Joins the rules to the controls, the clock, the screen and the save.

import { Controls } from "./controls.js";
import { BUTTON, draw } from "./draw.js";
import { Game, RATE } from "./rules.js";
import { loadSave, storeSave } from "./save.js";
import { SETTINGS } from "./settings.js";
import { playSound } from "./sound.js";

const TICK_MS = 1000 / RATE;
const JITTER_MS = 2; // a frame that comes this much early still gets its tick
const LONGEST_FRAME_MS = 100; // a hidden tab must not come back to a lost game
const EARLY_JUMP = 6; // ticks before landing in which a press of jump still counts

/** @typedef {{label: string, x: number, y: number, press(): void}} Button */

export class App {
  game = new Game();
  /** @type {Button[]} */
  buttons = [];
  chosen = 0; // the button that Enter presses
  jumpWanted = 0; // ticks
  owed = 0; // milliseconds that have passed and are not yet played
  /** @type {number | undefined} */
  lastFrame;
  /** @type {(event: string) => void} */
  onEvent = () => {};

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.screen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    this.controls = new Controls(canvas, (action) => this.press(action), (point) => this.click(point));
    this.showTitle();
    draw(this);
    requestAnimationFrame((now) => this.frame(now));
  }

  /** @param {Button[]} buttons */
  offer(...buttons) {
    this.buttons = buttons;
    this.chosen = buttons.length - 1;
  }

  showTitle() {
    const { x, y } = SETTINGS.button;
    const save = loadSave();
    const start = { label: "Start", x, y, press: () => this.start() };
    this.game = new Game();
    if (save) this.offer(start, { label: `Continue: level ${save.level}`, x, y: y + 66, press: () => this.start(save) });
    else this.offer(start);
  }

  /** @param {import("./save.js").Save} [save] */
  start(save) {
    this.offer();
    this.game = new Game();
    this.game.deaths = save?.deaths ?? 0;
    if (save) this.game.enter(save.level);
    else this.game.begin("intro");
  }

  /** @param {import("./controls.js").Action} action */
  press(action) {
    if (this.buttons.length === 0) {
      if (action === "jump") this.jumpWanted = EARLY_JUMP;
    } else if (action === "left" || action === "right") {
      this.chosen = (this.chosen + 1) % this.buttons.length;
    } else {
      this.buttons[this.chosen].press();
    }
  }

  /** @param {import("./rules.js").Point} point */
  click({ x, y }) {
    this.buttons.find((b) => Math.abs(b.x - x) <= BUTTON.width / 2 && Math.abs(b.y - y) <= BUTTON.height / 2)?.press();
  }

  tick() {
    const { game } = this;
    const events = game.tick({ move: this.controls.move, jump: this.jumpWanted > 0 });
    this.jumpWanted = events.includes("jump") ? 0 : Math.max(this.jumpWanted - 1, 0);
    for (const event of events) {
      playSound(event);
      this.onEvent(event);
    }
    if (game.age > 0) return;
    if (game.phase === "playing" && game.level > 1) storeSave(game);
    if (game.phase === "won") this.offer({ label: "Play again", x: 480, y: 320, press: () => this.showTitle() });
  }

  /** @param {number} now */
  frame(now) {
    requestAnimationFrame((next) => this.frame(next));
    this.controls.pollGamepads();
    this.owed += Math.min(now - (this.lastFrame ?? now - TICK_MS), LONGEST_FRAME_MS);
    this.lastFrame = now;
    for (; this.owed > TICK_MS - JITTER_MS; this.owed -= TICK_MS) this.tick();
    draw(this);
  }
}

export const app = new App(/** @type {HTMLCanvasElement} */ (document.querySelector("canvas")));
