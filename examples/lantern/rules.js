"use strict";

// The rules draw nothing and use no chance. Time is counted in frames, 60 a
// second, and places are the centres of things in pixels.

/**
 * @typedef {"left" | "right" | "up" | "down"} Direction
 * @typedef {Direction | "flare"} Action
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {id: string, kind: ThingKind, gone: boolean}} Thing
 * @typedef {Point & {id: string, dx: number, dy: number, dazzled: number}} Shade
 * @typedef {{from: Point, to: Point, direction: Direction, frame: number, frames: number}} Stride
 */

const STEPS = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] };
const SHADE_SPEED = 1.5; // divides CELL, so that a shade turns at a cell's centre
const SHADE_REACH = 34;
const FLARE_FRAMES = 45;
const FLARE_REACH = 260;
const DAZZLE_FRAMES = 240;
const MERCY_FRAMES = 90;
const NOTICE_FRAMES = 100;

/** One level, as it is being played. */
class Room {
  /** @param {number} index */
  constructor(index) {
    this.index = index;
    this.level = LEVELS[index];
    this.start = { x: 0, y: 0 };
    /** @type {Thing[]} */
    this.things = [];
    /** @type {Shade[]} */
    this.shades = [];
    for (const { mark, col, row, x, y } of cellsOf(this.level)) {
      const kind = LEGEND[mark];
      const place = `${index + 1}-${col}-${row}`;
      if (kind) this.things.push({ id: `${kind}-${place}`, kind, x, y, gone: false });
      if (mark === "@") this.start = { x, y };
      if (mark === "h") this.shades.push({ id: `shade-${place}`, x, y, dx: 1, dy: 0, dazzled: 0 });
      if (mark === "v") this.shades.push({ id: `shade-${place}`, x, y, dx: 0, dy: 1, dazzled: 0 });
    }
  }

  /** @param {Point} at */
  thingAt(at) {
    return this.things.find((thing) => !thing.gone && thing.x === at.x && thing.y === at.y);
  }

  /** @param {Point} at */
  blocks(at) {
    const col = Math.floor(at.x / CELL);
    const row = Math.floor(at.y / CELL);
    if (bug("thin-wall") && this.level.rows[row][col] === "x") return false;
    return isWall(this.level, col, row) || this.thingAt(at)?.kind === "door";
  }

  /** @param {Shade} shade */
  drift(shade) {
    if (shade.dazzled > 0) {
      shade.dazzled--;
      return;
    }
    const centred = shade.x % CELL === CELL / 2 && shade.y % CELL === CELL / 2;
    if (centred && this.blocks({ x: shade.x + shade.dx * CELL, y: shade.y + shade.dy * CELL })) {
      shade.dx *= -1;
      shade.dy *= -1;
    }
    shade.x += shade.dx * SHADE_SPEED;
    shade.y += shade.dy * SHADE_SPEED;
  }
}

/** One attempt, from the title screen to a win or a loss. */
class Quest {
  /** @param {(event: string) => void} emit */
  constructor(emit) {
    this.emit = emit;
    /** @type {"title" | "playing" | "won" | "lost"} */
    this.phase = "title";
    this.frame = 0;
    this.room = new Room(0);
    this.player = { ...this.room.start, facing: 1 };
    /** @type {Stride | undefined} */
    this.stride = undefined;
    /** @type {Direction | undefined} A tap that came during a stride. */
    this.queued = undefined;
    this.hearts = SETTINGS.hearts;
    this.embers = 0;
    this.keys = 0;
    this.flares = 0;
    this.flareLeft = 0;
    this.mercyLeft = 0;
    this.notice = { text: "", until: 0 };
  }

  /** @param {number} index */
  enter(index) {
    this.phase = "playing";
    this.room = new Room(index);
    this.player = { ...this.room.start, facing: 1 };
    this.stride = this.queued = undefined;
    this.keys = this.flareLeft = this.mercyLeft = this.notice.until = 0;
    this.emit("level-start");
  }

  /** @param {Action} action */
  press(action) {
    if (this.stuck()) return;
    if (action === "flare") this.flare();
    else if (action !== this.stride?.direction) this.queued = action;
  }

