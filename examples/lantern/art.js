"use strict";

// Everything here is painted once and kept. Flat colours keep it cheap to draw
// without a GPU, and keep the screenshots small.

/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * A sprite is SVG paths around the origin, back to front: a colour, a path,
 * and a width if the path is a line.
 * @typedef {[colour: string, path: string, width?: number][]} Drawing
 */

/** @type {(x: number, y: number, rx: number, ry?: number) => string} */
const oval = (x, y, rx, ry = rx) => `M${x - rx} ${y}a${rx} ${ry} 0 1 0 ${2 * rx} 0a${rx} ${ry} 0 1 0 ${-2 * rx} 0`;

const HEART = "M0 13C-20 0-14-14-6-13C-3-13-1-11 0-8C1-11 3-13 6-13C14-14 20 0 0 13";
const KEY = `${oval(-11, 0, 7)}M-4 0H19V8M11 0V6`;
const SHADE = "M-18 20V-4a18 18 0 0 1 36 0V20l-6-6-6 7-6-7-6 7-6-7z";
const FLAME = "M0-14C3-7 10-4 10 4a10 10 0 0 1-20 0C-10 0-7-2-6-6C-4-4-3-4-3-4C-3-8-2-11 0-14";
const SPIKES = [[-14, -4], [2, -7], [16, -2], [-8, 18], [10, 19]];

/** @satisfies {Record<string, Drawing>} */
const DRAWINGS = {
  keeper: [
    ["#0005", oval(0, 22, 17, 5)],
    ["#2a1b26", "M-9 16h7v7h-7zM2 16h7v7h-7z"],
    ["#1f7a78", "M-10-6H9L14 18Q0 22-16 18z"],
    ["#35b5a5", "M-2-6H9L14 18Q6 20-2 20z"],
    ["#35b5a5", `${oval(0, -11, 14, 13)}M-11-18L-19-27L-2-23z`],
    ["#ffe3bd", oval(3, -10, 9, 8)],
    ["#2a1b26", oval(1, -10, 1.5, 2.3) + oval(8, -10, 1.5, 2.3)],
    ["#e8564f", "M-10 0Q0 4 10 0M-9 0L-17 6", 4],
    ["#ffe9a355", oval(20, 9, 10)],
    ["#3a2630", "M11 4L20-2V2M15 2h10v15h-10z", 2],
    ["#fff3b0", "M16 3h8v13h-8z"],
  ],
  shade: [
    ["#8d6bf233", oval(0, 0, 27)],
    ["#8d6bf2", SHADE],
    ["#fff", "M-12-9L-2-5V0H-12zM12-9L2-5V0H12z"],
    ["#2b1560", `${oval(-6, -3, 2)}${oval(6, -3, 2)}M-5 9Q0 3 5 9z`],
  ],
  dazzled: [
    ["#c9c4e877", SHADE],
    ["#fff", "M-11-8l7 7m0-7l-7 7M4-8l7 7m0-7l-7 7", 2],
  ],
  ember: [
    ["#ff8c3a30", oval(0, 2, 18)],
    ["#ff7b33", FLAME],
    ["#ffe08a", "M0-1C2 2 5 4 5 7a5 5 0 0 1-10 0C-5 4-2 2 0-1"],
  ],
  heart: [
    ["#f2546b", HEART],
    ["#ffc2ca", oval(-7, -6, 2.5)],
  ],
  noHeart: [["#57547a", HEART, 2]],
  key: [
    ["#ffd84d30", oval(0, 0, 26)],
    ["#5c3a12", KEY, 8],
    ["#ffd84d", KEY, 4.5],
  ],
  noKey: [["#37355a", KEY, 4.5]],
  door: [
    ["#2a1b26", "M-27 30V-6a27 24 0 0 1 54 0V30z"],
    ["#b0652e", "M-23 30V-6a23 20 0 0 1 46 0V30z"],
    ["#7d421f", "M-12-22V29M0-25V29M12-22V29", 2],
    ["#3d3a4f", "M-23-9h46v5h-46zM-23 17h46v5h-46z"],
    ["#ffd84d", oval(0, 6, 9)],
    ["#2a1b26", `${oval(0, 4, 3)}M-1.5 5h3l1 7h-5z`],
  ],
  spikes: [
    ["#8f263599", SPIKES.map(([x, y]) => oval(x, y, 9, 4)).join("")],
    ["#e4e6f2", SPIKES.map(([x, y]) => `M${x - 6} ${y}l6-19l6 19z`).join("")],
    ["#8f93b3", SPIKES.map(([x, y]) => `M${x} ${y}v-19l6 19z`).join("")],
  ],
  web: [
    ["#dfe2f599", "M-26 0H26M0-26V26M-20-20L20 20M20-20L-20 20", 1.2],
    ["#dfe2f599", "M21 0Q14 6 15 15Q6 14 0 21Q-6 14-15 15Q-14 6-21 0Q-14-6-15-15Q-6-14 0-21Q6-14 15-15Q14-6 21 0", 1.2],
    ["#dfe2f599", "M11 0L8 8L0 11L-8 8L-11 0L-8-8L0-11L8-8z", 1.2],
  ],
  stairs: [
    ["#10202b", "M-27 28V-8a27 21 0 0 1 54 0V28z"],
    ["#d6fff0", "M-22 28V-8a22 17 0 0 1 44 0V28z"],
    ["#8fe3c8", "M-14-8h28v9h-28z"],
    ["#5cc2ab", "M-17 1h34v9h-34z"],
    ["#3a9b92", "M-20 10h40v9h-40z"],
    ["#27757a", "M-22 19h44v9h-44z"],
    ["#d6fff0", "M-17 1h34M-20 10h40M-22 19h44", 1.5],
  ],
  beacon: [
    ["#0005", oval(0, 25, 20, 4)],
    ["#8f93b3", "M-6 6h12l2 14h7v6h-30v-6h7z"],
    ["#b0652e", "M-15-5L6-13M15-5L-6-13", 6],
    ["#ffd84d", "M-24-6h48Q21 11 0 11T-24-6"],
    ["#c8922a", "M0-1h22Q17 11 0 11z"],
  ],
  lantern: [
    ["#c8922a", `${oval(0, -24, 4)}M-8-12Q-14 3-8 18M8-12Q14 3 8 18`, 1.5],
    ["#fff3b0", "M-7-12Q-13 3-7 18H7Q13 3 7-12z"],
    ["#ff7b33", "M0-5C2 0 5 3 5 7a5 5 0 0 1-10 0C-5 3-2 0 0-5"],
    ["#ffd84d", oval(0, 8, 2.4, 3)],
    ["#c8922a", "M-4-20h8l7 9h-22zM-9 17h18l2 5h-22z"],
  ],
};

