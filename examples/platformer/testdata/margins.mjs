// Prints each hold of a walkthrough that fails its level when it is made longer or shorter:
// node margins.mjs FOLDER TICKS WAYS_AS_JSON

import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const { Game } = await import(pathToFileURL(resolve(process.argv[2], "rules.js")).href);
const margin = Number(process.argv[3]);

function finishes(level, way) {
  const game = new Game();
  game.enter(level);
  for (const { Key, Jump, Ticks } of way) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[Key] ?? 0;
    for (let tick = 0; tick < Ticks && game.phase === "playing"; tick++) game.tick({ move, jump: Jump && tick === 0 });
  }
  return game.phase === "leaving";
}

for (const [index, way] of JSON.parse(process.argv[4]).entries()) {
  for (const [i, hold] of way.entries()) {
    for (let by = -margin; by <= margin; by++) {
      const changed = way.with(i, { ...hold, Ticks: hold.Ticks + by });
      if (!finishes(index + 1, changed)) console.log(`level ${index + 1}, hold ${i + 1}, changed by ${by} ticks`);
    }
  }
}
