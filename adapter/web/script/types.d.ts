// What the scripts in this folder share with each other and with the Go side.

/** Settings of one run; pageConfig in script.go. */
interface AgentConfig {
  seed: [number, number];
  /** What Date.now() reads at boot. */
  date: number;
  realTime: boolean;
  /** Whether sound may start before the first input. */
  autoplay: boolean;
  /** Whether the page's own origin is our file server. */
  served: boolean;
  /** Whether the browser seems unable to draw from a worker. */
  mainThread: boolean;
}

/** Tells the Go side of an incident, once for each text. */
type Note = (kind: string, text: string, source?: string) => void;

/** What every part of the agent is given. */
interface Base {
  config: AgentConfig;
  note: Note;
  /** The browser's own timing functions. */
  real: Pick<Window, "setTimeout" | "clearTimeout" | "requestAnimationFrame"> & { now(): number };
  /** Asks for a real frame, of a browser that paints only on demand. */
  askForFrame(drawn?: boolean): void;
  /** Adds a capturing listener to the window, ahead of the game's own. */
  listen(type: string, listener: (event: any) => void): void;
  /** Reports whether the game has ever listened for an event that matches. */
  hears(type: RegExp): boolean;
}

/** What a step asks for; runRequest in step.go. */
interface RunRequest {
  /** The frame to run to. */
  until: number;
  /** Whether the Go side knows that this is a new document, and has waited for it. */
  greet?: boolean;
  /** Whether inputs have just arrived, whose effects land before time passes. */
  inputs?: boolean;
  /** Whether files have landed that the page must take in first. */
  paint?: boolean;
  senses?: Partial<Record<"scene" | "events" | "entities" | "map" | "stats" | "text" | "page", boolean>>;
}

/** The agent in one frame, as its parent and the Go side call it. */
interface FrameAgent {
  [operation: string]: (argument?: any) => any;
}

/** What a document hands to the one that replaces it, and a parent to a child. */
interface Moment {
  /** Ticks since boot. */
  frame: number;
  /** Tells the random numbers of one document from another's. */
  salt: number;
}

interface Window {
  __playwitness?: FrameAgent;
  __playwitnessTell?: (message: string) => void;
  __hearthProbe?: any;
  render_game_to_text?: () => unknown;
  advanceTime?: (ms: number) => unknown;
}
