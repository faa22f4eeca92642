"use strict";

const FRAME_MS = 1000 / 60;
const MAX_CATCH_UP = 6; // frames; a hidden tab must not come back to a lost game
const MAX_EVENTS = 256;

/** @type {Record<string, Action | undefined>} */
const BINDINGS = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "up",
  ArrowDown: "down",
  KeyA: "left",
  KeyD: "right",
  KeyW: "up",
  KeyS: "down",
  Space: "flare",
};

/** Joins the rules to the keyboard, the clock and the screen. */
class Lantern {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.view = new View(canvas);
    /** @type {string[]} */
    this.events = [];
    /** @type {Map<string, Direction>} The keys that are down, oldest first. */
    this.held = new Map();
    /** @type {number | undefined} The time that the quest has been played up to. */
    this.clock = undefined;
    /** @type {Quest} */
    this.quest = this.restart();

    addEventListener("keydown", (event) => this.keyDown(event));
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => bug("sticky-keys") || this.held.clear());
    const firstBox = canvas.getBoundingClientRect();
    canvas.addEventListener("click", (event) => this.click(event, bug("stale-scale") ? firstBox : canvas.getBoundingClientRect()));
    requestAnimationFrame((now) => this.frame(now));
  }

  /**
   * Starts a new quest, on a level or else on the title screen.
   * @param {number} [level]
   */
  restart(level) {
    this.quest = new Quest((event) => this.emit(event));
    if (level !== undefined) this.quest.enter(level);
    this.view.draw(this.quest);
    return this.quest;
  }

  /** @param {string} event */
  emit(event) {
    if (this.events.push(event) > MAX_EVENTS) this.events.shift();
  }

  /**
   * A click starts the quest, and in play the lantern at the bottom right makes a flare.
   * @param {MouseEvent} event
   * @param {DOMRect} box Where the canvas is on the page.
   */
  click(event, box) {
    if (this.quest.phase !== "playing") return void this.restart(0);
    const at = { x: ((event.clientX - box.left) * WIDTH) / box.width, y: ((event.clientY - box.top) * HEIGHT) / box.height };
    if (distance(at, FLARE_BUTTON) < FLARE_BUTTON.radius && !bug("dead-flare")) this.quest.press("flare");
  }

  /** @param {KeyboardEvent} event */
  keyDown(event) {
    const action = BINDINGS[event.code];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (action) event.preventDefault();
    if (event.repeat || (bug("dead-flare") && action === "flare")) return;
    if (bug("flare-timers") && action === "flare") setInterval(() => this.quest.flareLeft, 1000);
    if (action && action !== "flare") this.held.set(event.code, action);

    if (this.quest.phase === "playing") {
      if (action) this.quest.press(action);
    } else if (this.quest.phase === "title" || action === "flare" || event.key === "Enter") {
      this.restart(0);
    }
  }

  /** @param {number} now */
  frame(now) {
    requestAnimationFrame((next) => this.frame(next));
    this.clock ??= now - FRAME_MS;
    const due = bug("frame-locked") ? 1 : Math.round((now - this.clock) / FRAME_MS);
    if (due <= 0) return;
    this.clock += due * FRAME_MS;
    for (let i = 0; i < Math.min(due, MAX_CATCH_UP); i++) this.quest.tick([...this.held.values()].at(-1));
    this.view.draw(this.quest);
  }
}

const lantern = new Lantern(/** @type {HTMLCanvasElement} */ (document.querySelector("canvas")));
