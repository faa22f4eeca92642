/**
 * The pump lets many frames run within one task of the browser, so that
 * nothing that keeps real time can land among them.
 *
 * A game's promises must still run to the end between two callbacks, as they
 * would between two tasks. The browser does that after each listener of an
 * event, so one message with many listeners gives that many turns.
 */
function makePump() {
  const turnsPerTask = 512;
  const post = MessagePort.prototype.postMessage;
  const turns = new MessageChannel();
  const tasks = new MessageChannel();
  /** @type {((value?: unknown) => void)[]} */
  const wantTurn = [];
  /** @type {((value?: unknown) => void)[]} */
  const wantTask = [];
  let pumping = false;

  const start = () => {
    pumping = true;
    Reflect.apply(post, turns.port2, [0]);
  };
  for (let i = 1; i <= turnsPerTask; i++) {
    addOwnListener.call(turns.port1, "message", (event) => {
      const wake = wantTurn.shift();
      if (!wake) {
        pumping = false;
        return event.stopImmediatePropagation();
      }
      if (i === turnsPerTask) start();
      wake();
    });
  }
  turns.port1.start();
  tasks.port1.onmessage = () => wantTask.shift()?.();

  return {
    /** Resolves when every promise that can run has run. */
    turn: () =>
      new Promise((wake) => {
        wantTurn.push(wake);
        if (!pumping) start();
      }),
    /** Resolves after the tasks that the browser has queued. */
    task: () =>
      new Promise((wake) => {
        wantTask.push(wake);
        Reflect.apply(post, tasks.port2, [0]);
      }),
  };
}

/** @typedef {ReturnType<typeof makePump>} Pump */
