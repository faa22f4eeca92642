export const SETTINGS = {
  speed: 240, // pixels a second
  jump: 660, // pixels a second, upwards, at take-off
  gravity: 1800, // pixels a second, each second
  intro: 2, // seconds
  button: { x: 480, y: 290 }, // the centre of the Start button
};
