// Does the page's work one piece at a time, so that no answer overtakes a later one, and shows what goes wrong.
import { byId, say } from "./dom.js";
import { NoAnswer } from "./server.js";

let queue = Promise.resolve();
const problems = { server: "", request: "", files: "", picture: "" };

/**
 * Shows a problem until its source has none.
 * @param {keyof typeof problems} source
 * @param {string} text
 */
export function report(source, text) {
  problems[source] = text;
  say("problems", Object.values(problems).filter(Boolean).join("\n"));
}

/**
 * For what the page does by itself.
 * @param {() => unknown} work
 */
export function enqueue(work) {
  queue = queue.then(work).then(
    () => {},
    (error) => report(error instanceof NoAnswer ? "server" : "request", error.message),
  );
  return queue;
}

/**
 * For what the user asks for.
 * @param {() => unknown} work
 */
export function act(work) {
  enqueue(() => {
    report("request", "");
    return work();
  });
}

/**
 * Gives buttons their work, by their ids.
 * @param {Record<string, () => unknown>} works
 */
export function onClicks(works) {
  for (const [id, work] of Object.entries(works)) {
    byId(id).onclick = () => act(() => byId(id).ariaDisabled === "true" || work());
  }
}
