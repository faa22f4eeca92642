// Every page works without its scripts. They follow what is running, guard the
// forms, and add ways to look at pictures.

import { guardPlan, guardPresses, keepDraft, offerCopy } from "./forms.js";
import { followErrand, followSession } from "./live.js";
import { addSlider, browsePictures, stepThrough, uncoverFocus } from "./pictures.js";

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

guardPresses();
for (const form of document.forms) if (form.dataset.draft) keepDraft(form);
for (const button of all("#start-work:not([data-locked])")) guardPlan(/** @type {HTMLButtonElement} */ (button));
for (const message of all("#message")) offerCopy(/** @type {HTMLElement} */ (document.getElementById("copy")), message);

all(".live").forEach(followSession);
if (all("[data-follow]").length > 0) followErrand();

all(".pair").forEach(addSlider);
all(".stepper").forEach(stepThrough);
addEventListener("keydown", browsePictures);
addEventListener("focusin", uncoverFocus);
