/** How long the clock waits, in real milliseconds, for each kind of work. */
const patience = { local: 30_000, server: 5000, peer: 2000 };

/**
 * Holds are work that the game has started and that takes real time. The clock
 * waits for all of them, and the game then gets the results in the order in
 * which it asked, so that neither the frame nor the order depends on a race.
 *
 * Work that is `fed` reads from a promise or a stream that the game gave it,
 * which may in turn wait for another hold. So its turn comes after all others.
 * @param {Base & {beat(): void}} base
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
  let novel = false;
  let messages = false;
  let wake = () => {};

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
        base.note("uncontrolled", "the clock went on without waiting for an answer", name);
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
    /** @type {Hold} */
    const hold = { name, limit, fed };
    holds.push(hold);
    novel ||= !seen.has(name);
    seen.add(name);
    return (deliver = () => {}) => {
      hold.deliver ??= deliver;
      wake();
    };
  }

  // Images that a script asked for have loaded before the window has.
  base.listen("load", (event) => event.target === document && takeFinished().forEach(clock.call));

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
