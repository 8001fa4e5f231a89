// The chart's picture, and the marks on it.
import { Camera } from "./camera.js";
import { byId } from "./dom.js";

/**
 * States go by number, and branches by key.
 * @typedef {{ active?: number[], taken?: string[], refused?: string[], offered?: string[], unreached?: import("./server.js").Unreached | null }} Lights
 */

const picture = byId("picture");
export const camera = new Camera(byId("stage"), picture);
// What was lit last. The camera follows only a change, so that the user can look elsewhere meanwhile.
let lit = "";

/** @param {string} selector */
const parts = (selector) => /** @type {SVGElement[]} */ ([...picture.querySelectorAll(selector)]);

/**
 * @param {string} svg Empty for no picture.
 * @param {import("./server.js").Child[]} children
 */
export function setPicture(svg, children) {
  picture.replaceChildren(...(svg ? [new DOMParser().parseFromString(svg, "image/svg+xml").documentElement] : []));
  for (const part of parts("[data-child]")) part.classList.toggle("link", !!children[Number(part.dataset.child)]?.machine);
}

/** For a picture that has just been opened, whose active states may be out of sight. */
export function openPicture() {
  camera.open();
  lit = "";
}

/**
 * The state's name, if no fold hides it.
 * @param {number} state
 */
export function titleOf(state) {
  return parts(`.header[data-state="${state}"] > text:first-child`);
}

/** @param {number | undefined} state */
export function markSelected(state) {
  for (const part of parts(".state")) part.classList.toggle("selected", Number(part.dataset.state) === state);
}

/** @param {Lights} lights */
export function light({ active = [], taken = [], refused = [], offered = [], unreached }) {
  const [neverEntered, neverTaken, around] = [new Set(unreached?.states), new Set(unreached?.branches), new Set(unreached?.around)];
  for (const part of parts("[data-state]")) {
    part.classList.toggle("active", active.includes(Number(part.dataset.state)));
    part.classList.toggle("unreached", neverEntered.has(Number(part.dataset.state)));
    // A folded state is drawn as a leaf.
    part.classList.toggle("hides-unreached", part.classList.contains("leaf") && around.has(Number(part.dataset.state)));
  }
  for (const part of parts("[data-branch], [data-branches]")) {
    const keys = (part.dataset.branch ?? part.dataset.branches ?? "").split(" ");
    for (const [name, marked] of Object.entries({ taken, refused, offered })) {
      part.classList.toggle(name, keys.some((key) => marked.includes(key)));
    }
    part.classList.toggle("unreached", keys.every((key) => neverTaken.has(key)));
  }
  if (lit !== String(active)) camera.reveal(parts(".header.leaf.active > text:first-child"));
  lit = String(active);
}
