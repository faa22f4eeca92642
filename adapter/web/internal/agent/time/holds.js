/**
 * How long the clock waits, in real milliseconds: for work on this machine, for
 * someone's server, for an answer that may never come, and for a busy worker.
 */
const patience = { local: 30_000, server: 5000, peer: 2000, worker: 10_000 };

/**
 * Holds are work that the game has started and that takes real time. The clock
 * waits for all of them, and the game then gets the results in the order in
 * which it asked, so that neither the frame nor the order depends on a race.
 *
 * Some work reads from a promise or a stream that the game gave it, as
 * WebAssembly.compileStreaming(fetch(url)) does. It cannot finish until another
 * hold's result has been handed over. It is marked `fed`, and is waited for last.
 * @param {Base} base
 * @param {Pump} pump
 * @param {Clock} clock
 */
function makeHolds(base, pump, clock) {
  /** @typedef {{name: string, limit: number, fed: boolean, deliver?: () => void}} Hold */
  /** @type {Hold[]} */
  let holds = [];
  /** Names of work that has outlasted its limit, such as a long poll. */
  const slow = new Set();
  const seen = new Set();
  let novel = false; // work of a name not seen before has started
  let messages = false; // the page has sent itself a message that may not have arrived
  let wake = () => {};
  let waits = true;

  const awaited = (/** @type {Hold} */ hold) => !hold.deliver && !slow.has(hold.name);
  const isOpen = (/** @type {Hold} */ hold) => hold.deliver || awaited(hold);

  /** Returns the holds whose turn it is. */
  function due() {
    const first = holds.filter((hold) => !hold.fed && isOpen(hold));
    return first.length ? first : holds;
  }

  /** @param {number} since */
  async function waitForAll(since) {
    for (let waiting; (waiting = due().filter(awaited)).length; base.beat()) {
      const late = waiting.filter((hold) => base.real.now() - since > hold.limit);
      for (const { name } of late) {
        slow.add(name);
        const text = "the clock went on without waiting for an answer";
        if (URL.canParse(name)) base.hinder("uncontrolled", text, name);
        else base.note("uncontrolled", `${text} from ${name}`);
      }
      if (late.length) continue;
      let timer = 0;
      await new Promise((resolve) => {
        wake = () => due().some(awaited) || resolve(0);
        timer = base.real.setTimeout(resolve, 100);
      });
      base.real.clearTimeout(timer);
    }
    wake = () => {};
  }

  function takeFinished() {
    const finished = new Set(due().filter((hold) => hold.deliver));
    holds = holds.filter((hold) => !finished.has(hold));
    return [...finished].flatMap((hold) => hold.deliver ?? []);
  }

  /**
   * Starts a hold. The result finishes it, with what to do when its turn comes.
   * @param {string} name
   * @param {number} limit
   * @returns {(deliver?: () => void) => void}
   */
  function start(name, limit, fed = false) {
    if (!waits) return (deliver) => deliver && clock.call(deliver);
    /** @type {Hold} */
    const hold = { name, limit, fed };
    holds.push(hold);
    novel ||= !seen.has(name);
    seen.add(name);
    return (deliver = () => {}) => {
      hold.deliver ??= deliver;
      wake();
      if (!waits) takeFinished().forEach(clock.call);
    };
  }

  // In a browser, a script's images load before the window's load event, so their results cannot wait for the next tick.
  base.listen("load", (event) => inPage && event.target === document && takeFinished().forEach(clock.call));

  return {
    start,
    /**
     * Returns a promise that follows `work`, once its turn has come.
     * @param {string} name
     * @param {number} limit
     * @param {Promise<any>} work
     */
    promise(name, limit, work, fed = false) {
      const finish = start(name, limit, fed);
      return new Promise((resolve, reject) =>
        work.then(
          (value) => finish(() => resolve(value)),
          (error) => finish(() => reject(error)),
        ),
      );
    },
    /** Notes that the page has sent itself a message, which needs a task. */
    expectMessage() {
      messages = true;
      clock.forgive();
    },
    /** Reports whether any work is under way, or has a result that the game has yet to get. */
    isBusy: () => holds.some(isOpen),
    /** Hands over each result as it comes from now on, for a worker that keeps real time. */
    stopWaiting() {
      waits = false;
      holds.forEach((hold) => slow.add(hold.name));
      queueMicrotask(() => takeFinished().forEach(clock.call));
    },
    /** Reports whether work of a new name has started since the last call. */
    takeNovel() {
      const was = novel;
      novel = false;
      return was;
    },
    /** Lets everything land, and reports whether there were holds. */
    async settle() {
      const since = base.real.now();
      let held = false;
      // Work that never stops starting more goes on in the next frame.
      for (let round = 0; round < 64; round++) {
        if (messages) {
          messages = false;
          await pump.task();
        } else if (holds.some(isOpen)) {
          held = true;
          await waitForAll(since);
          for (const deliver of takeFinished()) await clock.call(deliver);
        } else break;
      }
      return held;
    },
  };
}

/** @typedef {ReturnType<typeof makeHolds>} Holds */
