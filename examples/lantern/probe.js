"use strict";

// What the game tells a tester about itself. It plays the same without this file.

/** @type {Record<ThingKind, string[]>} */
const TAGS = {
  ember: ["pickup"],
  heart: ["pickup"],
  key: ["pickup", "key"],
  door: ["door"],
  spikes: ["hazard"],
  web: [],
  stairs: ["objective"],
  beacon: ["objective"],
};

/** @type {{id: string, label: string, detail: string, enter(): void}[]} */
const PLACES = [
  ...LEVELS.map(({ name }, index) => ({
    id: `level-${index + 1}`,
    label: name,
    detail: `The start of level ${index + 1}, with full hearts`,
    enter: () => lantern.restart(index),
  })),
  {
    id: "cellar-door",
    label: "At the cellar door",
    detail: "Level 1, just left of the locked door, holding its key",
    enter() {
      const quest = lantern.restart(0);
      for (const thing of quest.room.things) {
        if (thing.kind === "key") quest.touch(thing);
        if (thing.kind === "door") Object.assign(quest.player, { x: thing.x - CELL, y: thing.y });
      }
      lantern.view.draw(quest);
    },
  },
];

/** A door is an entity and not a wall, so the grid shows what a key can reach. */
const navGridOf = cached((/** @type {Level} */ level) => ({
  originX: 0,
  originY: 0,
  cellSize: CELL,
  cols: COLS,
  rows: ROWS,
  solid: cellsOf(level).map(({ col, row }) => isWall(level, col, row)),
}));

Object.assign(window, {
  __hearthProbe: {
    version: 1,
    actions: ["left", "right", "up", "down", "flare"],
    axes: [],
    keys: { left: "ArrowLeft", right: "ArrowRight", up: "ArrowUp", down: "ArrowDown", flare: "Space" },

    emit: (/** @type {string} */ event) => lantern.emit(event),
    drainEvents: () => lantern.events.splice(0),

    scene() {
      const { phase, room } = lantern.quest;
      return { title: "title", playing: `level-${room.index + 1}`, won: "won", lost: "game-over" }[phase];
    },

    entities() {
      const { phase, player, room } = lantern.quest;
      if (phase === "title") return [];
      return [
        { id: "player", name: "player", tags: ["player"], x: player.x, y: player.y, alive: phase !== "lost" },
        ...room.things.map(({ id, kind, x, y, gone }) => ({ id, name: kind, tags: TAGS[kind], x, y, alive: !gone })),
        ...room.shades.map(({ id, x, y }) => ({ id, name: "shade", tags: ["enemy", "hazard"], x, y, alive: true })),
      ];
    },

    navGrid: () => (lantern.quest.phase === "title" ? null : navGridOf(lantern.quest.room.level)),

    stats() {
      const { phase, room, hearts, embers, keys, flares } = lantern.quest;
      const ending = { won: Number(phase === "won"), dead: Number(phase === "lost") };
      return { level: room.index + 1, hp: hearts, max_hp: SETTINGS.hearts, embers, keys, flares, ...ending };
    },

    reset: () => void lantern.restart(),
    listStates: () => PLACES.map(({ id, label, detail }) => ({ id, label, detail })),

    /** @param {string} id */
    enterState(id) {
      const place = PLACES.find((place) => place.id === id);
      if (!place) throw new Error(`There is no state named "${id}".`);
      place.enter();
    },
  },
});
