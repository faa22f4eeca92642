import { LEVELS } from "./levels.js";

const SLOT = "homeward";

/** @typedef {{level: number, deaths: number}} Save */

/** A save that is damaged or out of reach counts as none. @returns {Save | undefined} */
export function loadSave() {
  try {
    const { level, deaths } = JSON.parse(localStorage.getItem(SLOT) ?? "{}");
    if (Number.isInteger(level) && LEVELS[level - 1] && Number.isInteger(deaths)) return { level, deaths };
  } catch (error) {
    console.warn("The save could not be read.", error);
  }
}

/** @param {Save} save */
export function storeSave({ level, deaths }) {
  try {
    localStorage.setItem(SLOT, JSON.stringify({ level, deaths }));
  } catch (error) {
    console.warn("The game could not be saved.", error);
  }
}
