// Playwitness's helper for the probe shim, version 1. Copy it next to your
// game, load it first, and say what the game offers by its first frame:
//
//   <script src="probe.js"></script>
//   <script>
//     __hearthProbe.configure({
//       keys: { left: "ArrowLeft", right: "ArrowRight", fire: "X" },
//       scene: () => game.scene,
//       stats: () => ({ score: game.score, lives: game.lives }),
//     });
//     __hearthProbe.emit("coin");
//   </script>
//
// It does nothing until a tester calls it, so it can stay in a release.
(() => {
  if (window.__hearthProbe?.version === 1) return;
  const maxEvents = 512;
  /** @type {string[]} */
  const events = [];

  const probe = {
    version: 1,
    /**
     * Records that something happened.
     * @param {string} name
     */
    emit(name) {
      if (events.push(name) > maxEvents) events.shift();
    },
    drainEvents: () => events.splice(0),
    /**
     * Adds members to the shim. Without a list of actions, they are the names
     * in `keys` that are not the end of an axis.
     * @param {{actions?: string[], keys?: Record<string, string>, [hook: string]: unknown}} members
     */
    configure(members) {
      const actions = members.keys && Object.keys(members.keys).filter((name) => !/[+-]$/.test(name));
      return Object.assign(probe, actions && { actions }, members, { version: 1 });
    },
  };
  window.__hearthProbe = probe;
})();
