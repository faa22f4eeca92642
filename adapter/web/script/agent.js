/**
 * Installs the agent that the Go side drives, in every frame and before any
 * of the game's scripts.
 * @param {AgentConfig} config
 */
function installAgent(config) {
  // A frame's first document and the next can share one window.
  if (window.__playwitness) return void window.__playwitness.resume();
  if (!mayRunScripts()) return;
  const isTop = window.parent === window;
  const parentAgent = isTop ? undefined : agentOf(window.parent);
  const base = makeBase(config);
  let retired = false;
  const muffle = (/** @type {Event} */ event) => retired && event.stopImmediatePropagation();
  for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange", "blur"]) {
    base.listen(type, muffle);
  }
  /** @type {any} */ (window).navigation?.addEventListener("navigate", muffle);
  /** @type {Pump} */
  const pump = parentAgent?.pump() ?? makePump();
  /** @type {Moment} */
  const moment = isTop ? resumeMoment(base, () => moment) : (parentAgent?.childMoment() ?? { frame: 0, salt: -1 });
  const chance = makeChance(base, moment);
  const time = config.realTime ? realTime(base) : steppedTime(base, pump, moment.frame);
  const input = watchInput(base, time.beforeInput);
  const shim = makeShimReader();
  const readText = watchText(time.frame);
  let leaving = false;
  let greeted = false;
  let births = 0;
  guardPage(base);
  guardPickers(base);
  if (isTop) watchNavigation(base, () => (leaving = true));

  /**
   * Calls each child in turn, and returns their answers.
   * @param {string} operation
   * @param {unknown} [argument]
   */
  async function askChildren(operation, argument) {
    const answers = [];
    for (const child of frames.children()) answers.push(await frames.call(child, operation, argument));
    return answers.filter((answer) => answer !== undefined);
  }
  /** @type {<T>(look: () => T) => T} */
  const quietly = (look) => chance.quietly(() => time.quietly(look));

  const hasModules = () => document.querySelector("script[type=module]") !== null;

  /** @type {FrameAgent} */
  const agent = {
    resume: () => (base.relisten(), frames.join()),
    pump: () => pump,
    adopt: (child) => frames.adopt(child),
    release: (child) => frames.release(child),
    childMoment: () => ({ frame: moment.frame, salt: moment.salt * 31 + ++births }),

    /** Runs the given frame, and reports whether it had to wait for anything. */
    async tick(frame) {
      chance.reseed((moment.frame = frame));
      const waited = await time.tick(frame);
      base.beat();
      return (await askChildren("tick", frame)).includes(true) || waited;
    },

    /** Lets everything land that is due at this moment, and reports whether it had to wait. */
    async rest(paint) {
      const waited = [await time.rest(paint), ...(await askChildren("rest", paint))].includes(true);
      focusGame(base);
      return waited;
    },

    /** Returns what has happened, and what is sensed; report in step.go. */
    async report(senses) {
      const report = {
        draws: chance.takeDraws(),
        arrived: input.takeArrived(),
        loading: time.takeNovel(),
        behind: time.isBehind(),
        world: shim.present() ? quietly(() => shim.sense(senses)) : undefined,
        ...(senses.text ? readText() : { text: [], textTruncated: false }),
      };
      for (const child of frames.children()) {
        const holder = senses.text && frames.elementOf(child);
        const theirs = await frames.call(child, "report", { ...senses, text: holder && isOnScreen(holder) });
        if (!theirs) continue;
        report.draws += theirs.draws;
        report.arrived.push(...theirs.arrived);
        report.loading ||= theirs.loading;
        report.behind ||= theirs.behind;
        report.world ??= theirs.world;
        report.text.push(...theirs.text);
        report.textTruncated ||= theirs.textTruncated;
      }
      return report;
    },

    /** Advances to the requested frame, or stops early for the Go side to wait too. */
    async run(/** @type {RunRequest} */ { until, greet, inputs, paint, senses = {} }) {
      // The request was meant for the document that this one has replaced.
      if (!(greeted ||= Boolean(greet))) return { frame: moment.frame, leaving: true };
      let waited = inputs && moment.frame < until && !leaving && (await agent.rest(false));
      if (config.realTime) {
        await time.pass(until - moment.frame);
        moment.frame = until;
      }
      await pump.turn();
      while (moment.frame < until && !waited && !leaving) waited = await agent.tick(moment.frame + 1);
      if (!leaving) await agent.rest(paint);
      if (moment.frame < until) senses = {};
      const page = senses.page ? await agent.page() : undefined;
      const report = { ...(await agent.report(senses)), frame: moment.frame, leaving, page };
      leaving = false;
      return report;
    },

    /** Draws what has been put off, for a picture. */
    async develop() {
      time.develop();
      await askChildren("develop");
    },

    /** Returns what the first frame with anything to say declares. */
    describe: async () => (shim.present() ? quietly(shim.describe) : (await askChildren("describe"))[0]),

    /** Returns why a state was not entered, or "". */
    enter: async (id) => (shim.present() ? shim.enter(id, () => time.rest(false)) : (await askChildren("enter", id))[0]),

    /** Returns what the Go side settles once the game has booted. */
    booted: async () => ({
      declared: await agent.describe(),
      extent: { ...measureGame(), looping: time.looping(), offloaded: time.offloaded(), text: readText().text.length > 0, modules: hasModules() },
    }),

    /** Ends the run: the game does not hear that it is being left, and keeps nothing in the window. */
    async retire() {
      await askChildren("retire");
      retired = true;
      if (!isTop) return;
      window.sessionStorage.clear();
      window.name = "";
      location.replace("about:blank");
    },

    /** Calls an operation for the Go side, which gets JSON. */
    async invoke([operation, argument]) {
      base.called();
      return JSON.stringify((await agent[operation](argument)) ?? null);
    },
  };
  Object.defineProperty(window, "__playwitness", { value: agent });
  const frames = linkFrames(base, agent);
  Object.assign(agent, pageOperations(base, frames));
  if (config.mainThread) forbidOffloading(base);
}

