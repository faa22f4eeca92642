/**
 * Seeds the page's random numbers. The sequence starts afresh in each frame,
 * so that one more draw in a new build does not change every later one.
 * @param {Base} base
 * @param {Moment} start
 */
function makeChance(base, start) {
  const { imul } = Math;
  let low = 0;
  let high = 0;
  let draws = 0;

  /** @param {number} x */
  function scramble(x) {
    x = imul(x ^ (x >>> 16), 0x21f0aaad);
    x = imul(x ^ (x >>> 15), 0x735a2d97);
    return x ^ (x >>> 15);
  }
  function next() {
    low = (low + 0x9e3779b9) | 0;
    return scramble(scramble(low) ^ high) >>> 0;
  }
  /** @param {number} frame */
  function reseed(frame) {
    low = scramble(scramble(base.config.seed[0] + 1) ^ frame);
    high = scramble(scramble(base.config.seed[1] ^ low) + start.salt);
  }
  reseed(start.frame);

  Math.random = () => (draws++, (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53);
  wrapMethod(Crypto.prototype, "getRandomValues", (original, self, args) => {
    const array = Reflect.apply(original, self, args);
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let i = 0; i < bytes.length; i++) bytes[i] = next();
    draws++;
    return array;
  });
  wrapMethod(Crypto.prototype, "randomUUID", () => {
    draws++;
    return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (c) => (c === "x" ? next() & 15 : (next() & 3) | 8).toString(16));
  });

  return {
    reseed,
    /** Counts draws that a worker has made. */
    addDraws: (/** @type {number} */ count) => void (draws += count),
    /** Returns the number of draws since the last call. */
    takeDraws() {
      const taken = draws;
      draws = 0;
      return taken;
    },
    /**
     * Calls `look` and puts back the numbers that it drew.
     * @template T
     * @param {() => T} look
     */
    quietly(look) {
      const before = [low, draws];
      try {
        return look();
      } finally {
        [low, draws] = before;
      }
    },
  };
}

/** @typedef {ReturnType<typeof makeChance>} Chance */
