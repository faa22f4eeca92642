// Says whether a build of the game can be won: node search.mjs FOLDER
//
// It prints "finishable" only after it has played the inputs that it found from the intro to the
// ending. It prints "unfinishable" only after it has tried every input in every state that a level
// can reach, or has seen the last door lead back to a level. It presses no menu button.

import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const { Game, advance } = await import(pathToFileURL(resolve(process.argv[2], "rules.js")).href);

const REST = { move: 0, jump: false };
const INPUTS = [false, true].flatMap((jump) => [-1, 0, 1].map((move) => ({ move, jump })));

/** Every field of the hero, unrounded: a search with this name leaves no state out. */
const exactly = (hero) => Object.values(hero).join();

/** Takes states that are close for the same, which is quick and may miss a way. */
const roughly = ({ x, y, fall, hasKey }) => [Math.round(x / 8), Math.round(y / 8), Math.round(fall), hasKey].join();

/**
 * Searches breadth first for the inputs that open the level's door, holding each for some ticks.
 * A death puts the level back as it began, so nothing new lies beyond one.
 */
function search({ room, hero: start }, nameOf, ticks) {
  const seen = new Set([nameOf(start)]);
  const queue = [{ hero: start }];
  for (const from of queue) {
    for (const input of INPUTS) {
      const node = { hero: { ...from.hero }, input, from };
      const events = [];
      for (let i = 0; i < ticks; i++) events.push(...advance(room, node.hero, input));
      if (events.includes("death")) continue;
      if (events.includes("door")) return { way: inputsTo(node, ticks) };
      if (input.jump && !events.includes("jump")) continue; // the same as not pressing it
      const name = nameOf(node.hero);
      if (seen.has(name)) continue;
      seen.add(name);
      queue.push(node);
    }
  }
  return { states: seen.size };
}

function inputsTo(node, ticks) {
  return node.from ? [...inputsTo(node.from, ticks), ...Array(ticks).fill(node.input)] : [];
}

function verdict() {
  const game = new Game();
  const finished = new Set();
  game.begin("intro");
  for (;;) {
    while (game.phase === "intro" || game.phase === "leaving") game.tick(REST);
    if (game.phase === "won") return "finishable";
    if (finished.has(game.level)) return `unfinishable: the doors lead back to level ${game.level}`;
    const quick = search(game, roughly, 4);
    const { way, states } = quick.way ? quick : search(game, exactly, 1);
    if (!way) return `unfinishable: none of the ${states} states of level ${game.level} opens its door`;
    for (const input of way) game.tick(input);
    if (game.phase !== "leaving") throw new Error(`The way found through level ${game.level} does not replay.`);
    finished.add(game.level);
  }
}

console.log(verdict());
