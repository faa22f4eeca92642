// The slot game's server: its files, accounts and spins, all in memory.
import { randomInt, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const faults = ["none", "wrong-theme", "console-error", "no-background", "unlabelled-fields"];
const { values: options } = parseArgs({
  options: {
    port: { type: "string", default: "3000" },
    delay: { type: "string", default: "0" },
    fault: { type: "string", default: "none" },
  },
});
if (!faults.includes(options.fault)) {
  console.error(`--fault takes one of: ${faults.join(", ")}`);
  process.exit(2);
}

const types = { ".html": "text/html; charset=utf-8", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const pays = { pearl: 25, anchor: 8, star: 5, fish: 3, shell: 2 };
const symbols = Object.keys(pays);
const accounts = new Map();
const sessions = new Map();

const draw = (items) => items.splice(randomInt(items.length), 1)[0];

// An account goes round a wheel of twelve outcomes from a random start, so any
// twelve spins in a row hold a jackpot.
const wheel = ["pearl", null, null, "shell", null, "star", null, "fish", null, null, "anchor", null];

function nextReels(account) {
  const match = wheel[account.turn++ % wheel.length];
  const left = [...symbols];
  return [0, 1, 2].map(() => match ?? draw(left));
}

const api = {
  register({ name, country, email, password }) {
    if (!name || !country || !email || !password) return [400, { error: "Fill in every field." }];
    if (accounts.has(email)) return [409, { error: "That email already has an account." }];
    accounts.set(email, { name, password, credits: 1000, turn: randomInt(wheel.length) });
    return [201, {}];
  },
  login({ email, password }) {
    const account = accounts.get(email);
    if (!account || account.password !== password) return [401, { error: "Wrong email or password." }];
    const token = randomUUID();
    sessions.set(token, account);
    return [200, { token, name: account.name, credits: account.credits, pays }];
  },
  spin({ token, bet }) {
    const account = sessions.get(token);
    if (!account) return [401, { error: "Log in first." }];
    if (!Number.isInteger(bet) || bet < 1 || bet > account.credits) return [400, { error: "Not enough credits." }];
    const reels = nextReels(account);
    const win = new Set(reels).size === 1 ? bet * pays[reels[0]] : 0;
    account.credits += win - bet;
    return [200, { reels, win, credits: account.credits }];
  },
};

async function answer(request) {
  const path = new URL(request.url, "http://localhost").pathname;
  const call = path.replace("/api/", "");
  if (request.method === "POST" && Object.hasOwn(api, call)) {
    await sleep(Number(options.delay));
    const [status, body] = api[call](await json(request));
    return [status, "application/json", JSON.stringify(body)];
  }
  if (path === "/build.js") return [200, types[".js"], `export const fault = "${options.fault}";`];
  const name = path === "/" ? "index.html" : path.slice(1);
  if (!/^\w+\.\w+$/.test(name)) return [404, "text/plain", "Not found"];
  return readFile(new URL(`public/${name}`, import.meta.url)).then(
    (data) => [200, types[extname(name)], data],
    () => [404, "text/plain", "Not found"],
  );
}

createServer(async (request, response) => {
  const [status, type, body] = await answer(request).catch((error) => [400, "text/plain", error.message]);
  response.writeHead(status, { "content-type": type }).end(body);
}).listen(Number(options.port), "127.0.0.1", () => console.log(`Abyssal Pearl is at http://localhost:${options.port}`));
