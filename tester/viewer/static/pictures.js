// Ways to look at pictures: enlarged, one over the other, and step by step.

/**
 * The arrow keys go through a report's pictures while one is open.
 * @param {KeyboardEvent} event
 */
export function browsePictures(event) {
  const open = document.querySelector(".large:popover-open");
  if (!(open instanceof HTMLElement) || event.altKey) return;
  const next = { ArrowLeft: open.previousElementSibling, ArrowRight: open.nextElementSibling }[event.key];
  if (!(next instanceof HTMLElement) || !next.popover) return;
  event.preventDefault();
  open.hidePopover();
  next.showPopover();
}

/**
 * A large picture covers the page, so it closes when the focus moves on to
 * something that it hides.
 * @param {FocusEvent} event
 */
export function uncoverFocus(event) {
  const open = document.querySelector(".large:popover-open");
  if (open instanceof HTMLElement && !open.contains(/** @type {Node} */ (event.target))) open.hidePopover();
}

/**
 * Lays a before over its after, with a slider for the line between them.
 * @param {HTMLElement} pair
 */
export function addSlider(pair) {
  if (pair.querySelectorAll(".shot").length < 2) return;
  const slider = Object.assign(document.createElement("input"), { type: "range", ariaLabel: "How much of the earlier picture shows" });
  const toggle = Object.assign(document.createElement("button"), { type: "button", className: "button" });
  slider.addEventListener("input", () => pair.style.setProperty("--cut", `${slider.value}%`));
  const flip = () => {
    const sliding = pair.classList.toggle("sliding");
    slider.hidden = !sliding;
    toggle.textContent = sliding ? "Side by side" : "Slider";
    for (const shot of pair.querySelectorAll(".shot")) shot.toggleAttribute("inert", sliding);
  };
  toggle.addEventListener("click", flip);
  pair.append(slider, toggle);
  flip();
}

/**
 * Goes from step to step without loading the page again.
 * @param {HTMLElement} stepper
 */
export function stepThrough(stepper) {
  const steps = /** @type {HTMLAnchorElement[]} */ ([...stepper.querySelectorAll(".inputs a")]);
  const slider = /** @type {HTMLInputElement} */ (stepper.querySelector("#step"));
  const picture = /** @type {HTMLImageElement} */ (stepper.querySelector("#step-picture"));
  const list = /** @type {HTMLElement} */ (stepper.querySelector(".inputs ol"));

  /** @param {number} number counts from 1 */
  function show(number) {
    slider.valueAsNumber = number; // which keeps it within the steps
    const step = /** @type {HTMLAnchorElement} */ (steps[slider.valueAsNumber - 1]);
    picture.src = step.dataset.picture ?? "";
    const moment = /** @type {Element} */ (step.querySelector(".moment"));
    picture.alt = moment.firstElementChild?.textContent ?? "";
    stepper.querySelector("#step-caption")?.replaceChildren(...moment.cloneNode(true).childNodes);

    const entry = steps.slice(0, slider.valueAsNumber).filter((other) => !other.parentElement?.hidden).pop() ?? step;
    for (const other of steps) other.ariaCurrent = other === entry ? "step" : null;
    list.scrollTop = entry.offsetTop - list.clientHeight / 2;
  }

  slider.hidden = false;
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  stepper.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    show(link.rel ? slider.valueAsNumber + (link.rel === "next" ? 1 : -1) : steps.indexOf(link) + 1);
  });
  addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move && !event.altKey && !event.metaKey && event.target !== slider) show(slider.valueAsNumber + move);
  });
}
