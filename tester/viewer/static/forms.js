// Forms: nothing starts twice, and nothing that was typed is lost.

/** Has a press of a button count once, whatever the browser does next. */
export function guardPresses() {
  // The second click of a double click may land on another button, once the
  // first has closed a picture or loaded the next page.
  addEventListener("click", (event) => {
    const button = /** @type {Element} */ (event.target).closest("button");
    if (button?.form && button.type === "submit" && event.detail > 1) event.preventDefault();
  }, true);

  // A page that comes back from the browser's cache is a new showing of its forms.
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    for (const once of document.querySelectorAll("input[name=once]")) once.setAttribute("value", String(Math.random()));
  });

  // A reload of the answer to a form would send the form again.
  if (document.body.dataset.reload) history.replaceState(null, "", document.body.dataset.reload);
}

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

/**
 * Keeps what is typed in a form for as long as the tab is open, and puts it back
 * when the form is shown again.
 *
 * A field with data-basis says which stored text the typing started from. It is
 * kept and put back with the text, so that a save can still tell a conflict.
 * @param {HTMLFormElement} form
 */
export function keepDraft(form) {
  const key = `playwitness ${location.pathname.replace(/[^/]*$/, "")} ${form.dataset.draft}`;
  const fields = /** @type {Field[]} */ ([...form.querySelectorAll("textarea, input:not([type=hidden])")]);
  const basis = /** @type {HTMLInputElement | null} */ (form.querySelector("[data-basis]"));
  const notice = form.querySelector("[data-restored]");
  // On such a page, the server's own text is one that it could not save.
  const refused = "unsaved" in form.dataset;

  /** @returns {{texts: string[], basis?: string} | null} */
  const read = () => JSON.parse(sessionStorage.getItem(key) ?? "null");
  /** @param {string[]} texts */
  const differs = (texts) => fields.some((field, i) => texts[i] !== field.defaultValue.replace(/\r\n?/g, "\n"));
  const typed = () => fields.map((field) => field.value);
  const unsaved = () => refused || differs(typed());
  /** Storage may be full or turned off, and then a warning has to do. @param {() => void} use */
  const attempt = (use) => {
    try {
      use();
      return true;
    } catch {
      return false;
    }
  };
  const forget = () => attempt(() => sessionStorage.removeItem(key));

  let kept = attempt(() => {
    const draft = read();
    if (!draft || refused) return;
    if (!differs(draft.texts)) return sessionStorage.removeItem(key);
    fields.forEach((field, i) => (field.value = draft.texts[i] ?? ""));
    if (basis) basis.value = draft.basis ?? "";
    notice?.removeAttribute("hidden");
  });
  const keep = () => {
    kept = unsaved() ? attempt(() => sessionStorage.setItem(key, JSON.stringify({ texts: typed(), basis: read()?.basis ?? basis?.value }))) : forget();
  };
  form.addEventListener("input", keep);
  if (differs(typed())) keep(); // it may have been typed before this script loaded

  // The draft goes with the tab. So a long text, which is one with a basis, warns
  // of any way out but the viewer's own links and buttons.
  let staying = false;
  addEventListener("click", (event) => (staying = kept && !!/** @type {Element} */ (event.target).closest("a:not([href^='#'])") && !event.ctrlKey && !event.metaKey));
  form.addEventListener("submit", () => {
    staying = true;
    if ("untilSent" in form.dataset) forget();
  });
  addEventListener("beforeunload", (event) => {
    if (!staying && unsaved() && (basis || !kept)) event.preventDefault();
    staying = false;
  });
  notice?.querySelector("button")?.addEventListener("click", () => {
    forget();
    form.reset();
    location.reload();
  });
}

/**
 * Start work is off until something is ticked.
 * @param {HTMLButtonElement} button
 */
export function guardPlan(button) {
  const sync = () => (button.disabled = !button.form?.querySelector(":checked"));
  button.form?.addEventListener("change", sync);
  // Enter on a checkbox would press the button.
  button.form?.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  });
  addEventListener("pageshow", sync);
  sync();
}

/**
 * @param {HTMLElement} button
 * @param {HTMLElement} message
 */
export function offerCopy(button, message) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(message.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(message);
      button.textContent = "Selected: now copy it";
    }
  });
}
