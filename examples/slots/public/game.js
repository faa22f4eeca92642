// The server says which fault to show, so that the checklist has something to find.
import { fault } from "./build.js";

const theme = "abyss";
const bets = [10, 20, 30];
const symbolHeight = 104;
const $ = (id) => document.getElementById(id);
const state = { token: "", credits: 0, bet: 0, symbols: [], spinning: false };

async function call(name, body) {
  const sent = fault === "wrong-theme" && name === "spin" ? "desert" : theme;
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify({ ...body, theme: sent }) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function onSubmit(form, then) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    call(form.id, Object.fromEntries(new FormData(form))).then(
      (reply) => {
        form.hidden = true;
        then(reply);
      },
      (error) => (form.querySelector(".problem").textContent = error.message),
    );
  });
}

const icon = (symbol) => `<svg viewBox="0 0 100 100"><use href="#${symbol}"/></svg>`;

// A strip shows the symbol between its two neighbours.
function around(symbol) {
  const at = state.symbols.indexOf(symbol);
  return [-1, 0, 1].map((offset) => icon(state.symbols.at((at + offset) % state.symbols.length))).join("");
}

function enter({ token, name, credits, pays }) {
  Object.assign(state, { token, credits, symbols: Object.keys(pays) });
  $("greeting").textContent = `Welcome aboard, ${name}`;
  $("paytable").innerHTML = state.symbols.map((s) => `<li>${icon(s)} ${s} <b>× ${pays[s]}</b></li>`).join("");
  $("reels").innerHTML = ["star", "pearl", "fish"].map((s) => `<div class="reel"><div class="strip">${around(s)}</div></div>`).join("");
  $("game").hidden = false;
  $("tutorial").showModal();
  show();
}

function show() {
  $("credits").textContent = state.credits;
  $("bet").textContent = bets[state.bet];
  $("spin").disabled = state.spinning;
  $("lower").disabled = state.spinning || state.bet === 0;
  $("raise").disabled = state.spinning || state.bet === bets.length - 1;
}

function say(text, won) {
  $("result").textContent = text;
  $("result").classList.toggle("won", won === true);
}

async function roll(strip, symbol, reel) {
  const passing = state.symbols.map(icon).join("").repeat(2 + reel);
  strip.innerHTML = around(symbol) + passing + strip.innerHTML;
  const distance = (strip.children.length - 3) * symbolHeight;
  const from = { transform: `translateY(${-distance}px)`, filter: "blur(4px)" };
  await strip.animate([from, { transform: "none", filter: "none" }], { duration: 1400 + 400 * reel, easing: "ease-out" }).finished;
  strip.innerHTML = around(symbol);
}

async function spin() {
  const bet = bets[state.bet];
  state.spinning = true;
  say("Diving…");
  show();
  try {
    const { reels, win, credits } = await call("spin", { token: state.token, bet });
    if (fault === "console-error") console.error("No sound is registered for reel-start");
    state.credits -= bet;
    show();
    await Promise.all(reels.map((symbol, i) => roll($("reels").children[i].firstChild, symbol, i)));
    state.credits = credits;
    if (win) say(`${reels[0] === "pearl" ? "Leviathan’s Hoard!" : "A fine haul!"} You win ${win}`, true);
    else say("No win. Dive again");
  } catch (error) {
    say(error.message);
  }
  state.spinning = false;
  show();
}

function changeBet(by) {
  state.bet += by;
  show();
}

onSubmit($("register"), () => ($("login").hidden = false));
onSubmit($("login"), enter);
$("spin").addEventListener("click", spin);
$("lower").addEventListener("click", () => changeBet(-1));
$("raise").addEventListener("click", () => changeBet(1));
document.body.insertAdjacentHTML("beforeend", await (await fetch("symbols.svg")).text());

if (fault === "no-background") document.body.style.setProperty("--scene", "none");
if (fault === "unlabelled-fields") {
  for (const label of [...$("register").querySelectorAll("label")].slice(0, 2)) {
    label.outerHTML = `<div class="caption">${label.innerHTML}</div>`;
  }
}
