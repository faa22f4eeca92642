/**
 * A platform is placed in tiles of 30 pixels, on a screen of 32 by 18. What stands on it is
 * placed in tiles from its left end, and so moves with it.
 * @typedef {object} Platform
 * @property {number} x its left end
 * @property {number} y its top
 * @property {number} w its width
 * @property {boolean} [plank] A plank can be jumped through from below. The rest is solid ground.
 * @property {number} [start]
 * @property {number} [key]
 * @property {number} [door]
 * @property {number[]} [spikes]
 */

/** @type {{name: string, hint: string, platforms: Platform[]}[]} */
export const LEVELS = [
  {
    name: "The meadow",
    hint: "Arrows to run, Space to jump. Take the key to the door.",
    platforms: [
      { x: 0, y: 15, w: 9, start: 2 },
      { x: 12, y: 15, w: 14, spikes: [8, 9] },
      { x: 26, y: 13, w: 6, door: 3 },
      { x: 15, y: 13, w: 3, plank: true, key: 1 },
    ],
  },
  {
    name: "The ridge",
    hint: "You can jump up through a plank.",
    platforms: [
      { x: 0, y: 15, w: 5, start: 1 },
      { x: 8, y: 15, w: 10, spikes: [4, 5] },
      { x: 21, y: 14, w: 4 },
      { x: 28, y: 14, w: 4, door: 2 },
      { x: 22, y: 12, w: 3, plank: true },
      { x: 16, y: 10, w: 4, plank: true },
      { x: 10, y: 8, w: 4, plank: true, key: 1 },
    ],
  },
  {
    name: "The summit",
    hint: "Nearly home. Mind your step.",
    platforms: [
      { x: 0, y: 16, w: 4, start: 1 },
      { x: 7, y: 15, w: 3 },
      { x: 14, y: 15, w: 2 },
      { x: 19, y: 14, w: 2 },
      { x: 24, y: 14, w: 8, spikes: [4, 5, 6, 7] },
      { x: 25, y: 12, w: 2, plank: true },
      { x: 29, y: 10, w: 3, plank: true, key: 1 },
      { x: 22, y: 9, w: 4, plank: true },
      { x: 16, y: 8, w: 2, plank: true },
      { x: 10, y: 8, w: 2, plank: true },
      { x: 2, y: 7, w: 5, plank: true, door: 1 },
    ],
  },
];
