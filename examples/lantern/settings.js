"use strict";

/** Change one of these, play again, and the report shows what it did to the screen. */
const SETTINGS = {
  lanternRadius: 150, // pixels
  darkness: 0.7, // beyond the lantern, from 0 to 1
  hearts: 3,
  framesPerCell: 8, // lower is faster
  hudBackground: "#0d0c1d",
  hudText: "#f6ead2",
  hudAccent: "#ffc857",
};
