// What the game tells a tester about itself. It plays the same without this file.

import { LEVELS } from "./levels.js";
import { app } from "./main.js";

const MAX_EVENTS = 256;
const STATES = LEVELS.map(({ name }, i) => ({ id: `level-${i + 1}`, label: name, detail: `The start of level ${i + 1}` }));

/** @type {string[]} */
const events = [];
app.onEvent = (event) => {
  events.push(event);
  if (events.length > MAX_EVENTS) events.shift();
};

Object.assign(window, {
  __hearthProbe: {
    version: 1,
    actions: ["left", "right", "jump"],
    axes: [],
    keys: { left: "ArrowLeft", right: "ArrowRight", jump: "Space" },

    emit: app.onEvent,
    drainEvents: () => events.splice(0),
    scene: () => (app.game.inLevel ? `level-${app.game.level}` : app.game.phase),

    entities() {
      const { inLevel, phase, level, hero, room } = app.game;
      if (!inLevel) return [];
      return [
        { id: "player", name: "player", tags: ["player"], x: hero.x, y: hero.y, alive: phase !== "dying" },
        { id: `key-${level}`, name: "key", tags: ["pickup", "key"], ...room.key, alive: !hero.hasKey },
        { id: `door-${level}`, name: "door", tags: ["door", "objective"], ...room.door, alive: true },
        ...room.spikes.map((at, i) => ({ id: `spikes-${level}-${i}`, name: "spikes", tags: ["hazard"], ...at, alive: true })),
      ];
    },

    stats() {
      const { phase, level, deaths, hero } = app.game;
      return { level, deaths, keys: Number(hero.hasKey), x: hero.x, y: hero.y, won: Number(phase === "won") };
    },

    reset: () => app.showTitle(),
    listStates: () => STATES,

    /** @param {string} id */
    enterState(id) {
      const index = STATES.findIndex((state) => state.id === id);
      if (index < 0) throw new Error(`There is no state named "${id}".`);
      app.start({ level: index + 1, deaths: 0 });
    },
  },
});
