/**
 * Stands in for the standard gamepad, for which the browser's protocol has no input.
 * The game never sees a gamepad that is plugged into the real machine.
 * @param {Base} base
 * @param {Frames} frames
 * @param {() => void} beforeInput
 */
function makeGamepad(base, frames, beforeInput) {
  const buttons = Array(17).fill(0);
  const axes = [0, 0, 0, 0];
  let timestamp = 0;
  let polled = false;
  let announced = false;

  /** As in Chromium, each call gives a copy that does not change. */
  const snapshot = () => ({
    id: "Playwitness (STANDARD GAMEPAD)",
    index: 0,
    connected: true,
    mapping: "standard",
    timestamp,
    axes: [...axes],
    buttons: buttons.map((value) => ({ value, pressed: value > 0.12, touched: value > 0 })),
    vibrationActuator: { effects: ["dual-rumble"], playEffect: async () => "complete", reset: async () => "complete" },
  });
  wrapMethod(Navigator.prototype, "getGamepads", () => {
    polled = true;
    return [base.config.gamepad ? snapshot() : null, null, null, null];
  });

  return {
    /** Reports whether the game has asked for gamepads, or waits for one. */
    isWanted: () => polled || base.hears(/^gamepad/),
    /** @param {{stick: boolean, index: number, value: number}} move */
    async movePad(move) {
      beforeInput();
      (move.stick ? axes : buttons)[move.index] = move.value;
      timestamp = performance.now();
      // A browser announces a gamepad when it is first used.
      if (!announced) window.dispatchEvent(Object.assign(new Event("gamepadconnected"), { gamepad: snapshot() }));
      announced = true;
      await frames.askChildren("movePad", move);
    },
  };
}