/** @typedef {keyof typeof DRAWINGS} SpriteName */

/**
 * @param {number} width
 * @param {number} height
 * @param {(pen: Pen) => void} paint
 */
function painted(width, height, paint) {
  const layer = Object.assign(document.createElement("canvas"), { width, height });
  paint(/** @type {Pen} */ (layer.getContext("2d")));
  return layer;
}

/**
 * Makes each value on its first use.
 * @template K, V
 * @param {(key: K) => V} make
 * @returns {(key: K) => V}
 */
function cached(make) {
  const made = new Map();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key);
}

/**
 * @param {Pen} pen
 * @param {Drawing} drawing
 */
function trace(pen, drawing) {
  pen.lineCap = pen.lineJoin = "round";
  for (const [colour, path, width] of drawing) {
    pen.fillStyle = pen.strokeStyle = colour;
    pen.lineWidth = width ?? 1;
    if (width) pen.stroke(new Path2D(path));
    else pen.fill(new Path2D(path));
  }
}

/**
 * @param {SpriteName} name
 * @param {number} scale A negative one mirrors it.
 */
function paintSprite(name, scale) {
  const size = CELL * Math.abs(scale);
  return painted(size, size, (pen) => {
    pen.setTransform(scale, 0, 0, Math.abs(scale), size / 2, size / 2);
    trace(pen, DRAWINGS[name]);
  });
}

/** @type {(name: SpriteName) => (scale: number) => HTMLCanvasElement} */
const sprite = cached((name) => cached((scale) => paintSprite(name, scale)));

/**
 * @param {Pen} pen
 * @param {string} colour
 * @param {[x: number, y: number, width: number, height: number]} rect
 */
function box(pen, colour, ...rect) {
  pen.fillStyle = colour;
  pen.fillRect(...rect);
}

/**
 * @param {Pen} pen
 * @param {string} colour
 * @param {Point} at
 * @param {number} radius
 */
function disc(pen, colour, at, radius) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/**
 * Paints the cell at the origin. `wall` says whether a neighbour is one.
 * @typedef {(pen: Pen, wall: (dx: number, dy: number) => boolean, variety: number) => void} CellPainter
 */

/** @type {CellPainter} */
const paintFloor = (pen, wall, variety) => {
  box(pen, "#a9733f", 0, 0, CELL, CELL);
  box(pen, ["#c8935a", "#c28c53", "#cd9960"][variety % 3], 1, 1, CELL - 2, CELL - 2);
  box(pen, "#d9aa70", 1, 1, CELL - 2, 2);
  if (variety % 4 === 0) {
    box(pen, "#b27c46", 10 + (variety % 29), 12 + (variety % 31), 7, 3);
    box(pen, "#b27c46", 20 + (variety % 29), 18 + (variety % 31), 3, 3);
  }
  if (wall(0, -1)) box(pen, "#3a1f2a44", 0, 0, CELL, 9);
  if (wall(-1, 0)) box(pen, "#3a1f2a2a", 0, 0, 5, CELL);
};

