// Holds what is on show, and connects the page's parts. The page knows none of a chart's rules.
import { link, readAddress, writeAddress } from "./address.js";
import { ZOOM } from "./camera.js";
import { showDetails } from "./details.js";
import { byId, dataAt, element, field, say, scrollTo } from "./dom.js";
import { camera, light, markSelected, openPicture, setPicture, titleOf } from "./picture.js";
import { Playback } from "./playback.js";
import { setUpSearch } from "./search.js";
import { showSequence } from "./sequence.js";
import { NoAnswer, ask } from "./server.js";
import { Walk } from "./walk.js";
import { act, enqueue, onClicks, report } from "./work.js";

const POLL_MS = 300;

/** What the page keeps of a machine, also while another is on show. */
class Visit {
  walk = new Walk();
  /** @type {import("./server.js").Description | undefined} */
  description;
  /** @type {Set<string>} */
  folded = new Set();
  /** @type {string | undefined} */
  selected;
  /** @type {import("./camera.js").Placement | undefined} */
  placement;
}

/** @type {Map<string, Visit>} */
const visits = new Map();
/** @type {import("./server.js").Charts | undefined} */
let charts;
/** The machines as they were when the one on show was last among them. */
let lastSeen = /** @type {import("./server.js").Machine[]} */ ([]);
let [machine, visit] = ["", new Visit()];
/** @type {import("./address.js").Mode} */
let mode = "walk";
const live = new Playback();
/** @type {{ text: string, playback: Playback } | undefined} */
let replay;
/** Until the user picks a machine, the live view goes to the first that runs. */
let hasPicked = false;
/** Whether the user has gone to an address that the page has yet to follow. */
let isNavigating = false;

const playback = () => ({ walk: undefined, replay: replay?.playback, live })[mode];
const isSound = () => !!charts?.machines.some((listed) => listed.label === machine && listed.isSound);

async function poll() {
  const [before, now] = [charts, await ask("charts")];
  report("server", "");
  charts = now;
  if (now.version === before?.version) return mode === "live" && showPlayback();
  byId("show-live").hidden = !now.isFollowing;
  if (!before) mode = now.isFollowing ? "live" : "walk";
  if (!machine) return followAddress();
  followRename(now.machines);
  if (replay) replay.playback.pasted = await ask("paste", { machine, text: replay.text });
  await draw();
}

/**
 * If the machine on show is gone and a new one has come, that is the same under another name or in another file.
 * @param {import("./server.js").Machine[]} machines
 */
function followRename(machines) {
  const old = lastSeen.find((listed) => listed.label === machine);
  const fresh = machines.filter(({ label }) => !lastSeen.some((listed) => listed.label === label));
  const heir = fresh.find((listed) => listed.name === old?.name) ?? fresh.find((listed) => listed.file === old?.file);
  if (!heir || machines.some((listed) => listed.label === machine)) return;
  visits.delete(machine);
  machine = heir.label;
  visits.set(machine, visit);
}

/** @param {string} label */
function switchTo(label) {
  if (label === machine) return;
  if (visit.description) visit.placement = camera.placement;
  [machine, visit] = [label, visits.get(label) ?? new Visit()];
  visits.set(label, visit);
  setPicture("", []);
}

async function followAddress() {
  const address = readAddress();
  const machines = charts?.machines ?? [];
  const label = (machines.find((listed) => listed.label === address.machine) ?? machines.find((listed) => listed.label === machine) ?? machines[0])?.label ?? "";
  const isOther = label !== machine || !label;
  hasPicked ||= label === address.machine;
  if (address.mode === "walk" || address.mode === "replay" || (address.mode === "live" && charts?.isFollowing)) mode = address.mode;
  if (isOther || address.instance) live.choose(address.instance ? Number(address.instance) : undefined);
  if (isOther) {
    switchTo(label);
    replay?.playback.choose(undefined);
    await draw();
  }
  await select(address.state);
  await showMode();
}

/** Shows the machine anew, or greys out the old picture while the chart has a mistake. */
async function draw() {
  showFiles();
  byId("picture").classList.toggle("stale", !isSound());
  byId("walk").classList.toggle("stale", !isSound());
  visit.walk.isFrozen = !isSound();
  if (isSound()) {
    const isNew = !visit.description;
    visit.description = await ask("description", { machine });
    if (isNew) visit.folded = new Set(visit.description.overview);
    const wasEmpty = !byId("picture").firstChild;
    await drawPicture();
    if (wasEmpty && visit.placement) camera.place(visit.placement);
    else if (wasEmpty) openPicture();
    showRuns(visit.description.runs);
  }
  showSelection();
  await showMode();
}

