/**
 * Lets a service worker really run, and keeps the clock still while it installs,
 * so that it takes control in the same frame of every run.
 * @param {Base} base
 * @param {Holds} holds
 */
function holdServiceWorkers(base, holds) {
  /** @type {Set<Promise<unknown>>} */
  const installing = new Set();

  /**
   * Resolves when a registration's new worker is active or has failed, or waits for an older one.
   * @param {ServiceWorkerRegistration} registration
   */
  async function settled(registration) {
    const worker = registration.installing ?? registration.waiting ?? registration.active;
    const isDone = () => /activated|redundant/.test(worker?.state ?? "activated") || (worker?.state === "installed" && registration.active);
    while (worker && !isDone()) await new Promise((resolve) => addOwnListener.call(worker, "statechange", resolve, { once: true }));
  }

  wrapMethod(window.ServiceWorkerContainer?.prototype, "register", (original, container, args) => {
    /** @type {Promise<ServiceWorkerRegistration>} */
    const registered = Reflect.apply(original, container, args);
    const source = base.fileURL(args[0]);
    const finish = holds.start(source ?? "a service worker", patience.local);
    const started = (/** @type {ServiceWorkerRegistration} */ registration) => {
      base.note("uncontrolled", "a service worker runs as it does for a player, but its own timers keep real time", source);
      return settled(registration);
    };
    const done = registered.then(started, () => {}).then(() => {
      installing.delete(done);
      finish();
    });
    installing.add(done);
    // The game gets the registration at once, to hear of each stage, and a failure stays its to handle.
    return registered.then();
  });

  // A page that needs its worker's headers, as with coi-serviceworker, reloads as soon
  // as the worker is found. Whether that is in time would be a race, so the reload waits.
  /** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (!installing.size || event.navigationType !== "reload" || !event.cancelable) return;
    event.preventDefault();
    Promise.all(installing).then(() => location.reload());
  });
}
