/**
 * Moves what the browser animates by itself. The Go side has stopped the
 * document's timeline, so an animation stays where it is put.
 *
 * Some events come only from a real frame of the browser, which may or may not
 * fall between two steps. `paint` forces one whenever such an event is due.
 * @param {Base} base
 */
function makeMotion(base) {
  /** @type {WeakRef<ShadowRoot>[]} */
  let shadows = [];
  /** @type {Set<Element>} elements under a ResizeObserver or an IntersectionObserver */
  const observed = new Set();
  /** @type {Set<Animation>} */
  let known = new Set();
  const drawings = document.getElementsByTagName.bind(document, "svg");
  /** @type {{x: number, y: number} | undefined} */
  let pointer;
  /** @type {unknown[]} */
  let layout = [0, 0];
  let eventDue = false;

  wrapMethod(Element.prototype, "attachShadow", (original, host, args) => {
    const root = Reflect.apply(original, host, args);
    shadows.push(new WeakRef(root));
    return root;
  });
  for (const observer of [ResizeObserver, IntersectionObserver]) {
    wrapMethod(observer.prototype, "observe", (original, self, args) => {
      Reflect.apply(original, self, args);
      observed.add(args[0]);
      eventDue = true;
    });
  }
  // A real view transition waits for frames that the browser has drawn, and ours draws only for a picture.
  wrapMethod(Document.prototype, "startViewTransition", (_, __, [change]) => {
    base.note("emulated", "a view transition was shown without its animation, which does not affect play");
    const done = Promise.resolve().then(async () => void (await (typeof change === "function" ? change : change?.update)?.()));
    return { ready: done, updateCallbackDone: done, finished: done, types: new Set(change?.types), skipTransition() {} };
  });
  base.listen("pointermove", (event) => event.isTrusted && (pointer = { x: event.clientX, y: event.clientY }));

  /** Listing them also brings styles up to date, which starts any transitions. */
  function animations() {
    if (shadows.length) shadows = shadows.filter((root) => root.deref());
    return document.getAnimations().concat(shadows.flatMap((root) => root.deref()?.getAnimations() ?? []));
  }

  /** @param {Animation} animation */
  function isHeard(animation) {
    if (animation instanceof CSSTransition) return base.hears(/transition/i);
    return animation instanceof CSSAnimation ? base.hears(/animation/i) : true;
  }

  /** @param {Animation} animation */
  function move(animation) {
    if (animation.playState !== "running" || !(animation.timeline instanceof DocumentTimeline) || !animation.effect) return;
    const before = animation.effect.getComputedTiming();
    const time = Number(animation.currentTime) + tickMillis * animation.playbackRate;
    const ends = animation.playbackRate > 0 ? time >= Number(before.endTime) - 1e-3 : animation.playbackRate < 0 && time <= 0;
    if (ends) animation.finish();
    else animation.currentTime = time;
    if (ends || animation.effect.getComputedTiming().currentIteration !== before.currentIteration) eventDue ||= isHeard(animation);
  }

  /** Returns the facts whose change makes a real frame send events: scrolling, hovering and observed boxes. */
  function measure() {
    /** @type {unknown[]} */
    const facts = [window.scrollX, window.scrollY];
    if (pointer) facts.push(document.elementFromPoint(pointer.x, pointer.y));
    for (const element of observed) {
      if (!element.isConnected) continue;
      const { x, y, width, height } = element.getBoundingClientRect();
      facts.push(x, y, width, height);
    }
    return facts;
  }

  return {
    /** Brings styles up to date now, so that no transition starts later, at a real frame's whim. */
    flush: () => void animations(),
    list: animations,
    /**
     * Moves everything by a tick, and reports whether there was anything.
     * @param {Animation[]} current
     * @param {number} now
     */
    advance(current, now) {
      if (current.length || known.size) {
        for (const animation of current) {
          if (!known.has(animation)) eventDue ||= base.hears(/animationstart|transition(run|start)/i);
          move(animation);
        }
        known = new Set(current);
      }
      for (const svg of /** @type {Iterable<SVGSVGElement>} */ (drawings())) {
        if (!svg.querySelector("animate, animateMotion, animateTransform, set")) continue;
        svg.pauseAnimations();
        svg.setCurrentTime(now / 1000);
      }
      return current.length > 0;
    },
    isEventDue: () => eventDue,
    /** Lays the page out, and reports whether a real frame has events to send. */
    needsPaint() {
      document.documentElement?.getBoundingClientRect();
      const before = layout;
      layout = measure();
      return eventDue || layout.length !== before.length || layout.some((fact, i) => fact !== before[i]);
    },
    /** Waits for a real frame, or a moment if the browser gives this document none. */
    paint() {
      eventDue = false;
      return new Promise((resolve) => {
        const deadline = base.real.now() + (window === window.top ? 5000 : 200);
        let timer = 0;
        const ask = () => {
          if (base.real.now() > deadline) return resolve(0);
          base.askForFrame();
          timer = base.real.setTimeout(ask, 10);
        };
        base.real.requestAnimationFrame(() => resolve(base.real.clearTimeout(timer)));
        ask();
      });
    },
  };
}
