/**
 * Installs the agent in a worker, before the worker's own script runs.
 * workers.js describes how it works with its parent.
 */
function installWorkerAgent() {
  // In real time the page leaves its workers alone, and so their names too.
  if (!window.name.startsWith(workerMark)) return;
  /** @type {WorkerBirth} */
  const { name, config, moment } = JSON.parse(window.name.slice(workerMark.length));
  Object.defineProperty(window, "name", { value: name, writable: true, configurable: true });
  const post = window.postMessage;
  const send = (/** @type {FromWorker} */ message) => Reflect.apply(post, window, [{ __playwitness: message }]);
  const base = makeBase(config, (tell) => send({ tell }));
  // A canvas that the page shows is drawn only from the browser's own frames.
  const realFrames = {
    requestAnimationFrame: (/** @type {FrameRequestCallback} */ callback) => base.real.requestAnimationFrame(() => callback(performance.now())),
    cancelAnimationFrame: window.cancelAnimationFrame,
  };
  const pump = makePump();
  const chance = makeChance(base, moment);
  const clock = makeClock(base, pump, { frame: moment.frame, salt: moment.salt }, overtimeOf(base));
  const holds = makeHolds(base, pump, clock);
  const floods = limitErrors(base);
  const workers = stepWorkers(base, clock, holds, chance, moment);
  reportMissingGPU(base);
  holdLoads(base, holds);
  reportConnections(base);
  let released = false;
  send({}); // shows that the script has compiled

  /** @param {number} frame */
  async function runTo(frame) {
    if (frame <= moment.frame) return;
    moment.frame = frame;
    chance.reseed(frame);
    if (frame % 60 === 0) floods.reset();
    await clock.runTimers(frame);
    workers.tick();
    await clock.runFrame();
  }

  async function answer() {
    await pump.task();
    await holds.settle();
    const nextFrame = holds.isBusy() ? moment.frame + 1 : Math.min(clock.nextFrame(), workers.nextFrame());
    send({ nextFrame, draws: chance.takeDraws() });
  }

  /** Lets the clock, the timers and the loads follow real time. */
  async function release() {
    if (released) return;
    released = true;
    clock.followRealTime();
    holds.stopWaiting();
    Object.assign(window, realFrames);
    for (;;) {
      await base.sleep(tickMillis / 2);
      await runTo(clock.frameNow());
    }
  }

  /** @param {MessageEvent} event */
  async function handle(event) {
    /** @type {ToWorker | undefined} */
    const ours = event.data?.__playwitness;
    if (!ours) return clock.call(() => redispatch(window, event));
    if (ours.release) release();
    if (released) return;
    await runTo(ours.frame ?? 0);
    if (ours.ask || holds.isBusy()) await (ours.ask ? answer() : holds.settle());
  }

  // One message at a time, so that the next cannot race with the loads that the last has started.
  let queue = Promise.resolve();
  base.listen("message", (event) => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    queue = queue.then(() => handle(event));
  });

  function aboutToBlock() {
    if (!released) send({ blocks: true });
    release();
  }
  for (const method of ["wait", "waitAsync"]) beforeMethod(Atomics, method, aboutToBlock);
  beforeMethod(window, "postMessage", (_, [message]) => !released && sharesMemory(message) && aboutToBlock());
  beforeMethod(window, "close", () => send({ closed: true }));
}

/**
 * Returns a function for makeDial. A worker may think until a deadline, as a
 * chess engine does, and would take far too long to reach it on our clock.
 * @param {Base} base
 * @returns {(polled: number) => number}
 */
function overtimeOf(base) {
  return (polled) => {
    if (polled < 1000) return 0;
    base.note("uncontrolled", "a worker computed until a deadline and was given real time for it, so a replay may differ");
    return polled;
  };
}
