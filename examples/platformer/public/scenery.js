// Everything that stands still is painted once for each level, and then copied to the screen.

import { HEIGHT, TILE, WIDTH } from "./rules.js";

/** @typedef {CanvasRenderingContext2D} Pen */

/** The day goes by from level to level. */
const PALETTES = [
  { sky: ["#3d8fdc", "#c9efff"], sun: "#fff6c9", hills: ["#9fd0e8", "#78bdc4", "#55a596"], grass: "#7ed957", earth: "#7a5240" },
  { sky: ["#55449b", "#ffbe88"], sun: "#ffe3a3", hills: ["#dc9294", "#ab6d8c", "#774f7d"], grass: "#b5cc55", earth: "#54364a" },
  { sky: ["#12143a", "#4d5aa6"], sun: "#f1f3ff", hills: ["#424d96", "#333b7b", "#252a5e"], grass: "#e3f0ff", earth: "#5c6494" },
];

/** @param {Pen} pen @param {string} colour @param {number[]} box x, y, width, height @param {number | number[]} [radius] */
export function slab(pen, colour, [x, y, width, height], radius = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} radius */
export const disc = (pen, colour, x, y, radius) => slab(pen, colour, [x - radius, y - radius, 2 * radius, 2 * radius], radius);

/** @param {Pen} pen @param {string} colour @param {number[][]} corners */
export function shape(pen, colour, corners) {
  pen.fillStyle = colour;
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.fill();
}

/** @param {Pen} pen @param {number} level */
function paintSky(pen, level) {
  const { sky, sun, hills } = PALETTES[level - 1];
  const fade = pen.createLinearGradient(0, 0, 0, 420);
  sky.forEach((colour, i) => fade.addColorStop(i, colour));
  pen.fillStyle = fade;
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  const sunY = level === 2 ? 270 : 130;
  for (const radius of [76, 56]) disc(pen, `${sun}22`, 830, sunY, radius);
  disc(pen, sun, 830, sunY, 36);
  if (level === 3) {
    for (let i = 1; i < 70; i++) disc(pen, "#ffffff99", (i * i * 97) % WIDTH, (i * 53) % 300, 0.8 + (i % 3) * 0.4);
  } else {
    for (const [x, y] of [[50, 120], [610, 74], [220, 76]]) {
      slab(pen, "#ffffff40", [x, y, 120, 22], 11);
      slab(pen, "#ffffff40", [x + 26, y - 18, 60, 18], [18, 18, 0, 0]);
    }
  }
  hills.forEach((colour, row) => {
    const heightAt = (/** @type {number} */ x) => 32 * Math.sin(x / (120 + 30 * row) + 2 * row + level) + 10 * Math.sin(x / 47 + row);
    const ridge = Array.from({ length: WIDTH / 8 + 1 }, (_, i) => [i * 8, 320 + 55 * row + heightAt(i * 8)]);
    shape(pen, colour, [...ridge, [WIDTH, HEIGHT], [0, HEIGHT]]);
  });
  // Darkness at the bottom makes a gap look like a pit.
  const depth = pen.createLinearGradient(0, 440, 0, HEIGHT);
  ["#0b0a1c00", "#0b0a1cdd"].forEach((colour, i) => depth.addColorStop(i, colour));
  pen.fillStyle = depth;
  pen.fillRect(0, 440, WIDTH, HEIGHT);
}

/** @param {Pen} pen @param {number} level @param {import("./rules.js").Room["floors"][0]} floor */
function paintFloor(pen, level, { left, right, top, plank }) {
  const { grass, earth } = PALETTES[level - 1];
  if (plank) {
    slab(pen, "#7a4a2b", [left, top, right - left, 14], 4);
    for (let x = left; x < right; x += TILE) slab(pen, "#e0a765", [x + 1, top, TILE - 2, 9], 3);
    return;
  }
  slab(pen, earth, [left, top + 4, right - left, HEIGHT]);
  for (let x = left; x < right; x += TILE) {
    for (let y = top + 26; y < HEIGHT; y += 26) slab(pen, "#00000022", [x + 2 + ((x * y) % 17), y + (x % 7), 10, 6], 3);
    for (const tuft of [7.5, 22.5]) disc(pen, grass, x + tuft, top + 9, 7.5);
  }
  slab(pen, grass, [left, top, right - left, 10], [4, 4, 0, 0]);
}

/** @type {Map<string, HTMLCanvasElement>} */
const painted = new Map();

/** Returns a level's sky, with its room or else with plain ground. @param {number} level @param {import("./rules.js").Room} [room] */
export function scenery(level, room) {
  const name = `${level} ${room?.name}`;
  const known = painted.get(name);
  if (known) return known;
  const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  const pen = /** @type {Pen} */ (canvas.getContext("2d", { alpha: false }));
  paintSky(pen, level);
  for (const floor of room?.floors ?? [{ left: 0, right: WIDTH, top: 480, plank: false }]) paintFloor(pen, level, floor);
  for (const { x, y } of room?.spikes ?? []) {
    for (const tip of [x - 7.5, x + 7.5]) {
      shape(pen, "#e8384f", [[tip - 7.5, y], [tip, y - 20], [tip + 7.5, y]]);
      shape(pen, "#9c1f3b", [[tip, y], [tip, y - 20], [tip + 7.5, y]]);
    }
  }
  painted.set(name, canvas);
  return canvas;
}