/** @type {CellPainter} */
const paintWall = (pen, wall, variety) => {
  const top = wall(0, 1) ? CELL : CELL - 24;
  const rim = "#b98a86";
  box(pen, "#3f2a3a", 0, 0, CELL, CELL);
  box(pen, "#483142", 8 + (variety % 23), 6 + (variety % 13), 20, 8);
  if (!wall(0, -1)) box(pen, rim, 0, 0, CELL, 3);
  if (!wall(-1, 0)) box(pen, rim, 0, 0, 3, top);
  if (!wall(1, 0)) box(pen, rim, CELL - 3, 0, 3, top);
  if (wall(0, 1)) return;
  box(pen, rim, 0, top - 3, CELL, 3);
  box(pen, "#542f38", 0, top, CELL, 24);
  for (const x of [1, 31]) box(pen, "#9c5546", x, top + 2, 28, 9);
  for (const [x, width] of [[0, 14], [16, 28], [46, 14]]) box(pen, "#864740", x, top + 13, width, 9);
};

/**
 * A level's walls and floor, twice: as the lantern shows them, and in the dark.
 * @type {(level: Level) => {lit: HTMLCanvasElement, dark: HTMLCanvasElement}}
 */
const scenery = cached((level) => {
  const lit = painted(COLS * CELL, ROWS * CELL, (pen) => {
    for (const { mark, col, row } of cellsOf(level)) {
      const paint = isWall(level, col, row) ? paintWall : paintFloor;
      pen.setTransform(1, 0, 0, 1, col * CELL, row * CELL);
      paint(pen, (dx, dy) => isWall(level, col + dx, row + dy), (col * col * 31 + row * 57 + col * row * 13) % 101);
      if (mark === "x") trace(pen, [["#1d1220", "M24 6l8 9-6 8 9 10M32 15l9-2", 2]]);
    }
  });
  const dark = painted(lit.width, lit.height, (pen) => {
    pen.drawImage(lit, 0, 0);
    pen.globalAlpha = SETTINGS.darkness;
    box(pen, level.gloom, 0, 0, lit.width, lit.height);
  });
  return { lit, dark };
});

/**
 * A square of a level's darkness, with three rings of light rubbed out of it.
 * @type {(level: Level) => (radius: number) => HTMLCanvasElement}
 */
const halo = cached((level) =>
  cached((radius) =>
    painted(2 * radius, 2 * radius, (pen) => {
      pen.globalAlpha = SETTINGS.darkness;
      box(pen, level.gloom, 0, 0, 2 * radius, 2 * radius);
      pen.globalCompositeOperation = "destination-out";
      for (const [size, strength] of [[1, 0.2], [0.8, 0.35], [0.58, 0.8]]) {
        pen.globalAlpha = strength;
        disc(pen, "#000", { x: radius, y: radius }, radius * size);
      }
    }),
  ),
);

/** The title screen's night: the tower on its hill, under the moon. */
const night = cached((/** @type {HTMLCanvasElement} */ { width, height }) =>
  painted(width, height, (pen) => {
    ["#0d0c1d", "#121129", "#171635", "#1e1b42", "#27214e"].forEach((sky, i) => box(pen, sky, 0, i * 76, width, height));
    for (let i = 1; i < 60; i++) box(pen, i % 3 ? "#57547a" : "#c9c4e8", (i * i * 137) % width, (i * i * i * 71) % 293, 2, 2);
    trace(pen, [
      ["#c9c4e814", oval(838, 150, 96)],
      ["#b9b4de", oval(838, 150, 72)],
      ["#a59fd0", oval(812, 108, 11) + oval(866, 116, 7) + oval(892, 168, 9)],
      ["#1a173a", "M0 330Q120 270 260 325T560 330T960 270V540H0z"],
      ["#100f26", "M772 400L786 170H776V140h14v12h14v-12h14v12h14v-12h14v12h14v-12h14v30H864L878 400z"],
      ["#ffc857", "M818 222v-16a7 7 0 0 1 14 0v16z"],
      ["#37355a", "M804 290v-14a6 6 0 0 1 12 0v14zM836 335v-14a6 6 0 0 1 12 0v14z"],
      ["#100f26", "M0 372Q160 340 340 376T700 372T960 360V540H0z"],
    ]);
  }),
);
