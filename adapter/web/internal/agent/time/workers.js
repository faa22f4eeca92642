// A worker runs on the page's clock. It has an agent of its own, which
// workers.go installs, and the two agents talk through the worker's own message
// channel. So their messages stay in order with the game's.
//
// The parent sends the frame that it has reached, and may ask for an answer.
// The worker answers once it has done everything that is due. The parent's clock
// waits for that, and only then does the game get what the worker has sent.
//
// A worker that blocks cannot answer. It is released: from then on it keeps real
// time, and its messages pass at once.

/** Starts the name of a worker. The rest of the name is its WorkerBirth, as JSON. */
const workerMark = "playwitness:";

/**
 * Puts the workers that this page or worker starts on its clock.
 * @param {Base} base
 * @param {Clock} clock
 * @param {Holds} holds
 * @param {Chance} chance
 * @param {Moment} moment
 */
function stepWorkers(base, clock, holds, chance, moment) {
  /** @type {Map<Worker, ReturnType<typeof linkWorker>>} in the order in which they were made */
  const links = new Map();
  const post = Worker.prototype.postMessage;
  let births = 0;

  window.Worker = new Proxy(Worker, {
    construct(original, [url, options], target) {
      /** @type {WorkerBirth} */
      const birth = {
        name: String(options?.name ?? ""),
        config: base.config,
        moment: { frame: moment.frame, salt: (moment.salt * 37 + 1000 * ++births) | 0 },
      };
      const worker = Reflect.construct(original, [url, { ...options, name: workerMark + JSON.stringify(birth) }], target);
      const send = (/** @type {ToWorker} */ message) => Reflect.apply(post, worker, [{ __playwitness: message }]);
      links.set(worker, linkWorker({ base, clock, holds, chance, moment }, worker, base.fileURL(url), send));
      return worker;
    },
  });
  wrapMethod(Worker.prototype, "postMessage", (original, worker, args) => {
    const link = links.get(worker);
    if (sharesMemory(args[0])) link?.release(releaseReasons.thread);
    const transferred = [...(args[1]?.[Symbol.iterator] ? args[1] : (args[1]?.transfer ?? []))];
    if (transferred.some((object) => shownCanvases.has(object))) link?.release(releaseReasons.canvas);
    Reflect.apply(original, worker, args);
    link?.sent();
  });
  wrapMethod(Worker.prototype, "terminate", (original, worker) => {
    links.get(worker)?.close();
    links.delete(worker);
    original.call(worker);
  });
  // The other end of a port may be in any worker.
  wrapMethod(MessagePort.prototype, "postMessage", (original, port, args) => {
    Reflect.apply(original, port, args);
    links.forEach((link) => link.askSoon());
  });

  return {
    /** Brings each worker to the current frame. */
    tick: () => links.forEach((link) => link.tick()),
    /** Returns the first frame in which a worker has something to do. */
    nextFrame: () => Math.min(...[...links.values()].map((link) => link.nextFrame())),
  };
}

const releaseReasons = {
  thread: "a worker that shares memory or blocks, as an engine's threads do, keeps real time, so it may fall behind the game",
  canvas: "a worker draws the game, and does not stop between steps",
  busy: "a worker that was busy for 10 s keeps real time from then on, so it may fall behind the game",
};

/**
 * The parent's side of one worker.
 * @param {{base: Base, clock: Clock, holds: Holds, chance: Chance, moment: Moment}} parent
 * @param {Worker} worker
 * @param {string | undefined} source the URL of its script
 * @param {(message: ToWorker) => void} send
 */
