/**
 * Keeps a flood of errors from stalling the run, since each one that the browser
 * reports crosses to the Go side. Repeats are dropped. When an error that is no
 * repeat has to be dropped, the Go side is told that the list has overflowed.
 *
 * The limits count from the last `reset`. Errors that differ only in their
 * numbers have a limit of their own, so that a counter cannot crowd out the rest.
 * @param {Base} base
 */
function limitErrors(base) {
  const limits = { repeats: 10, alike: 200, different: 1000 };
  /** @type {Map<string, number>} how often each error has come */
  const repeats = new Map();
  /** @type {Map<string, number>} how many errors have had each text, without its numbers */
  const alike = new Map();
  let overflowed = false;
  let hiddenErrors = 0;

  /**
   * Reports whether an error is to be passed on.
   * @param {string} channel
   * @param {string} text
   */
  function admits(channel, text) {
    const key = channel + text.slice(0, 1001); // the Go side cuts off what is over 1,000
    const times = repeats.get(key);
    if (times) {
      repeats.set(key, times + 1);
      return times < limits.repeats;
    }
    const shape = key.replace(/\d+/g, "0");
    const relatives = alike.get(shape) ?? 0;
    if (relatives < limits.alike && repeats.size < limits.different) {
      repeats.set(key, 1);
      alike.set(shape, relatives + 1);
      return true;
    }
    if (!overflowed) base.tell(JSON.stringify({ kind: "overflow", text: "the game raised more different errors than can be listed, so some are missing" }));
    overflowed = true;
    return false;
  }

  const { error, assert } = console;
  console.error = (...args) => void (admits("logged", args.map(sketch).join(" ")) && error(...args));
  console.assert = (holds, ...args) => void (!holds && admits("logged", args.map(sketch).join(" ")) && assert(holds, ...args));
  // Nobody reads the rest of the console.
  for (const name of Object.keys(console)) {
    if (/^(log|info|debug|warn|trace|table|dir|group|count|time|clear|profile)/.test(name)) Object.assign(console, { [name]() {} });
  }

  // The browser does not report an event that was cancelled. The game's own listeners still get it.
  base.listen("error", (event) => {
    if (!(event instanceof ErrorEvent) || !event.isTrusted) return;
    // The error of another origin's script is hidden from us, so it cannot be called a repeat.
    const text = event.filename ? `${event.message} ${sketch(event.error)} ${event.filename}:${event.lineno}:${event.colno}` : String(hiddenErrors++);
    if (!admits("thrown", text)) event.preventDefault();
  });
  base.listen("unhandledrejection", (event) => admits("rejected", sketch(event.reason)) || event.preventDefault());

  return {
    reset() {
      repeats.clear();
      alike.clear();
      overflowed = false;
    },
  };
}

/**
 * Describes a value well enough to tell it from another. It calls no getter of a plain object.
 * @param {unknown} value
 */
function sketch(value) {
  const isPrimitive = (/** @type {unknown} */ it) => Object(it) !== it;
  if (isPrimitive(value)) return String(value);
  const type = Object.prototype.toString.call(value);
  // An error from another frame is no instance of this one's Error.
  if (value instanceof Error || /Error|Exception/.test(type)) return `${Object(value).name}: ${Object(value).message}`;
  if (ArrayBuffer.isView(value)) return `${value.byteLength} bytes`;
  const names = Array.isArray(value) ? ["length"] : Object.keys(/** @type {object} */ (value)).slice(0, 8);
  const members = names.map((name) => [name, Object.getOwnPropertyDescriptor(value, name)?.value]);
  return type + members.filter(([, member]) => isPrimitive(member)).map(([name, member]) => `${name}=${String(member)}`);
}
