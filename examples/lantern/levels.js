"use strict";

const CELL = 60;
const COLS = 16;
const ROWS = 8;

/**
 * @typedef {"ember" | "heart" | "key" | "door" | "spikes" | "web" | "stairs" | "beacon"} ThingKind
 * @typedef {{name: string, gloom: string, rows: string[]}} Level
 */

/**
 * Besides these, `#` is a wall, `x` a cracked one and `@` the start. `h` and `v`
 * are shades, which drift across or up and down.
 * @type {Record<string, ThingKind | undefined>}
 */
const LEGEND = { "*": "ember", "+": "heart", K: "key", D: "door", "^": "spikes", w: "web", ">": "stairs", B: "beacon" };

/** @type {Level[]} */
const LEVELS = [
  {
    name: "The Cellar",
    gloom: "#151538",
    rows: [
      "################",
      "#@..*..*#w.#*.>#",
      "#..x#...#..#...#",
      "#w.##.^.x.*#...#",
      "#.....^....#h..#",
      "#.*.##..#..#...#",
      "#+....wK#..D..*#",
      "################",
    ],
  },
  {
    name: "The Cistern",
    gloom: "#06222e",
    rows: [
      "################",
      "#>..#*...v...*K#",
      "#...#.##...##..#",
      "#*..#.x+..^x#w.#",
      "##D##.##...##..#",
      "#..........h...#",
      "#@.*.w#*..^..#*#",
      "################",
    ],
  },
  {
    name: "The Tower",
    gloom: "#260f30",
    rows: [
      "################",
      "#*..v.#K..*#*.B#",
      "#.#...#.^^.#...#",
      "#.x+.....h.#.h.#",
      "#.#...#.##.##D##",
      "#..^..#w.*.....#",
      "#@..*.#+..^...*#",
      "################",
    ],
  },
];

/**
 * @param {Level} level
 * @param {number} col
 * @param {number} row
 */
function isWall(level, col, row) {
  return "#x".includes(level.rows[row]?.[col] ?? "#");
}

/**
 * Lists a level's cells, row by row, each with its centre in pixels.
 * @param {Level} level
 */
function cellsOf(level) {
  return level.rows.flatMap((line, row) =>
    [...line].map((mark, col) => ({ mark, col, row, x: (col + 0.5) * CELL, y: (row + 0.5) * CELL })),
  );
}
