// Finds states by their names, their transitions, their doc comments and their code.
import { byId, dataAt, field, markOption, scrollTo, sync, writeParts } from "./dom.js";

const MOST_FOUND = 100;

/** @typedef {{ state: number, name: string, why: string }} Match */

/**
 * The best matches come first. With no text, all states match.
 * @param {import("./server.js").Description} description
 * @param {string} text
 * @returns {Match[]}
 */
function find({ states, branches }, text) {
  const has = (/** @type {string} */ code) => code.toLowerCase().includes(text);
  const linesOf = (/** @type {string} */ code) => code.split("\n").filter(has).map((line) => line.trim());
  // A state's code holds that of the states inside it, so a line counts for the last state that has it.
  const inCode = states.map((described) => linesOf(described.code));
  const isInner = (/** @type {number} */ state, /** @type {string} */ line) =>
    states.some((described, other) => other > 0 && described.parent === state && inCode[other].includes(line));
  /** @type {[number, string][]} */
  const all = [];
  states.forEach((described, state) => described.name.toLowerCase() === text && all.push([state, ""]));
  states.forEach((described, state) => has(described.name) && all.push([state, ""]));
  if (text) {
    branches.forEach((branch) => has(branch.text) && all.push([branch.source, branch.text]));
    states.forEach((described, state) => linesOf(described.doc).forEach((line) => all.push([state, line])));
    inCode.forEach((lines, state) => lines.forEach((line) => all.length > MOST_FOUND || isInner(state, line) || all.push([state, line])));
  }
  const byState = Map.groupBy(all, ([state]) => state);
  return [...byState].slice(0, MOST_FOUND).map(([state, [[, why]]]) => ({ state, name: states[state].name, why }));
}

/**
 * @param {() => import("./server.js").Description | undefined} description
 * @param {(name: string) => void} pick
 */
export function setUpSearch(description, pick) {
  const [input, list] = [field("search"), byId("found")];
  let [matches, chosen] = [/** @type {Match[]} */ ([]), 0];

  const open = (/** @type {boolean} */ isOpen) => {
    list.hidden = !isOpen;
    input.ariaExpanded = String(isOpen);
  };
  const show = () => {
    const nothing = { state: -1, name: "", why: "Nothing matches." };
    sync(list, "li", matches.length ? matches : [nothing], (match) => match.state, (item, match) => {
      writeParts(item, { b: match.name, small: match.why });
      markOption(list, item, match === matches[chosen]);
    });
    input.setAttribute("aria-activedescendant", `found-${matches[chosen]?.state}`);
    open(true);
    scrollTo(list, list.children[chosen]);
  };
  const search = () => {
    const chart = description();
    [matches, chosen] = [chart ? find(chart, input.value.trim().toLowerCase()) : [], 0];
    show();
  };
  const take = (/** @type {Match | undefined} */ match) => {
    open(false);
    if (match) pick(match.name);
  };

  input.oninput = input.onclick = search;
  input.onblur = () => open(false);
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== "Enter" && (event.key !== "Escape" || list.hidden)) return;
    event.preventDefault();
    if (list.hidden) return search();
    if (!step) return take(event.key === "Enter" ? matches[chosen] : undefined);
    chosen = Math.max(0, Math.min(chosen + step, matches.length - 1));
    show();
  };
  // The input would else lose the focus, and close the list before the click.
  list.onmousedown = (event) => event.preventDefault();
  list.onclick = (event) => take(matches.find((match) => String(match.state) === dataAt(event, "key")));
}
