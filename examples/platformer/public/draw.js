import { PADS } from "./controls.js";
import { atDoor, HEIGHT, PAUSE, RATE, WIDTH } from "./rules.js";
import { disc, scenery, shape, slab } from "./scenery.js";
import { SETTINGS } from "./settings.js";

/** @typedef {CanvasRenderingContext2D} Pen @typedef {import("./rules.js").Point} Point @typedef {import("./rules.js").Game} Game */

export const BUTTON = { width: 240, height: 52 };
const INK = "#241f3d";
const GOLD = "#ffd23f";
const FUR = "#ff7a33";
const CREAM = "#fff7e8";

/** @param {Pen} pen @param {string} text @param {number} x @param {number} y @param {number} size */
function write(pen, text, x, y, size, colour = CREAM) {
  pen.font = `bold ${size}px "Trebuchet MS", system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}

/** @param {Pen} pen @param {Point} at @param {{move: number, facing: number, age: number}} pose */
function drawFox(pen, { x, y }, { move, facing, age }, size = 1) {
  const stride = move * 3 * Math.sin(age / 2);
  pen.save();
  pen.translate(x, y);
  pen.scale(facing * size, size);
  slab(pen, FUR, [-21, -15, 14, 9], 5);
  disc(pen, CREAM, -19, -11, 4.5);
  for (const foot of [-8 + stride, 2 - stride]) slab(pen, INK, [foot, -5, 6, 5], 2);
  for (const ear of [-11, 2]) shape(pen, FUR, [[ear, -22], [ear + 3, -36], [ear + 10, -25]]);
  slab(pen, FUR, [-11, -28, 23, 25], 8);
  slab(pen, CREAM, [-3, -15, 17, 10], 5);
  for (const eye of [0, 7]) slab(pen, INK, [eye, -22, 3, 5], 1.5);
  disc(pen, INK, 13, -13, 2);
  pen.restore();
}

/** @param {Pen} pen @param {number} x @param {number} y */
function drawKey(pen, x, y) {
  disc(pen, "#241f3d55", x, y, 17);
  disc(pen, GOLD, x - 7, y, 7);
  disc(pen, "#8a5a14", x - 7, y, 3);
  for (const part of [[x - 2, y - 2, 15, 4], [x + 4, y, 3, 7], [x + 10, y, 3, 7]]) slab(pen, GOLD, part);
}

/** @param {Pen} pen @param {Point} at @param {boolean} open */
function drawDoor(pen, { x, y }, open) {
  slab(pen, "#d9d2e3", [x - 23, y - 58, 46, 58], [23, 23, 0, 0]);
  slab(pen, open ? "#ffeaa0" : "#8c4a2f", [x - 17, y - 52, 34, 52], [17, 17, 0, 0]);
  if (open) return;
  slab(pen, GOLD, [x - 8, y - 33, 16, 18], 4);
  slab(pen, INK, [x - 2, y - 29, 4, 10], 2);
}

/** @param {Pen} pen @param {Game} game */
function drawLevel(pen, game) {
  const { room, hero, level, deaths, phase, age } = game;
  pen.drawImage(scenery(level, room), 0, 0);
  drawDoor(pen, room.door, phase === "leaving");
  if (!hero.hasKey) drawKey(pen, room.key.x, room.key.y - 22 + 3 * Math.sin(age / 12));
  const size = 1 - age / PAUSE;
  if (phase === "playing") drawFox(pen, hero, game);
  if (phase === "leaving") drawFox(pen, room.door, game, size);
  if (phase === "dying") {
    const y = Math.min(hero.y, HEIGHT) - 14;
    for (let i = 0; i < 9; i++) disc(pen, FUR, hero.x + Math.cos(i * 0.7) * age * 1.5, y + Math.sin(i * 0.7) * age * 1.5, 7 * size);
  }

  slab(pen, "#241f3dcc", [12, 12, WIDTH - 24, 40], 20);
  write(pen, `Level ${level}`, 74, 33, 20);
  write(pen, `Deaths: ${deaths}`, 866, 33, 20);
  if (hero.hasKey) {
    drawKey(pen, 148, 32);
    write(pen, "You have the key. Go to the door.", WIDTH / 2, 33, 17, GOLD);
  } else {
    write(pen, atDoor(room, hero) ? "The door is locked. Find the key." : room.hint, WIDTH / 2, 33, 17);
  }
}

/** Draws the title, the intro or the ending. @param {Pen} pen @param {Game} game */
function drawCard(pen, { phase, age, deaths }) {
  const won = phase === "won";
  const pose = { move: Number(phase === "intro"), facing: 1, age };
  pen.drawImage(scenery(won ? 3 : 2), 0, 0);
  drawDoor(pen, { x: 780, y: 480 }, won);
  if (phase === "title") {
    write(pen, "Homeward", WIDTH / 2, 140, 80);
    write(pen, "Click the button, or press Enter", WIDTH / 2, 212, 20);
    drawFox(pen, { x: 180, y: 480 }, pose, 2);
  } else if (phase === "intro") {
    write(pen, "Three locked doors lie between Pip and home.", WIDTH / 2, 170, 28);
    drawFox(pen, { x: 180 + (500 * age) / (SETTINGS.intro * RATE), y: 480 }, pose, 2);
  } else {
    write(pen, "You win", WIDTH / 2, 140, 80, GOLD);
    write(pen, "Pip is home.", WIDTH / 2, 212, 24);
    write(pen, `Deaths: ${deaths}`, WIDTH / 2, 250, 20);
    drawFox(pen, { x: 700, y: 480 - 24 * Math.abs(Math.sin(age / 10)) }, pose, 2);
  }
}

/** @param {import("./main.js").App} app */
export function draw({ screen: pen, game, buttons, chosen, controls }) {
  if (game.inLevel) drawLevel(pen, game);
  else drawCard(pen, game);
  buttons.forEach(({ label, x, y }, i) => {
    const { width, height } = BUTTON;
    slab(pen, "#241f3d66", [x - width / 2, y - height / 2 + 5, width, height], 16);
    slab(pen, i === chosen ? GOLD : CREAM, [x - width / 2, y - height / 2, width, height], 16);
    write(pen, label, x, y + 1, 22, INK);
  });
  if (!controls.touched || !game.inLevel) return;
  for (const { action, x, y } of PADS) {
    disc(pen, "#ffffff55", x, y, 42);
    write(pen, action, x, y, 18, INK);
  }
}