function showFiles() {
  const { machines = [], problems = "" } = charts ?? {};
  const labels = machines.map((listed) => listed.label);
  const isGone = !labels.includes(machine);
  if (!isGone) lastSeen = machines;
  const options = [...(isGone && machine ? [machine] : []), ...labels];
  byId("machines").replaceChildren(...options.map((label) => new Option(label, label, false, label === machine)));
  const absence = machine ? `There is no ${machine} now.` : "There is no `state_machine!` in these files.";
  report("files", problems || (isGone ? absence : ""));
}

async function drawPicture() {
  const question = { machine, brief: field("brief").checked, folded: [...visit.folded] };
  report("picture", "");
  // The rest of the page works without a picture.
  const svg = await ask("picture", question).catch((error) => {
    if (error instanceof NoAnswer) throw error;
    report("picture", error.message);
    return "";
  });
  setPicture(svg, visit.description?.children ?? []);
}

/** @param {string[]} runs */
function showRuns(runs) {
  for (const button of byId("runs").querySelectorAll(".run")) button.remove();
  byId("runs").append(...runs.map((run) => {
    const button = element("button", `Replay: ${run.split("\n")[0].split(": this run")[0]}`);
    return Object.assign(button, { className: "run", onclick: () => act(() => paste(run)) });
  }));
}

/**
 * A state's number. One that has its machine's name is meant before the machine.
 * @param {string | undefined} name
 */
function numberOf(name) {
  const number = visit.description?.states.findLastIndex((state) => state.name === name) ?? -1;
  return number < 0 ? undefined : number;
}

function showSelection() {
  const number = numberOf(visit.selected);
  markSelected(number);
  if (number === undefined && byId("details").contains(document.activeElement)) byId("stage").focus();
  if (visit.description) showDetails(machine, visit.description, number, visit.folded);
  else byId("details").hidden = true;
  showAddress();
}

function showAddress() {
  const instance = mode === "live" ? live.instance?.toString() : undefined;
  if (machine && !isNavigating) writeAddress({ machine, state: visit.selected, mode, instance });
}

/**
 * Selects a state, and unfolds those around it.
 * @param {string | undefined} name
 */
async function select(name) {
  const [number, states] = [numberOf(name), visit.description?.states ?? []];
  visit.selected = name;
  const folds = visit.folded.size;
  for (let inner = number ?? 0; inner > 0; inner = states[inner].parent) visit.folded.delete(states[states[inner].parent].name);
  if (visit.folded.size < folds) await redraw();
  showSelection();
  if (number !== undefined) camera.reveal(titleOf(number));
}

/** For the same chart with other folds. */
async function redraw() {
  if (!isSound()) return;
  await drawPicture();
  showSelection();
  await showMode();
}

/**
 * Folds or unfolds a state. Its name keeps its place on the screen.
 * @param {string | undefined} name
 */
async function toggleFold(name) {
  const number = numberOf(name);
  if (!name || !number || visit.description?.states[number].isLeaf) return;
  const before = titleOf(number)[0]?.getBoundingClientRect();
  if (!visit.folded.delete(name)) visit.folded.add(name);
  await redraw();
  const after = titleOf(number)[0]?.getBoundingClientRect();
  if (before && after) camera.pan(before.left - after.left, before.top - after.top);
}

/** @param {string[]} folded */
async function reopen(folded) {
  visit.folded = new Set(folded);
  if (isSound()) await drawPicture();
  openPicture();
  showSelection();
  await showMode();
}

async function showMode() {
  for (const name of ["walk", "replay", "live"]) byId(`show-${name}`).ariaPressed = String(name === mode);
  byId("walk").hidden = mode !== "walk";
  byId("paste").hidden = mode !== "replay";
  byId("playback").hidden = !playback();
  if (playback()) return showPlayback();
  showSequence(null);
  showAddress();
  if (mode === "walk") return visit.walk.open(machine, visit.description?.states ?? []);
  say("notice", "");
  light({});
}

/**
 * The instance usually follows the machine on show. It leads when the user has picked it or has pasted a text,
 * and when the live view opens with no machine in its address.
 */
async function showPlayback(leads = false) {
  const shown = playback();
  const isOpening = shown === live && !hasPicked;
  const chosen = await shown?.load(isOpening ? undefined : machine);
  hasPicked ||= !!chosen;
  if ((leads || isOpening) && chosen?.machine && chosen.machine !== machine) {
    if (leads) history.pushState(null, "");
    switchTo(chosen.machine);
    return draw();
  }
  shown?.show(machine);
  showAddress();
}

