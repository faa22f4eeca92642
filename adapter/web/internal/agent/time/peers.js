/**
 * A peer is something on real time that may answer what it is sent: a socket, a
 * thread or a shared worker. The clock waits for its answers until one fails to come.
 * @param {Holds} holds
 * @param {string} name
 */
function makePeer(holds, name) {
  /** @type {(() => void)[]} */
  const unanswered = [];
  return {
    expectAnswer: () => void (unanswered.length < 64 && unanswered.push(holds.start(name, patience.peer))),
    heard: () => unanswered.shift()?.(),
    hangUp: () => unanswered.splice(0).forEach((finish) => finish()),
  };
}

/**
 * Holds the clock for sockets and shared workers. A message within the page needs only a task.
 * @param {Base} base
 * @param {Holds} holds
 */
function holdPeers(base, holds) {
  /** @type {WeakMap<object, ReturnType<typeof makePeer>>} */
  const peers = new WeakMap();
  /**
   * @param {EventTarget} target
   * @param {string} name
   */
  function meet(target, name) {
    const peer = makePeer(holds, name);
    peers.set(target, peer);
    target.addEventListener("message", peer.heard);
    for (const type of ["error", "close"]) target.addEventListener(type, peer.hangUp);
  }

  wrapClass("SharedWorker", (worker, [url]) => meet(worker.port, base.fileURL(url) ?? "a shared worker"));
  wrapClass("WebSocket", (socket, args) => {
    if (isReloadChannel(args)) return;
    meet(socket, socket.url);
    holdUntil(holds.start(socket.url, patience.server), socket, ["open", "error", "close"]);
  });
  for (const [owner, name] of /** @type {[object, string][]} */ ([[MessagePort.prototype, "postMessage"], [WebSocket.prototype, "send"]])) {
    wrapMethod(owner, name, (original, self, args) => {
      Reflect.apply(original, self, args);
      peers.get(self)?.expectAnswer();
    });
  }
  for (const owner of inPage ? [MessagePort.prototype, window] : [MessagePort.prototype]) beforeMethod(owner, "postMessage", holds.expectMessage);
}

/**
 * Reports the connections whose other end our clock does not reach.
 * @param {Base} base
 */
function reportConnections(base) {
  /** @type {(what: string, source?: string) => void} */
  const report = (what, source) => base.hinder("uncontrolled", `${what} in real time, so the game may run ahead of them`, source);
  wrapClass("SharedWorker", (_, [url]) => report("a shared worker's timers run", base.fileURL(url)));
  wrapClass("WebSocket", (socket, args) => {
    if (isReloadChannel(args)) return;
    socket.addEventListener("open", () => {
      base.note("server-write", "the game opened a WebSocket", socket.url);
      report("a WebSocket's messages arrive", socket.url);
    });
  });
  wrapClass("EventSource", (events) => isReloadChannel([events.url]) || report("an event stream's messages arrive", events.url));
  wrapClass("WebTransport", (_, [url]) => report("a WebTransport's messages arrive", String(url)));
  // Many scripts make a connection only to see whether they can.
  beforeMethod(window.RTCPeerConnection?.prototype, "setRemoteDescription", () => report("a WebRTC peer's messages arrive"));
}

/**
 * Reports whether a socket that is being opened is a dev server's.
 * @param {unknown[]} args
 */
function isReloadChannel([url, protocols]) {
  const signs = /vite-(hmr|ping)|webpack-(hmr|dev-server)|livereload|browser-sync|sockjs-node|\/_bun\/hmr/;
  // Next.js serves the game's own code from there too, so on the stack it is no sign.
  return String(url).includes("/_next/") || signs.test(`${url} ${protocols} ${new Error().stack}`);
}
