// The rules draw nothing, read no clock and use no chance, so Node can run them too.
// Time is counted in ticks. A point is in pixels, at the middle of a thing's foot.

import { LEVELS } from "./levels.js";
import { SETTINGS } from "./settings.js";

export const WIDTH = 960;
export const HEIGHT = 540;
export const TILE = 30;
export const RATE = 60; // ticks a second
export const PAUSE = 40; // ticks, after a death and at an open door
const HALF_WIDTH = 10; // of the hero
const GRACE = 5; // ticks after running off an edge in which a jump still works

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {fall: number, footing: number, hasKey: boolean}} Hero
 * @typedef {{move: number, jump: boolean}} Input `move` is -1, 0 or 1.
 * @typedef {"jump" | "key" | "door" | "death"} GameEvent
 * @typedef {ReturnType<typeof layOut>} Room
 */

/** Turns a level's tiles into pixels. @param {number} level counted from 1 */
export function layOut(level) {
  const { platforms, name, hint } = LEVELS[level - 1];
  const all = (/** @type {"start" | "key" | "door" | "spikes"} */ kind) =>
    platforms.flatMap((p) => [p[kind] ?? []].flat().map((at) => ({ x: (p.x + at + 0.5) * TILE, y: p.y * TILE })));
  const floors = platforms.map(({ x, y, w, plank }) => ({ left: x * TILE, right: (x + w) * TILE, top: y * TILE, plank }));
  return { name, hint, floors, start: all("start")[0], key: all("key")[0], door: all("door")[0], spikes: all("spikes") };
}

/** @param {Room} room @returns {Hero} */
export const newHero = ({ start }) => ({ x: start.x, y: start.y, fall: 0, footing: GRACE, hasKey: false });

/** @param {Point} a @param {Point} b @param {number} across @param {number} upDown */
const near = (a, b, across, upDown) => Math.abs(a.x - b.x) < across && Math.abs(a.y - b.y) < upDown;

/** @param {Hero} hero @param {Room["floors"][0]} floor */
const inLine = (hero, floor) => hero.x > floor.left - HALF_WIDTH && hero.x < floor.right + HALF_WIDTH;

/** @param {Room} room @param {Hero} hero */
export const atDoor = (room, hero) => near(hero, room.door, 20, 40);

/** @param {Room} room @param {Hero} hero @param {number} move */
function run(room, hero, move) {
  hero.x = Math.min(Math.max(hero.x + (move * SETTINGS.speed) / RATE, HALF_WIDTH), WIDTH - HALF_WIDTH);
  for (const floor of room.floors) {
    if (floor.plank || hero.y <= floor.top || !inLine(hero, floor)) continue;
    hero.x = move > 0 ? floor.left - HALF_WIDTH : floor.right + HALF_WIDTH;
  }
}

/** @param {Room} room @param {Hero} hero */
function drop(room, hero) {
  const from = hero.y;
  hero.fall += SETTINGS.gravity / RATE / RATE;
  hero.y += hero.fall;
  hero.footing = Math.max(hero.footing - 1, 0);
  for (const floor of room.floors) {
    if (from > floor.top || hero.y < floor.top || !inLine(hero, floor)) continue;
    hero.y = floor.top;
    hero.fall = 0;
    hero.footing = GRACE;
  }
}

/** Moves the hero by one tick, and says what happened. @param {Room} room @param {Hero} hero @param {Input} input */
export function advance(room, hero, input) {
  /** @type {GameEvent[]} */
  const events = [];
  if (input.jump && hero.footing > 0) {
    hero.fall = -SETTINGS.jump / RATE;
    hero.footing = 0;
    events.push("jump");
  }
  run(room, hero, input.move);
  drop(room, hero);
  if (!hero.hasKey && near(hero, room.key, 24, 36)) {
    hero.hasKey = true;
    events.push("key");
  }
  if (hero.y > HEIGHT + TILE || room.spikes.some((spike) => near(hero, spike, 19, 14))) events.push("death");
  else if (hero.hasKey && atDoor(room, hero)) events.push("door");
  return events;
}

/** One go at the game, from the title to the ending. */
export class Game {
  /** @type {"title" | "intro" | "playing" | "dying" | "leaving" | "won"} */
  phase = "title";
  age = 0; // ticks since the phase began
  level = 1;
  deaths = 0;
  move = 0;
  facing = 1;
  room = layOut(1);
  hero = newHero(this.room);

  /** @param {Game["phase"]} phase */
  begin(phase) {
    this.phase = phase;
    this.age = 0;
  }

  /** Starts a level afresh, with its key back in place. @param {number} level */
  enter(level) {
    this.level = level;
    this.room = layOut(level);
    this.hero = newHero(this.room);
    this.facing = 1;
    this.begin("playing");
  }

  get inLevel() {
    return this.phase === "playing" || this.phase === "dying" || this.phase === "leaving";
  }

  /** @param {Input} input @returns {GameEvent[]} */
  tick(input) {
    this.age++;
    this.move = this.phase === "playing" ? input.move : 0;
    this.facing = this.move || this.facing;
    if (this.phase === "playing") return this.play(input);
    if (this.phase === "intro" && this.age >= SETTINGS.intro * RATE) this.enter(1);
    if (this.phase === "dying" && this.age >= PAUSE) this.enter(this.level);
    if (this.phase === "leaving" && this.age >= PAUSE) {
      if (this.level < LEVELS.length) this.enter(this.level + 1);
      else this.begin("won");
    }
    return [];
  }

  /** @param {Input} input */
  play(input) {
    const events = advance(this.room, this.hero, input);
    if (events.includes("door")) this.begin("leaving");
    if (events.includes("death")) {
      this.deaths++;
      this.begin("dying");
    }
    return events;
  }
}
