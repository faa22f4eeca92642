/** The length of a tick in milliseconds. makeBase sets it from the run's refresh rate. */
let tickMillis = 1000 / 60;

/**
 * Replaces the page's clocks and timers with ones that move only in `runTimers`.
 * @param {Base} base
 * @param {Pump} pump
 * @param {Moment} moment whose frame is the one at which this document or worker begins
 * @param {(polled: number) => number} [overtime] see makeDial
 */
function makeClock(base, pump, moment, overtime) {
  const born = moment.frame;
  /** @typedef {{due: number, depth: number, every?: number, run: () => void, isGames?: boolean}} Timer */
  /** @type {Map<number, Timer>} */
  const timers = new Map();
  /** @type {Map<number, FrameRequestCallback>} */
  const frameCallbacks = new Map();
  const origin = base.config.date + born * tickMillis;
  const { read, set, peek, forgive, quietly, followRealTime } = makeDial(base, overtime);
  let lastID = 0;
  let depth = 0;
  let inFrame = false;
  let looping = false;

  /**
   * @param {() => void} run
   * @param {unknown} delay
   * @param {boolean} [repeats]
   * @param {boolean} [isGames] whether the game set it, and not the agent
   */
  function after(run, delay, repeats, isGames) {
    // As in a browser, timers that chain are at least 4 ms apart.
    const wait = Math.max(Number(delay) | 0, depth > 5 || repeats ? 4 : 0);
    timers.set(++lastID, { due: peek() + wait, depth: depth + 1, every: repeats ? wait : undefined, run, isGames });
    looping ||= wait <= 50 && (repeats || depth > 5);
    return lastID;
  }

  /** @param {() => void} run */
  function call(run) {
    forgive();
    try {
      run();
    } catch (error) {
      reportError(error);
    }
    return pump.turn();
  }

  /** A browser wakes the timers of a hidden page once a second. */
  const wakeOf = (/** @type {Timer} */ timer) => (moment.hidden && timer.isGames ? Math.ceil(timer.due / 1000) * 1000 : timer.due);

  /**
   * Runs the timers that are due by `end`.
   * @param {number} end
   */
  async function runUntil(end) {
    for (;;) {
      let nextID = 0;
      /** @type {Timer | undefined} */
      let next;
      timers.forEach((timer, id) => {
        if (wakeOf(timer) <= end + 1e-6 && (!next || timer.due < next.due)) [next, nextID] = [timer, id];
      });
      if (!next) break;
      set(wakeOf(next));
      if (next.every) next.due = peek() + next.every;
      else timers.delete(nextID);
      depth = next.depth;
      await call(next.run);
    }
    depth = 0;
    set(end);
  }

  async function runFrame() {
    const now = peek();
    inFrame = true;
    for (const [id, callback] of [...frameCallbacks]) {
      if (frameCallbacks.delete(id)) await call(() => callback(now));
    }
    inFrame = false;
  }

  /** @param {boolean} repeats */
  const timerFunction =
    (repeats) =>
    (/** @type {unknown} */ handler, /** @type {unknown} */ delay, /** @type {unknown[]} */ ...args) =>
      after(typeof handler === "function" ? () => handler.apply(window, args) : () => (0, eval)(String(handler)), delay, repeats, true);
  const cancel = (/** @type {unknown} */ id) => void timers.delete(Number(id));
  const requestFrame = (/** @type {FrameRequestCallback} */ callback) => {
    looping ||= inFrame;
    frameCallbacks.set(++lastID, callback);
    return lastID;
  };
  const cancelFrame = (/** @type {number} */ id) => void frameCallbacks.delete(id);
  Object.assign(window, {
    setTimeout: timerFunction(false),
    setInterval: timerFunction(true),
    clearTimeout: cancel,
    clearInterval: cancel,
    requestAnimationFrame: requestFrame,
    cancelAnimationFrame: cancelFrame,
  });
  const onlyInPages = {
    webkitRequestAnimationFrame: requestFrame,
    webkitCancelAnimationFrame: cancelFrame,
    requestIdleCallback(/** @type {IdleRequestCallback} */ callback) {
      const run = () => {
        const deadline = read() + 8;
        callback({ didTimeout: false, timeRemaining: () => Math.max(0, deadline - read()) });
      };
      return after(run, tickMillis);
    },
    cancelIdleCallback: cancel,
  };
  if (inPage) Object.assign(window, onlyInPages);
  wrapMethod(/** @type {any} */ (window).Scheduler?.prototype, "postTask", (_, __, [task, options]) =>
    new Promise((resolve) => after(() => resolve(0), options?.delay)).then(() => {
      options?.signal?.throwIfAborted();
      return task();
    }),
  );

  Performance.prototype.now = read;
  wrapGetter(Performance.prototype, "timeOrigin", () => origin);
  wrapGetter(window.AnimationTimeline?.prototype, "currentTime", peek);
  /** @type {WeakMap<Event, number>} */
  const stamps = new WeakMap();
  wrapGetter(Event.prototype, "timeStamp", (event) => stamps.get(event) ?? (stamps.set(event, peek()), peek()));
  replaceCalendar(() => Math.floor(origin + read()));

  return {
    after,
    cancel,
    call,
    forgive,
    quietly,
    now: peek,
    /** Reports whether the game has run a loop of its own. */
    looping: () => looping,
    /** Counts the game's callbacks that wait for a frame or a timer. */
    alive: () => ({ loops: frameCallbacks.size, timers: [...timers.values()].filter((timer) => timer.isGames).length }),
    /** @param {number} frame */
    runTimers: (frame) => runUntil((frame - born) * tickMillis),
    runFrame,
    followRealTime,
    /** Returns the frame that the time has reached, for a clock that follows real time. */
    frameNow: () => born + Math.floor(read() / tickMillis),
    /** Returns the first frame in which a timer or a frame callback is due. */
    nextFrame() {
      let due = frameCallbacks.size ? peek() : Infinity;
      timers.forEach((timer) => (due = Math.min(due, timer.due)));
      return born + Math.ceil(due / tickMillis - 1e-6);
    },
  };
}

