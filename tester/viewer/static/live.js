// Keeps a page up to date while a session plays, or a task or a hand-off runs.

/** @param {string} id */
const byId = (id) => document.getElementById(id);

/**
 * Keeps the live page up to date. Each event is a region as the server rendered
 * it, which replaces the element of its id or else is a new card of the log.
 * @param {HTMLElement} page
 */
export function followSession(page) {
  const thoughts = /** @type {HTMLElement} */ (page.querySelector(".thoughts"));
  const stage = stageControl(thoughts);
  /** @type {EventSource | undefined} */
  let source;

  /** @param {MessageEvent<string>} event */
  function apply(event) {
    const parsed = document.createElement("template");
    parsed.innerHTML = JSON.parse(event.data);
    const region = /** @type {Element} */ (parsed.content.firstElementChild);
    if (region.id === "stage") return stage.update(region);
    // The session has the text that Play sent. This leaves alone any typed since.
    if (region.matches(".begun")) page.querySelector(".play:not(.refused) textarea")?.replaceChildren();

    const following = thoughts.scrollHeight - thoughts.scrollTop - thoughts.clientHeight < 60;
    const old = byId(region.id);
    if (!old) byId("log")?.append(region);
    else if (!old.isEqualNode(region)) old.replaceWith(region);
    if (following && !stage.pinned()) thoughts.scrollTop = thoughts.scrollHeight;
  }

  // A browser allows six connections to a server, so a hidden tab gives up its own.
  function connect() {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(page.dataset.events ?? "");
    source.onmessage = apply;
    source.onopen = source.onerror = (event) => byId("offline")?.toggleAttribute("hidden", event.type === "open");
  }
  document.addEventListener("visibilitychange", connect);
  thoughts.scrollTop = thoughts.scrollHeight;
  connect();
}

/**
 * The stage shows the latest picture, unless one in the log has been chosen.
 * @param {HTMLElement} thoughts
 */
function stageControl(thoughts) {
  const unpin = /** @type {HTMLElement} */ (byId("unpin"));
  let latest = /** @type {Element} */ (byId("stage"));
  const pinned = () => !unpin.hidden;

  thoughts.addEventListener("click", (event) => {
    const thumb = /** @type {Element} */ (event.target).closest("a.thumb");
    if (!(thumb instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const figure = Object.assign(document.createElement("figure"), { id: "stage", innerHTML: thumb.innerHTML });
    figure.append(Object.assign(document.createElement("figcaption"), { textContent: thumb.dataset.caption }));
    byId("stage")?.replaceWith(figure);
    figure.scrollIntoView({ block: "nearest" });
    unpin.hidden = false;
  });
  unpin.addEventListener("click", () => {
    unpin.hidden = true;
    byId("stage")?.replaceWith(latest);
    thoughts.scrollTop = thoughts.scrollHeight;
    thoughts.focus({ preventScroll: true });
  });

  /** @param {Element} region */
  async function update(region) {
    const figure = (latest = document.importNode(region, true));
    // Decoded first, the picture replaces the last without a flash. One that
    // fails to load shows its own broken state.
    await Promise.allSettled([figure.querySelector("img")?.decode()]);
    if (figure === latest && !pinned()) byId("stage")?.replaceWith(figure);
  }
  return { update, pinned };
}

/**
 * Asks for the page again each second, and replaces its parts that have
 * data-follow. Once the server's page has none, the work is over.
 */
export async function followErrand() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const text = await fetch(location.href).then((response) => response.text()).catch(() => null);
    byId("offline")?.toggleAttribute("hidden", text !== null);
    if (text === null) continue;
    const page = new DOMParser().parseFromString(text, "text/html");
    const parts = page.querySelectorAll("[data-follow]");
    if (parts.length === 0) return location.replace(location.href);
    for (const part of parts) {
      const old = byId(part.id);
      if (!old?.isEqualNode(part)) old?.replaceWith(part);
    }
  }
}