/** @param {string} text */
async function paste(text) {
  replay = { text, playback: new Playback(await ask("paste", { machine, text })) };
  byId("playback").hidden = false;
  await showPlayback(true);
}

/**
 * Changes the playback, and shows the result.
 * @param {(shown: Playback) => unknown} change
 */
function play(change, leads = false) {
  const shown = playback();
  if (shown) change(shown);
  return shown && showPlayback(leads);
}

/** @param {import("./address.js").Mode} next */
function setMode(next) {
  mode = next;
  return showMode();
}

/**
 * Goes to another machine, with an entry in the history.
 * @param {string} label
 */
function go(label) {
  location.hash = link({ machine: label, state: visits.get(label)?.selected });
}

onClicks({
  undo: () => visit.walk.undo(),
  restart: () => visit.walk.restart(),
  replay: () => paste(field("trace").value),
  back: () => play((shown) => shown.step(-1)),
  forward: () => play((shown) => shown.step(1)),
  stop: () => play((shown) => shown.stopOrGoOn()),
  fold: () => toggleFold(visit.selected),
  close: () => select(undefined),
  fit: () => camera.fit(),
  "fold-all": () => reopen((visit.description?.states ?? []).slice(1).filter((state) => !state.isLeaf).map((state) => state.name)),
  "unfold-all": () => reopen([]),
  "zoom-in": () => camera.zoom(ZOOM),
  "zoom-out": () => camera.zoom(1 / ZOOM),
  "show-walk": () => setMode("walk"),
  "show-replay": () => setMode("replay"),
  "show-live": () => setMode("live"),
});
byId("brief").onchange = () => act(() => reopen([...visit.folded]));
byId("machines").onchange = () => go(field("machines").value);
byId("filter").oninput = byId("show-unreached").onchange = () => act(showMode);
byId("show-sequence").onchange = () => act(() => showMode().then(() => camera.fit()));
byId("position").oninput = () => {
  const at = field("position").valueAsNumber;
  act(() => play((shown) => (shown.at = at)));
};
// The list of a running machine scrolls, so a click could end on another step than it began on.
byId("steps").onpointerdown = (event) => {
  const key = dataAt(event, "key");
  act(() => play((shown) => (key === undefined ? shown.step(0) : (shown.at = Number(key)))));
};
byId("instances").onclick = (event) => {
  const key = dataAt(event, "key");
  if (key !== undefined) act(() => play((shown) => shown.choose(Number(key)), true));
};

/** @param {Event} event */
const stateAt = (event) => visit.description?.states[Number(dataAt(event, "state"))]?.name;
byId("picture").onclick = (event) => {
  const [branch, state] = [dataAt(event, "branch"), stateAt(event)];
  const child = visit.description?.children[Number(dataAt(event, "child"))]?.machine;
  const isOffered = /** @type {Element} */ (event.target).closest(".offered");
  if (child) go(child);
  else if (branch && isOffered) act(() => visit.walk.clickLine(branch));
  else if (state) act(() => select(state));
};
byId("picture").ondblclick = (event) => {
  const state = dataAt(event, "branch") ? undefined : stateAt(event);
  act(() => toggleFold(state));
};
setUpSearch(() => visit.description, (name) => act(() => select(name)));

document.onkeydown = (event) => {
  const { key, target } = /** @type {KeyboardEvent & { target: HTMLElement }} */ (event);
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (event.defaultPrevented || (isTyping && key !== "Escape") || event.altKey || event.ctrlKey || event.metaKey) return;
  const down = { ArrowUp: -1, ArrowDown: 1 }[key];
  const onward = { ArrowLeft: -1, ArrowRight: 1 }[key] ?? (target.id === "steps" ? ({ Home: -Infinity, End: Infinity }[key] ?? down) : undefined);
  if (key === "/") field("search").select();
  else if (key === "Escape") act(() => select(undefined));
  else if (onward && playback() && !byId("panes").contains(target)) act(() => play((shown) => shown.step(onward)));
  else if (down && target.id === "instances") {
    act(async () => {
      await play((shown) => shown.chooseNext(down), true);
      scrollTo(target, target.querySelector("[aria-selected=true]"));
    });
  } else return;
  event.preventDefault();
};

window.onpopstate = () => {
  isNavigating = true;
  act(async () => {
    isNavigating = false;
    await followAddress();
  });
};

for (;;) {
  await enqueue(poll);
  await new Promise((resume) => setTimeout(resume, POLL_MS));
}
