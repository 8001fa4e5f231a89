// Helpers for the document. Users' text only ever goes into text nodes.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The same for anything that has a value.
 * @param {string} id
 */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {(string | Node)[]} children
 */
export function element(tag, ...children) {
  const own = document.createElement(tag);
  own.append(...children);
  return own;
}

/**
 * Sets a text, and leaves it alone if it is the same, so that a selection in it lasts.
 * @param {HTMLElement} own
 * @param {string} text
 */
export function write(own, text) {
  if (own.textContent !== text) own.textContent = text;
}

/**
 * The same for a message, which is hidden while it is empty.
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  write(byId(id), text);
  byId(id).hidden = !text;
}

/**
 * A `disabled` button would lose the focus.
 * @param {HTMLElement} button
 * @param {boolean} isEnabled
 */
export function enable(button, isEnabled) {
  button.ariaDisabled = String(!isEnabled);
}

/**
 * Gives a list these items. An element whose key stays is kept, and with it the focus or a click that has begun.
 * @template Item
 * @param {HTMLElement} list
 * @param {string} tag
 * @param {Item[]} items
 * @param {(item: Item) => string | number} keyOf
 * @param {(own: HTMLElement, item: Item) => void} fill
 */
export function sync(list, tag, items, keyOf, fill) {
  const keys = new Set(items.map((item) => String(keyOf(item))));
  const kept = new Map();
  for (const own of /** @type {HTMLElement[]} */ (Array.from(list.children))) {
    if (keys.has(own.dataset.key ?? "")) kept.set(own.dataset.key, own);
    else own.remove();
  }
  items.forEach((item, place) => {
    const key = String(keyOf(item));
    const own = kept.get(key) ?? element(tag);
    own.dataset.key = key;
    fill(own, item);
    if (list.children[place] !== own) list.insertBefore(own, list.children[place] ?? null);
  });
}

/**
 * Fills an element with parts of these tags and texts.
 * @param {HTMLElement} own
 * @param {Record<string, string>} parts
 */
export function writeParts(own, parts) {
  Object.entries(parts).forEach(([tag, text], place) => {
    write(/** @type {HTMLElement} */ (own.children[place] ?? own.appendChild(element(tag))), text);
  });
}

/**
 * Makes an element an option of its list box.
 * @param {HTMLElement} list
 * @param {HTMLElement} own
 * @param {boolean} isSelected
 */
export function markOption(list, own, isSelected) {
  Object.assign(own, { id: `${list.id}-${own.dataset.key}`, role: "option", ariaSelected: String(isSelected) });
  if (isSelected) list.setAttribute("aria-activedescendant", own.id);
}

/**
 * Scrolls a list to one of its items. `scrollIntoView` would also scroll a narrow page.
 * @param {HTMLElement} list
 * @param {Element | null} item
 */
export function scrollTo(list, item) {
  if (!item) return;
  const [around, own] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  if (own.bottom > around.bottom) list.scrollTop += own.bottom - around.bottom + 1;
  else if (own.top < around.top) list.scrollTop += own.top - around.top;
}

/**
 * The value of a `data-` attribute of the event's target, or of an element around it.
 * @param {Event} event
 * @param {string} name
 */
export function dataAt(event, name) {
  return /** @type {Element} */ (event.target).closest(`[data-${name}]`)?.getAttribute(`data-${name}`) ?? undefined;
}

/** @param {number | null} seconds */
export function timeText(seconds) {
  return seconds === null ? "" : `${Number(seconds.toFixed(3))} s`;
}