/** @typedef {ReturnType<typeof makeClock>} Clock */

/**
 * The dial is the time that the game reads. It creeps forward under code that
 * keeps reading it, which would otherwise wait for ever for time to pass.
 * @param {Base} base
 * @param {(polled: number) => number} [overtime] is given the real milliseconds for which
 *   one callback has kept reading the time, and returns how many of them to show
 */
function makeDial(base, overtime) {
  const freeReads = 100;
  const spinReads = 50_000;
  let time = 0;
  let shown = 0;
  let reads = 0;
  let pollingSince = 0;
  /** @type {number | undefined} how far real time is ahead, once the dial follows it */
  let realLead;
  return {
    read() {
      if (realLead !== undefined) return base.real.now() - realLead;
      // At first it creeps by less than a frame, since a game may well read it for each of its sprites.
      const extra = Math.max(0, ++reads - freeReads);
      const creep = (tickMillis * extra) / (extra + 500) + Math.max(0, reads - spinReads) / 100;
      if (overtime && extra === 1) {
        pollingSince = base.real.now();
        queueMicrotask(() => (reads = 0));
      }
      const over = overtime && extra ? overtime(base.real.now() - pollingSince) : 0;
      shown = Math.max(shown, time + creep, time + over);
      return shown;
    },
    followRealTime: () => void (realLead = base.real.now() - Math.max(shown, time)),
    peek: () => time,
    set: (/** @type {number} */ to) => void (time = Math.max(time, to)),
    /** Starts the count of reads afresh, for a new callback. */
    forgive: () => void (reads = 0),
    /**
     * Calls `look` and forgets that it read the time.
     * @template T
     * @param {() => T} look
     */
    quietly(look) {
      const before = [shown, reads];
      try {
        return look();
      } finally {
        [shown, reads] = before;
      }
    },
  };
}

/**
 * Makes everything that knows today's date get it from `now`.
 * @param {() => number} now
 */
function replaceCalendar(now) {
  const RealDate = window.Date;
  RealDate.now = now;
  window.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    construct: (original, args, target) => Reflect.construct(original, args.length ? args : [now()], target),
    apply: () => new RealDate(now()).toString(),
  });
  const formats = Intl.DateTimeFormat.prototype;
  wrapGetter(formats, "format", (_, original) => (date = now()) => original()(date));
  wrapMethod(formats, "formatToParts", (original, self, [date = now()]) => original.call(self, date));
}
