/**
 * Reads what a game says about itself, through the probe shim or the
 * develop-web-game hooks. Any hook may throw or return nonsense.
 */
function makeShimReader() {
  const limits = { names: 256, events: 512, entities: 2048, cells: 1 << 20, state: 1 << 20 };
  let lastMap = "";
  /** @type {Record<string, boolean>} the senses of which a limit has left something out */
  let truncated = {};

  const probe = () => (window.__hearthProbe?.version === 1 ? window.__hearthProbe : undefined);
  const has = (/** @type {string} */ hook) => typeof probe()?.[hook] === "function";
  const hasState = () => typeof window.render_game_to_text === "function";

  /**
   * Returns what `read` returns, or nothing if it throws.
   * @template T
   * @param {() => T} read
   */
  function attempt(read) {
    try {
      return read();
    } catch {
      return undefined; // a broken hook is a sense that the game lacks
    }
  }
  /** @type {(value: unknown, limit: number) => any[]} */
  const list = (value, limit) => (Array.isArray(value) ? value.slice(0, limit) : []);
  const names = (/** @type {unknown} */ value, limit = limits.names) => list(value, limit).filter((name) => name && typeof name === "string");
  const text = (/** @type {unknown} */ value) => (value === undefined || value === null ? undefined : String(value));

  function states() {
    return list(probe().listStates(), limits.names)
      .filter((state) => text(state?.id))
      .map((state) => ({ id: text(state.id), label: text(state.label ?? state.id), detail: text(state.detail) }));
  }

  function events() {
    const drained = probe().drainEvents();
    // probe.js keeps as many as the limit, so a full list may have lost some.
    truncated.events = drained.length >= limits.events;
    return names(drained, limits.events);
  }

  function entities() {
    const all = probe().entities();
    truncated.entities = all.length > limits.entities;
    return list(all, limits.entities)
      .filter((entity) => Number.isFinite(Number(entity?.x)) && Number.isFinite(Number(entity?.y)))
      .map((entity, i) => ({
        id: text(entity.id ?? entity.name ?? i),
        name: text(entity.name),
        tags: entity.tags && names(entity.tags),
        x: Number(entity.x),
        y: Number(entity.y),
        alive: Boolean(entity.alive ?? true),
      }));
  }

  /** Returns the map, or only that it is the same as last time. */
  function map() {
    const { originX, originY, cellSize, cols, rows, solid } = probe().navGrid();
    const sized = [cols, rows].every((n) => Number.isInteger(n) && n > 0) && cellSize > 0 && Number.isFinite(cellSize);
    if (!sized || solid.length !== cols * rows) return undefined;
    truncated.map = solid.length > limits.cells;
    if (truncated.map) return undefined;
    let cells = "";
    for (let i = 0; i < solid.length; i++) cells += solid[i] ? "1" : "0";
    const finite = (/** @type {unknown} */ n) => (Number.isFinite(n) ? n : 0);
    const grid = { originX: finite(originX), originY: finite(originY), cellSize, cols, rows, cells };
    const before = lastMap;
    lastMap = JSON.stringify(grid);
    return lastMap === before ? { same: true } : grid;
  }

  /** @param {string} json */
  function withinLimit(json) {
    if (json.length <= limits.state) return json;
    truncated.stats = true;
  }

  /** JSON has no NaN or Infinity, so they travel as marked strings. */
  function stats() {
    const json = JSON.stringify(probe().stats(), (_, value) => (typeof value === "number" && !Number.isFinite(value) ? `\0${value}` : value));
    return withinLimit(json);
  }

  function state() {
    const value = window.render_game_to_text?.();
    const json = typeof value === "string" ? value : JSON.stringify(value);
    return withinLimit(json);
  }

  return {
    /** Reports whether this frame's game says anything. */
    present: () => Boolean(probe()) || hasState(),

    /** Returns what the game declares; declaration in capabilities.go. */
    describe: () => ({
      actions: attempt(() => Array.isArray(probe().actions) && names(probe().actions)) || undefined,
      axes: attempt(() => names(probe().axes)),
      keys: attempt(() => Object.fromEntries(Object.entries(probe().keys).filter(([, key]) => typeof key === "string"))),
      states: has("enterState") ? attempt(states) : undefined,
      senses: { scene: has("scene"), events: has("drainEvents"), entities: has("entities"), map: has("navGrid"), stats: has("stats") || hasState() },
    }),

    /** @param {NonNullable<RunRequest["senses"]>} want */
    sense: (want) => ({
      truncated: (truncated = {}), // filled in by the hooks below
      scene: want.scene && has("scene") ? attempt(() => text(probe().scene())) : undefined,
      events: want.events && has("drainEvents") ? attempt(events) : undefined,
      entities: want.entities && has("entities") ? attempt(entities) : undefined,
      map: want.map && has("navGrid") ? attempt(map) : undefined,
      stats: want.stats && has("stats") ? attempt(stats) : undefined,
      state: want.stats && hasState() ? attempt(state) : undefined,
    }),

    /**
     * Enters a state, and returns why not if it cannot.
     * @param {string} id
     * @param {() => Promise<unknown>} settle lets what the hook has started land
     */
    async enter(id, settle) {
      let refusal = "";
      const refuse = (/** @type {any} */ error) => (refusal = `the game's enterState threw: ${attempt(() => String(error))}`);
      try {
        Promise.resolve(probe().enterState(id)).catch(refuse);
      } catch (error) {
        refuse(error);
      }
      await settle();
      return refusal;
    },
  };
}
