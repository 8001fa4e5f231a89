// Draws a sequence diagram as a grid. The first column has the times, and then each lane has two.
import { byId, element, scrollTo, timeText } from "./dom.js";

let drawn = "";

/**
 * @param {string} className
 * @param {string} text
 * @param {string} area The first row and column, and those after the last.
 */
function cell(className, text, area) {
  const created = Object.assign(element("div", text), { className });
  created.style.gridArea = area;
  return created;
}

/** @param {number} lane */
const middle = (lane) => 2 * lane + 3;

/** @param {import("./server.js").Sequence | null | undefined} sequence */
export function showSequence(sequence) {
  const pane = byId("sequence");
  pane.hidden = !sequence;
  const isDrawn = drawn === JSON.stringify(sequence);
  drawn = JSON.stringify(sequence);
  if (isDrawn || !sequence) return;
  const { lanes, rows, current } = sequence;
  pane.style.gridTemplateColumns = `max-content repeat(${2 * lanes.length}, minmax(80px, 1fr))`;
  pane.replaceChildren(
    cell("lane", "", "1 / 1"),
    ...lanes.flatMap((name, lane) => [
      cell("lane", name, `1 / ${middle(lane) - 1} / 2 / ${middle(lane) + 1}`),
      cell("lifeline", "", `2 / ${middle(lane)} / ${rows.length + 3}`),
    ]),
    ...rows.flatMap(({ from, to, kind, text, seconds }, place) => {
      const [row, left, right] = [place + 2, middle(Math.min(from, to)), middle(Math.max(from, to))];
      const arrow = from === to
        ? cell(`note ${kind}`, text, `${row} / ${left - 1} / auto / ${left + 1}`)
        : cell(`message ${kind} ${from < to ? "rightward" : "leftward"}`, text, `${row} / ${left} / auto / ${right}`);
      arrow.title = from === to ? lanes[from] : `${lanes[from]} to ${lanes[to]}`;
      arrow.ariaCurrent = place === current ? "step" : null;
      return [cell("time", seconds === rows.findLast((earlier, at) => at < place && earlier.seconds !== null)?.seconds ? "" : timeText(seconds), `${row} / 1`), arrow];
    }),
  );
  // From the top, the row ends up at the foot, and never under the lanes' names.
  pane.scrollTop = 0;
  scrollTo(pane, pane.querySelector("[aria-current]"));
}
