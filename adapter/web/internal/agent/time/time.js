/**
 * Time that moves only in `tick`.
 * @param {Base} base
 * @param {Pump} pump
 * @param {Chance} chance
 * @param {Moment} moment whose frame the agent moves on before each tick
 */
function steppedTime(base, pump, chance, moment) {
  const clock = makeClock(base, pump, moment);
  const holds = makeHolds(base, pump, clock);
  const motion = makeMotion(base);
  const workers = stepWorkers(base, clock, holds, chance, moment);
  const webGL = steadyWebGL(base, () => moment.frame);
  skipOverdraw();
  const offloaded = watchOffloading();
  holdLoads(base, holds);
  holdAudio(base, clock, holds);
  holdServiceWorkers(base, holds);
  /** @type {number[]} the real milliseconds that the game's code took in each tick */
  const costs = [];
  let lastRun = moment.frame;

  async function paint() {
    await motion.paint();
    await pump.task();
  }

  return {
    frame: () => moment.frame,
    /** Returns the last frame whose callbacks have run. Within a tick, that may be the one before. */
    lastRun: () => lastRun,
    takeCosts: () => costs.splice(0),
    alive: clock.alive,
    looping: clock.looping,
    offloaded,
    develop: webGL.develop,
    isBehind: webGL.isBehind,
    quietly: clock.quietly,
    takeNovel: holds.takeNovel,
    pass: async (/** @type {number} */ _ticks) => {},
    beforeInput() {
      clock.forgive();
      motion.flush();
    },
    /** @param {number} next */
    async tick(next) {
      // The order is a browser's: timers, animations, frame callbacks. The animations are
      // listed first, because one that a timer starts does not move until the next frame.
      const moving = motion.list();
      const timersBegan = base.real.now();
      await clock.runTimers(next);
      const timersTook = base.real.now() - timersBegan;
      if (motion.advance(moving, clock.now())) await pump.turn();
      if (motion.isEventDue()) await paint();
      const frameBegan = base.real.now();
      lastRun = next;
      if (!moment.hidden) await clock.runFrame();
      workers.tick();
      // A game that has both a loop and this hook would run twice as fast if it got both.
      const { advanceTime } = window;
      if (typeof advanceTime === "function" && !clock.looping() && !moment.hidden) await clock.call(() => advanceTime(tickMillis));
      costs.push(timersTook + base.real.now() - frameBegan);
      webGL.afterFrame();
      if (offloaded()) {
        base.askForFrame(true);
        await base.sleep(tickMillis);
      }
      return holds.settle();
    },
    /** @param {boolean} mustPaint */
    async rest(mustPaint) {
      let waited = false;
      for (let round = 0; round < 4; round++, mustPaint = false) {
        // The task lets the browser report rejections, and start what was asked of it.
        motion.flush();
        await pump.task();
        waited = (await holds.settle()) || waited;
        motion.flush();
        if (!motion.needsPaint() && !mustPaint) break;
        await paint();
      }
      return waited;
    },
  };
}

/**
 * Time that is left alone.
 * @param {Base} base
 * @returns {ReturnType<typeof steppedTime>}
 */
function realTime(base) {
  return {
    frame: () => Math.floor(base.real.now() / tickMillis),
    lastRun: () => 0,
    takeCosts: () => [],
    alive: () => ({ loops: 0, timers: 0 }),
    looping: () => true,
    offloaded: () => false,
    develop() {},
    isBehind: () => false,
    quietly: (look) => look(),
    takeNovel: () => false,
    beforeInput() {},
    tick: async () => false,
    rest: async () => false,
    /** Waits for the ticks, and for two frames of a game too slow to keep up, so that it sees a tap. */
    async pass(ticks) {
      const end = base.real.now() + ticks * tickMillis;
      for (let frames = 0; frames < Math.min(ticks, 2) || base.real.now() < end; frames++) {
        await new Promise(base.real.requestAnimationFrame);
        base.beat();
      }
    },
  };
}
