// The pane that tells of the selected state.
import { link } from "./address.js";
import { byId, element, enable, say, write } from "./dom.js";

/**
 * @param {string} text
 * @param {import("./address.js").Address} address
 */
function anchor(text, address) {
  return Object.assign(element("a", text), { href: link(address) });
}

/**
 * @param {string} heading
 * @param {(string | Node)[][]} items
 */
function list(heading, items) {
  return items.length ? [element("h3", heading), element("ul", ...items.map((parts) => element("li", ...parts)))] : [];
}

/**
 * @param {string} machine
 * @param {import("./server.js").Description} description
 * @param {number | undefined} number
 * @param {Set<string>} folded
 */
export function showDetails(machine, { states, branches, children }, number, folded) {
  byId("details").hidden = number === undefined;
  if (number === undefined) return;
  const state = states[number];
  write(byId("state-name"), state.name);
  write(byId("state-place"), state.place);
  write(byId("state-code"), state.code);
  say("state-doc", state.doc);
  write(byId("fold"), folded.has(state.name) ? "Unfold" : "Fold");
  enable(byId("fold"), number > 0 && !state.isLeaf);

  const to = (/** @type {number} */ other) => anchor(states[other].name, { machine, state: states[other].name });
  /** @type {(other: number) => boolean} */
  const isInside = (other) => other === number || (other > 0 && isInside(states[other].parent));
  const ends = (/** @type {number[]} */ targets) => (targets.length ? [" → ", ...targets.flatMap((target) => [to(target), " "])] : [" stays"]);
  // A transition from outside to a state within enters this one too, and one from within to outside leaves it.
  const incoming = branches.filter(({ source, targets }) => targets.includes(number) || (!isInside(source) && targets.some(isInside)));
  const outgoing = branches.filter(({ source, targets }) => source === number || (isInside(source) && !targets.every(isInside)));
  const line = (/** @type {import("./server.js").Branch} */ { source, text, targets }) => [
    ...(source === number ? [] : [to(source), ": "]),
    text,
    ...ends(targets),
  ];
  const hadFocus = byId("state-links").contains(document.activeElement);
  byId("state-links").replaceChildren(
    ...list("In", incoming.map(line)),
    ...list("Out", outgoing.map(line)),
    ...list("Children", children.filter((child) => child.state === number).map((child) => [
      child.machine ? anchor(`${child.name}: ${child.machine}`, { machine: child.machine }) : `${child.name}: its chart isn't in these files`,
    ])),
    ...list("Inside", states.flatMap((inner, other) => (other > 0 && inner.parent === number ? [[to(other)]] : []))),
    ...list("Around", number > 0 ? [[to(state.parent)]] : []),
  );
  if (hadFocus) byId("state-name").focus();
}
