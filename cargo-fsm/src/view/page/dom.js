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
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

/**
 * Sets a text, and leaves it alone if it is the same, so that a selection in it lasts.
 * @param {HTMLElement} node
 * @param {string} text
 */
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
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
 * @param {(row: HTMLElement, item: Item) => void} fill
 */
export function sync(list, tag, items, keyOf, fill) {
  const keys = new Set(items.map((item) => String(keyOf(item))));
  const kept = new Map();
  for (const row of /** @type {HTMLElement[]} */ (Array.from(list.children))) {
    if (keys.has(row.dataset.key ?? "")) kept.set(row.dataset.key, row);
    else row.remove();
  }
  items.forEach((item, place) => {
    const key = String(keyOf(item));
    const row = kept.get(key) ?? element(tag);
    row.dataset.key = key;
    fill(row, item);
    if (list.children[place] !== row) list.insertBefore(row, list.children[place] ?? null);
  });
}

/**
 * Fills an element with parts of these tags and texts.
 * @param {HTMLElement} row
 * @param {Record<string, string>} parts
 */
export function writeParts(row, parts) {
  Object.entries(parts).forEach(([tag, text], place) => {
    write(/** @type {HTMLElement} */ (row.children[place] ?? row.appendChild(element(tag))), text);
  });
}

/**
 * Makes an element an option of its list box.
 * @param {HTMLElement} list
 * @param {HTMLElement} option
 * @param {boolean} isSelected
 */
export function markOption(list, option, isSelected) {
  Object.assign(option, { id: `${list.id}-${option.dataset.key}`, role: "option", ariaSelected: String(isSelected) });
  if (isSelected) list.setAttribute("aria-activedescendant", option.id);
}

/**
 * Scrolls a list to one of its items. `scrollIntoView` would also scroll a narrow page.
 * @param {HTMLElement} list
 * @param {Element | null} item
 */
export function scrollTo(list, item) {
  if (!item) return;
  const [around, box] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  if (box.bottom > around.bottom) list.scrollTop += box.bottom - around.bottom + 1;
  else if (box.top < around.top) list.scrollTop += box.top - around.top;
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
