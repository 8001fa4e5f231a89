// Shows what the server says. It knows none of a chart's rules, and puts users' text only into text nodes.
import { Camera } from "./camera.js";

const POLL_MS = 400;
const $ = (id) => document.getElementById(id);
const camera = new Camera($("stage"), $("picture"));
const start = () => [{ stimulus: "start", answers: [] }];

let version, machine, drawn;
let moves = start();
let position = { frames: [], answers: [], offers: [] };
// While a text is replayed: that, its frames, and the one on show.
let replay;

async function ask(path, question = {}) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify({ machine, ...question }) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// One at a time, so that no answer overtakes a later one.
let queue = Promise.resolve();
function act(work) {
  queue = queue.then(work).catch((error) => {
    say("problems", error instanceof TypeError ? "`cargo fsm view` doesn't answer." : error.message);
  });
  return queue;
}

function say(id, text) {
  $(id).textContent = text ?? "";
  $(id).hidden = !text;
}

function element(tag, text, onclick) {
  return Object.assign(document.createElement(tag), { textContent: text, onclick: onclick && (() => act(onclick)) });
}

async function refresh() {
  const charts = await ask("charts").catch((error) => {
    version = undefined;
    throw error;
  });
  if (charts.version === version) return;
  version = charts.version;
  const labels = charts.machines.map(({ label }) => label);
  // A mistake may hide the machine for a moment, and the walk should outlast that.
  if (!labels.includes(machine) && !(machine && charts.problems)) choose(labels[0]);
  $("machines").replaceChildren(...labels.map((label) => new Option(label, label, false, label === machine)));
  say("problems", charts.problems || (labels.length ? "" : "There is no `state_machine!` in these files."));
  const isSound = charts.machines.some(({ label, isSound }) => label === machine && isSound);
  $("picture").classList.toggle("stale", !isSound);
  document.querySelector("aside").inert = !isSound;
  if (isSound) await draw();
}

function choose(label) {
  [machine, moves, replay] = [label, start(), undefined];
  $("picture").replaceChildren();
}

async function draw() {
  const brief = $("brief").checked;
  const { svg, runs } = await ask("picture", { brief });
  $("picture").replaceChildren(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
  if (drawn !== (drawn = `${brief} ${machine}`)) camera.fit();
  $("runs").replaceChildren(...runs.map((run) => element("button", `Replay: ${run.split(": this run")[0].split("\n")[0]}`, () => play(run.replace(/^\S.*/gm, "")))));
  await (replay ? play(replay.text) : walk());
}

async function walk() {
  replay = undefined;
  position = await ask("walk", { moves });
  if (position.problem) moves.length = position.frames.length;
  say("notice", position.problem);
  show();
}

async function play(text) {
  const { frames, skipped } = await ask("replay", { text });
  if (!frames.length) {
    await walk();
    return say("notice", "No line of that is a step of this machine.");
  }
  replay = { text, frames, at: 0 };
  say("notice", skipped && `${skipped} of the lines ${skipped > 1 ? "are" : "is"} no step of this machine.`);
  show();
}

function seek(at) {
  if (replay) replay.at = Math.max(0, Math.min(at, replay.frames.length - 1));
  show();
}

function offer(stimulus) {
  // A click may have waited behind another.
  if (!position.offers.some((own) => own.stimulus === stimulus)) return;
  moves.push({ stimulus, answers: [] });
  return walk();
}

function answer(text) {
  if (!position.answers.includes(text)) return;
  moves.at(-1).answers.push(text);
  return walk();
}

function undo() {
  if (moves.length > 1) moves.pop();
  else moves = start();
  return walk();
}

function show() {
  const frames = replay?.frames ?? position.frames;
  const at = replay?.at ?? frames.length - 1;
  const isAsking = position.answers.length > 0;
  $("walk").hidden = $("walk-tools").hidden = !!replay;
  $("playback").hidden = !replay;
  $("back").disabled = at === 0;
  $("forward").disabled = at === frames.length - 1;
  $("undo").disabled = moves.length < 2 && !moves[0]?.answers.length;
  $("prompt").textContent = isAsking ? `${moves.at(-1).stimulus}: which is so?` : "What happens next?";
  $("choices").classList.toggle("asking", isAsking);
  $("choices").replaceChildren(
    ...position.answers.map((text) => element("button", text.replaceAll("`", ""), () => answer(text))),
    ...position.offers.map(({ stimulus }) => element("button", stimulus, () => offer(stimulus))),
  );
  $("steps").replaceChildren(...frames.map(({ text, assumed }, place) => {
    const step = element("li", text, replay && (() => seek(place)));
    step.append(...assumed.map((own) => element("small", own.replaceAll("`", ""))));
    if (place === at) step.setAttribute("aria-current", "step");
    return step;
  }));
  $("steps").children[at]?.scrollIntoView({ block: "nearest" });
  light(frames[at] ?? { active: [], arrows: [] }, replay ? [] : position.offers);
}

function light({ active, arrows }, offers) {
  for (const part of $("picture").querySelectorAll("[data-state]")) {
    part.classList.toggle("active", active.includes(Number(part.dataset.state)));
  }
  for (const part of $("picture").querySelectorAll("[data-arrow]")) {
    const own = offers.find((own) => own.arrows.includes(part.dataset.arrow));
    part.classList.toggle("taken", arrows.includes(part.dataset.arrow));
    part.classList.toggle("offered", !!own);
    part.onclick = own && (() => act(() => offer(own.stimulus)));
  }
  camera.reveal([...$("picture").querySelectorAll(".state.leaf.active")]);
}

const clicks = {
  undo,
  restart: () => ((moves = start()), walk()),
  replay: () => play($("trace").value),
  back: () => seek(replay?.at - 1),
  forward: () => seek(replay?.at + 1),
  leave: walk,
  fit: () => camera.fit(),
  "zoom-in": () => camera.zoom(1.4),
  "zoom-out": () => camera.zoom(1 / 1.4),
};
for (const [id, work] of Object.entries(clicks)) $(id).onclick = () => act(work);
const redraw = () => ((version = undefined), refresh());
$("brief").onchange = () => act(redraw);
$("machines").onchange = ({ target: { value } }) => act(() => (choose(value), redraw()));
document.onkeydown = ({ key, target }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step && replay && !target.matches("textarea, select")) act(() => seek(replay?.at + step));
};

for (;;) {
  await act(refresh);
  await new Promise((resume) => setTimeout(resume, POLL_MS));
}
