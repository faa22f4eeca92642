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
  const base = makeBase(config, window.__playwitnessTell ?? (() => {}));
  const floods = limitErrors(base);
  let retired = false;
  // Once the run has ended, the game must not hear that it is being left, or it might save.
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
  reportMissingGPU(base);
  const webGPU = showWebGPU(base, () => time.frame());
  const storage = storageOperations(base, isTop && moment.salt === 0);
  const time = config.realTime ? realTime(base) : steppedTime(base, pump, chance, moment);
  const takeSounds = watchSounds(base, () => moment.frame);
  const input = watchInput(base, time.beforeInput);
  if (config.phone) clickOnTaps(base);
  if (config.window) watchPerson(base, time.lastRun);
  const shim = makeShimReader();
  const readText = watchText(time.frame);
  let leaving = false;
  let greeted = false;
  let births = 0;
  guardPage(base);
  guardPickers(base);
  if (isTop) watchNavigation(base, () => (leaving = true));

  /** @type {<T>(look: () => T) => T} */
  const quietly = (look) => chance.quietly(() => time.quietly(look));

  const hasModules = () => document.querySelector("script[type=module]") !== null;

  /** Counts what the game keeps going in this frame. Listeners count while their element is on the page. */
  function countAlive() {
    const elements = [...deepElements(document)];
    const listeners = [window, document, ...elements].reduce((count, target) => count + base.countListeners(target), 0);
    return { ...time.alive(), listeners, elements: elements.length };
  }

  /** @type {FrameAgent} */
  const agent = {
    resume: () => (base.relisten(), frames.join()),
    pump: () => pump,
    adopt: (child) => frames.adopt(child),
    release: (child) => frames.release(child),
    childMoment: () => ({ ...moment, salt: moment.salt * 31 + ++births }),

    /** Runs the given frame, and reports whether it had to wait for anything. */
    async tick(frame) {
      chance.reseed((moment.frame = frame));
      const waited = await time.tick(frame);
      base.beat();
      return (await frames.askChildren("tick", frame)).includes(true) || waited;
    },

    /** Finishes the loads and events that are due, with no game time passing. Reports whether it had to wait. */
    async rest(paint) {
      const waited = [await time.rest(paint), ...(await frames.askChildren("rest", paint))].includes(true);
      focusGame(base);
      return waited;
    },

    /** Returns what has happened since the last report, and what the senses read. step.go decodes it. */
    async report(senses) {
      floods.reset();
      if (webGPU.isBehind()) await webGPU.finish();
      const costs = time.takeCosts();
      const report = {
        sounds: takeSounds(),
        costs: senses.cost ? costs : [],
        alive: senses.alive ? [countAlive()] : [],
        listening: senses.listening ? listeners.listening() : [],
        draws: chance.takeDraws(),
        arrived: input.takeArrived(),
        loading: time.takeNovel(),
        behind: time.isBehind() || webGPU.isBehind(),
        world: shim.present() ? quietly(() => shim.sense(senses)) : undefined,
        ...(senses.text ? readText() : { text: [], textTruncated: false }),
      };
      for (const child of frames.children()) {
        const holder = senses.text && frames.elementOf(child);
        const theirs = await frames.call(child, "report", { ...senses, text: holder && isOnScreen(holder) });
        if (!theirs) continue;
        report.sounds.push(...theirs.sounds);
        // A frame that was added during the run has only the last of its ticks.
        const missed = report.costs.length - theirs.costs.length;
        report.costs = report.costs.map((cost, i) => cost + (theirs.costs[i - missed] ?? 0));
        report.alive.push(...theirs.alive);
        report.listening.push(...theirs.listening);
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

    /** Runs to the requested frame. It stops early after a load, since the Go side may have files to wait for too. */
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
      if (moment.frame < until) senses = { cost: senses.cost };
      const page = senses.page ? await agent.page() : undefined;
      const report = { ...(await agent.report(senses)), frame: moment.frame, leaving, page };
      leaving = false;
      return report;
    },

    /** Does the drawing that has been put off, so that a picture shows it. */
    async develop() {
      time.develop();
      await webGPU.develop();
      await frames.askChildren("develop");
    },

    /** Returns what the game's shim declares, from the first frame that has one. */
    describe: async () => (shim.present() ? quietly(shim.describe) : (await frames.askChildren("describe"))[0]),

    /** Returns why a state was not entered, or "". */
    enter: async (id) => (shim.present() ? shim.enter(id, () => time.rest(false)) : (await frames.askChildren("enter", id))[0]),

    /** Returns what the Go side needs to know of a game that has booted: its shim, its size and how it runs. */
    booted: async () => ({
      declared: await agent.describe(),
      extent: { ...measureGame(), looping: time.looping(), offloaded: time.offloaded(), text: readText().text.length > 0, modules: hasModules() },
    }),

    /** Ends the run: the game does not hear that it is being left, and keeps nothing in the window. */
    async retire() {
      await frames.askChildren("retire");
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
  const { movePad, isWanted } = makeGamepad(base, frames, time.beforeInput);
  const listeners = surveyListeners(base, isWanted);
  Object.assign(agent, storage, { movePad }, focusOperations(moment, frames, time.beforeInput));
  Object.assign(agent, pageOperations(base, frames, listeners.unsendable), dragOperations(base, frames));
  if (config.mainThread) forbidOffloading(base);
}

/** In a frame whose sandbox forbids scripts, ours starts but no listener is ever called. */
function mayRunScripts() {
  const target = new EventTarget();
  target.addEventListener("test", (event) => event.preventDefault());
  return !target.dispatchEvent(new Event("test", { cancelable: true }));
}

/**
 * Carries the frame count and the focus across a navigation. It returns the moment at which the
 * previous document ended, and saves `current` when this one does. The value is in
 * sessionStorage only between two documents, so the game never sees it.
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
  const leave = () => storage.setItem(key, JSON.stringify({ ...current(), salt: current().salt + 1 }));
  base.listen("pagehide", leave);
  return left ? JSON.parse(left) : { frame: 0, salt: 0 };
}