  /** @param {Direction | undefined} held */
  tick(held) {
    this.frame++;
    if (this.phase !== "playing") return;
    if (this.flareLeft > 0) this.flareLeft--;
    if (this.mercyLeft > 0) this.mercyLeft--;
    for (const shade of this.room.shades) {
      this.room.drift(shade);
      if (!shade.dazzled && distance(shade, this.player) < SHADE_REACH) this.hurt("A shade chills you");
    }
    if (this.phase === "playing" && !this.stuck()) this.walk(held);
  }

  stuck() {
    return bug("sticky-web") && this.room.thingAt(this.player)?.kind === "web";
  }

  /** @param {Direction | undefined} held */
  walk(held) {
    const direction = this.queued ?? held;
    if (!this.stride && direction) {
      this.queued = undefined;
      this.stride = this.setOut(direction);
    }
    if (!this.stride) return;
    const { from, to, frames } = this.stride;
    const done = ++this.stride.frame / frames;
    this.player.x = from.x + (to.x - from.x) * done;
    this.player.y = from.y + (to.y - from.y) * done;
    if (done < 1) return;
    this.stride = undefined;
    const thing = this.room.thingAt(to);
    if (thing) this.touch(thing);
  }

  /**
   * @param {Direction} direction
   * @returns {Stride | undefined}
   */
  setOut(direction) {
    const [dx, dy] = STEPS[direction];
    const from = { x: this.player.x, y: this.player.y };
    const to = { x: from.x + dx * CELL, y: from.y + dy * CELL };
    const ahead = this.room.thingAt(to);
    this.player.facing = dx || this.player.facing;
    if (ahead?.kind === "door") this.unlock(ahead);
    if (this.room.blocks(to)) return undefined;
    return { from, to, direction, frame: 0, frames: SETTINGS.framesPerCell * (ahead?.kind === "web" ? 3 : 1) };
  }

  /** @param {Thing} door */
  unlock(door) {
    if (this.keys === 0) return this.say("The door is locked");
    this.keys--;
    this.take(door, "door-opened", "The door swings open");
    if (bug("door-crash")) /** @type {any} */ (door).creak.play();
  }

  /** @param {Thing} thing */
  touch(thing) {
    switch (thing.kind) {
      case "ember":
        this.embers++;
        return this.take(thing, "ember-taken", "You gather an ember");
      case "key":
        this.keys++;
        return this.take(thing, "key-taken", "You found the key");
      case "heart":
        if (this.hearts >= SETTINGS.hearts && !bug("overheal")) return this.say("You are not hurt");
        this.hearts++;
        return this.take(thing, "healed", "You feel better");
      case "spikes":
        return this.hurt("The spikes hurt");
      case "web":
        return this.say("Cobwebs slow you down");
      case "stairs":
        if (bug("dead-stairs")) return;
        this.emit("level-complete");
        return this.enter(this.room.index + 1);
      case "beacon":
        return this.end("won");
    }
  }

  /**
   * @param {Thing} thing
   * @param {string} event
   * @param {string} notice
   */
  take(thing, event, notice) {
    thing.gone = true;
    this.emit(event);
    this.say(notice);
  }

  flare() {
    while (bug("flare-hang") && this.keys > 0) this.flareLeft = FLARE_FRAMES;
    this.flares++;
    this.flareLeft = FLARE_FRAMES;
    for (const shade of this.room.shades) {
      if (distance(shade, this.player) < FLARE_REACH) shade.dazzled = DAZZLE_FRAMES;
    }
    this.emit("flare");
  }

  /** @param {string} notice */
  hurt(notice) {
    if (this.mercyLeft > 0) return;
    this.hearts--;
    this.mercyLeft = MERCY_FRAMES;
    this.emit("hurt");
    this.say(notice);
    if (this.hearts === 0) this.end("lost");
  }

  /** @param {"won" | "lost"} phase */
  end(phase) {
    this.phase = phase;
    this.emit(phase);
  }

  /** @param {string} text */
  say(text) {
    this.notice = { text, until: this.frame + NOTICE_FRAMES };
  }

  /** What just happened, or else what to do next. */
  hint() {
    if (this.frame < this.notice.until) return this.notice.text;
    const left = this.room.things.filter((thing) => !thing.gone).map((thing) => thing.kind);
    if (left.includes("key")) return "Find the key";
    if (left.includes("door")) return "Unlock the door";
    return left.includes("beacon") ? "Light the beacon" : "Climb the stairs";
  }
}

/**
 * @param {Point} a
 * @param {Point} b
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