function linkWorker({ base, clock, holds, chance, moment }, worker, source, send) {
  const name = source ?? "a worker";
  /** @type {"stepped" | "released" | "ended" | "closed"} it has ended by itself, or was closed from here */
  let state = "stepped";
  /** @type {MessageEvent[]} the game's messages since the last answer */
  const inbox = [];
  /** @type {{finish: (deliver?: () => void) => void, timer: number}[]} */
  const questions = [];
  const peer = makePeer(holds, "a thread");
  let nextFrame = Infinity;
  let asking = false;
  let started = false;

  function ask() {
    if (state !== "stepped") return;
    const timer = base.real.setTimeout(() => release(releaseReasons.busy), patience.worker);
    questions.push({ finish: holds.start(name, patience.local), timer });
    send({ frame: moment.frame, ask: true });
  }

  /** Asks once for all that the running callback sends. */
  function askSoon() {
    if (asking) return;
    asking = true;
    queueMicrotask(() => {
      asking = false;
      ask();
    });
  }

  /** Finishes the oldest question. Each message then gets a turn of its own, as it would get a task. */
  function answered() {
    const question = questions.shift();
    const events = inbox.splice(0);
    base.real.clearTimeout(question?.timer);
    question?.finish(() => {
      for (const event of events) holds.start(name, patience.local)(() => state === "closed" || redispatch(worker, event));
    });
  }

  function stopAsking() {
    nextFrame = Infinity;
    while (questions.length) answered();
  }

  /** @param {string} reason */
  function release(reason) {
    if (state !== "stepped") return;
    state = "released";
    base.hinder("uncontrolled", reason, source);
    send({ release: true });
    // These go first, since later messages will not wait for a turn.
    const waiting = inbox.splice(0);
    queueMicrotask(() => waiting.forEach((event) => clock.call(() => redispatch(worker, event))));
    stopAsking();
  }

  /** @param {FromWorker} message */
  function hear(message) {
    started = true;
    if (message.tell) base.tell(message.tell);
    if (message.blocks) release(releaseReasons.thread);
    if (message.draws) chance.addDraws(message.draws);
    if (state !== "stepped") return;
    if (message.nextFrame !== undefined) {
      nextFrame = message.nextFrame;
      answered();
    }
    if (message.closed) {
      state = "ended";
      stopAsking();
    }
  }

  addOwnListener.call(worker, "message", (/** @type {any} */ event) => {
    if (!event.isTrusted) return;
    const ours = event.data?.__playwitness;
    if (!ours && state !== "stepped") return peer.heard();
    event.stopImmediatePropagation();
    if (ours) return hear(ours);
    inbox.push(event);
    if (!questions.length) ask();
  });
  const close = () => {
    state = "closed";
    stopAsking();
    peer.hangUp();
  };
  addOwnListener.call(worker, "error", (event) => {
    // A script that did not load or compile has no agent, and will never answer.
    const neverRan = !(event instanceof ErrorEvent) || (!started && event.message.includes("SyntaxError"));
    if (neverRan) close();
    else peer.hangUp();
  });
  ask();

  return {
    askSoon,
    release,
    close,
    sent: () => (state === "released" ? peer.expectAnswer() : askSoon()),
    nextFrame: () => nextFrame,
    tick() {
      if (nextFrame <= moment.frame) ask();
      else if (state === "stepped") send({ frame: moment.frame });
    },
  };
}

/**
 * Gives the game a message that was held back.
 * @param {EventTarget} target
 * @param {MessageEvent} event
 */
function redispatch(target, { data, ports }) {
  const event = new MessageEvent("message", { data, ports: [...ports] });
  if (data === undefined) Object.defineProperty(event, "data", { value: undefined }); // the constructor makes it null
  target.dispatchEvent(event);
}

/**
 * Reports whether a message has shared memory near its top, where engines put it.
 * @param {any} value
 * @returns {boolean}
 */
function sharesMemory(value, depth = 3) {
  if (typeof value !== "object" || value === null) return false;
  const buffer = ArrayBuffer.isView(value) || value instanceof WebAssembly.Memory ? value.buffer : value;
  if (buffer !== value || buffer[Symbol.toStringTag]) return buffer[Symbol.toStringTag] === "SharedArrayBuffer";
  const members = Array.isArray(value) ? value : Object.values(value);
  return depth > 0 && members.slice(0, 32).some((member) => sharesMemory(member, depth - 1));
}
