// What the scripts in this folder share with each other and with the Go side.

/** Settings of one run; Config in agent.go. */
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
  /** Ticks in a second. */
  refreshRate: number;
  phone: boolean;
  gamepad: boolean;
  /** Whether the page is in a real window, for a person to play. */
  window: boolean;
}

/** Tells the Go side of an incident, once for each text. */
type Note = (kind: string, text: string, source?: string) => void;

/** What every part of the agent is given. */
interface Base {
  config: AgentConfig;
  /** Reports something that does not keep the game from working. */
  note: Note;
  /** Reports something because of which the game may not work as it does for a player. */
  hinder: Note;
  /** Sends a message to the Go side. */
  tell(message: string): void;
  /** Shows the Go side that the page is alive, which tells a slow page from a hung one. */
  beat(): void;
  /** Notes that a call has begun. The Go side counts silence from there, so a short call needs no beat. */
  called(): void;
  /** Waits in real time. */
  sleep(millis: number): Promise<unknown>;
  /** Returns the full URL of a file on a server, without its query. A blob or a data URL has none. */
  fileURL(address: unknown): string | undefined;
  /** The browser's own timing functions. */
  real: Pick<Window, "setTimeout" | "clearTimeout" | "requestAnimationFrame"> & { now(): number };
  /** Asks for a real frame, of a browser that paints only on demand. */
  askForFrame(drawn?: boolean): void;
  /** Adds a capturing listener to the window, ahead of the game's own. */
  listen(type: string, listener: (event: any) => void): void;
  /** Reports whether the game has ever listened for an event that matches. */
  hears(type: RegExp): boolean;
  /** Returns the game's listeners for one type of event on the window or a node. */
  listenersOn(target: EventTarget, type: string): unknown[];
  /** Counts the listeners that the game has added to the window or a node. */
  countListeners(target: EventTarget): number;
  /** Adds again what `listen` has added, for a document that has replaced another in the same window. */
  relisten(): void;
}

/** What a worker's agent starts from. */
interface WorkerBirth {
  /** The name that the game gave the worker. */
  name: string;
  config: AgentConfig;
  moment: Moment;
}

/** What a parent tells a worker's agent. */
interface ToWorker {
  /** The frame to run to. */
  frame?: number;
  /** Whether the parent waits for an answer. */
  ask?: boolean;
  /** Whether to keep real time from now on. */
  release?: boolean;
}

/** What a worker's agent tells its parent. */
interface FromWorker {
  /** The answer: the first frame in which the worker has more to do. */
  nextFrame?: number;
  /** How many random numbers it has drawn since the last answer. */
  draws?: number;
  /** A message for the Go side. */
  tell?: string;
  /** Whether it may block, and so keeps real time from now on. */
  blocks?: boolean;
  closed?: boolean;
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
  senses?: Partial<Record<"scene" | "events" | "entities" | "map" | "stats" | "text" | "page" | "cost" | "alive" | "listening", boolean>>;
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
  /** Whether the window has lost its focus, and whether it is hidden too. */
  blurred?: boolean;
  hidden?: boolean;
}

interface Window {
  __playwitness?: FrameAgent;
  __playwitnessTell?: (message: string) => void;
  __hearthProbe?: any;
  render_game_to_text?: () => unknown;
  advanceTime?: (ms: number) => unknown;
}
