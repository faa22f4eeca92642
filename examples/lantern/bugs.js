"use strict";

/** The bugs that `?bug=NAME` switches on. README.md says what each does. */
const BUGS = /** @type {const} */ ([
  "door-crash",
  "flare-hang",
  "nan-embers",
  "blackout",
  "sticky-web",
  "thin-wall",
  "overheal",
  "dead-stairs",
  "dead-flare",
  "frame-locked",
  "sticky-keys",
  "stale-scale",
  "flare-timers",
]);

const bugsOn = new URLSearchParams(location.search).getAll("bug").flatMap((names) => names.split(","));

for (const name of bugsOn) {
  if (name && !BUGS.some((known) => known === name)) {
    throw new Error(`There is no bug named "${name}". Choose from ${BUGS.join(", ")}.`);
  }
}

/** @param {(typeof BUGS)[number]} name */
function bug(name) {
  return bugsOn.includes(name);
}