/** In a frame whose sandbox forbids scripts, ours starts but no listener is ever called. */
function mayRunScripts() {
  const target = new EventTarget();
  target.addEventListener("test", (event) => event.preventDefault());
  return !target.dispatchEvent(new Event("test", { cancelable: true }));
}

/**
 * Returns the moment that the previous document left, and leaves `current`
 * for the next. It lies in storage only while no game code runs.
 * @param {Base} base
 * @param {() => Moment} current
 * @returns {Moment}
 */
function resumeMoment(base, current) {
  const key = "__playwitness";
  if (window.origin === "null") return { frame: 0, salt: 0 };
  const storage = window.sessionStorage;
  const left = storage.getItem(key);
  storage.removeItem(key);
  const leave = () => storage.setItem(key, JSON.stringify({ frame: current().frame, salt: current().salt + 1 }));
  base.listen("pagehide", leave);
  return left ? JSON.parse(left) : { frame: 0, salt: 0 };
}

/**
 * Time that moves only in `tick`.
 * @param {Base & {beat(): void}} base
 * @param {Pump} pump
 * @param {number} born
 */
function steppedTime(base, pump, born) {
  const clock = makeClock(base, pump, born);
  const holds = makeHolds(base, pump, clock);
  const motion = makeMotion(base);
  let frame = born;
  const webGL = steadyWebGL(base, () => frame);
  skipOverdraw();
  const offloaded = watchOffloading(base);
  holdLoads(base, holds);
  holdAudio(base, clock, holds);

  async function paint() {
    await motion.paint();
    await pump.task();
  }

  return {
    frame: () => frame,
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
      frame = next;
      // In a browser's order. What the timers start begins to move in the next frame.
      const moving = motion.list();
      await clock.runTimers(next);
      if (motion.advance(moving, clock.now())) await pump.turn();
      if (motion.isEventDue()) await paint();
      await clock.runFrame();
      // One time source: the hook drives only a game with no loop of its own.
      const { advanceTime } = window;
      if (typeof advanceTime === "function" && !clock.looping()) await clock.call(() => advanceTime(tickMillis));
      webGL.afterFrame();
      if (offloaded()) {
        base.askForFrame(true);
        await new Promise((resolve) => base.real.setTimeout(resolve, tickMillis));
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
 * @param {Base & {beat(): void}} base
 * @returns {ReturnType<typeof steppedTime>}
 */
function realTime(base) {
  return {
    frame: () => Math.floor(base.real.now() / tickMillis),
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
