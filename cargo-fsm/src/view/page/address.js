// What the page's address holds, so that it can be reloaded, shared, and gone back to.

/**
 * @typedef {"walk" | "replay" | "live"} Mode
 * @typedef {{ machine?: string, state?: string, mode?: string, instance?: string }} Address
 */

/** @returns {Address} */
export function readAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Address} address */
export function link(address) {
  const given = Object.entries(address).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given)}`;
}

/**
 * Changes the address, with no new entry in the history.
 * @param {Address} address
 */
export function writeAddress(address) {
  if (link(address) !== location.hash) history.replaceState(null, "", link(address));
}
