// Steps through a recording: the log that is followed, or a pasted text. The server holds it.
import { byId, enable, field, markOption, say, scrollTo, sync, timeText, write, writeParts } from "./dom.js";
import { light } from "./picture.js";
import { showSequence } from "./sequence.js";
import { ask } from "./server.js";

/**
 * @param {number} count
 * @param {string} thing
 */
const counted = (count, thing) => `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;

export class Playback {
  /** @type {number | undefined} */
  instance;
  /** @type {number | undefined} The position of a step of the instance, which the next `load` goes to. */
  at;
  /** @type {number | null} Where it stands in the whole recording. Without that, it follows the newest step. */
  moment = null;
  /** @type {import("./server.js").Recording | undefined} */
  recording;
  /** What the list of steps was last scrolled to. */
  scrolledTo = "";

  /** @param {number} [pasted] The server's number for a pasted text. */
  constructor(pasted) {
    this.pasted = pasted;
    this.at = pasted === undefined ? undefined : 0;
  }

  /** @param {string | undefined} machine One whose first instance is wanted, if none is chosen. */
  async load(machine) {
    const { pasted, instance, at, moment } = this;
    this.recording = await ask("recording", {
      pasted,
      machine,
      instance,
      at,
      moment,
      from: this.recording?.chosen?.steps[0]?.position,
      filter: field("filter").value,
      sequence: field("show-sequence").checked,
      unreached: field("show-unreached").checked,
    });
    [this.at, this.moment] = [undefined, this.recording.chosen?.moment ?? null];
    return this.recording.chosen;
  }

  /** @param {number | undefined} instance */
  choose(instance) {
    this.instance = instance;
  }

  /** @param {number} by */
  chooseNext(by) {
    const listed = this.recording?.listed ?? [];
    const next = listed[listed.findIndex((entry) => entry.id === this.instance) + by];
    if (next) this.choose(next.id);
  }

  /** @param {number} by */
  step(by) {
    const chosen = this.recording?.chosen;
    if (chosen) this.at = Math.max(chosen.first, Math.min((chosen.at ?? chosen.first - 1) + by, chosen.end - 1));
  }

  stopOrGoOn() {
    if (this.moment === null) this.step(0);
    else this.moment = null;
  }

  /** @param {string} machine The one on show. */
  show(machine) {
    if (!this.recording) return;
    const { chosen, remarks, stepCount } = this.recording;
    const isOnShow = chosen?.machine === machine;
    // Another machine's instance only stands in, until this machine has one.
    if (isOnShow) this.instance = chosen.id;
    this.showInstances(this.recording);
    this.showSteps(chosen);
    showSequence(chosen?.sequence);
    const isEmpty = this.pasted !== undefined && !stepCount;
    const elsewhere = chosen?.machine && !isOnShow ? ["The recording has no instance of this machine."] : [];
    say("notice", [...(isEmpty ? ["No line of that is a step of these machines."] : []), ...elsewhere, ...remarks].join("\n"));
    if (!isOnShow) return light({});
    const isRefusal = chosen.steps.find((step) => step.position === chosen.at)?.kind === "guard";
    light({ active: chosen.active, [isRefusal ? "refused" : "taken"]: chosen.branches, unreached: chosen.unreached });
  }

  /** @param {import("./server.js").Recording} recording */
  showInstances({ listed, chosen, matching, instanceCount, stepCount, otherLines, status }) {
    const list = byId("instances");
    sync(list, "li", listed, (entry) => entry.id, (item, entry) => {
      writeParts(item, { b: entry.name, small: entry.details, span: entry.states });
      markOption(list, item, entry.id === chosen?.id);
      item.title = `${entry.name} ${entry.details}`;
    });
    const counts = [
      `${listed.length < instanceCount ? `${listed.length} of ` : ""}${counted(instanceCount, "instance")}`,
      ...(listed.length < matching && matching < instanceCount ? [`${matching.toLocaleString("en")} match`] : []),
      counted(stepCount, "step"),
      ...(otherLines ? [`${counted(otherLines, "other line")} passed over`] : []),
    ];
    write(byId("counts"), `${counts.join(", ")}. ${status ?? ""}`);
  }

  /** @param {import("./server.js").Chosen | null} chosen */
  showSteps(chosen) {
    const { id = -1, steps = [], first = 0, end = 0 } = chosen ?? {};
    const at = chosen?.at ?? first - 1;
    const list = byId("steps");
    sync(list, "li", steps, (step) => step.position, (item, { position, kind, text, seconds, count, notes }) => {
      writeParts(item, { time: timeText(seconds), span: count > 1 ? `${text} ×${count}` : text, small: notes });
      markOption(list, item, position === at);
      item.className = kind;
    });
    if (this.scrolledTo !== `${id} ${at}`) scrollTo(list, list.querySelector("[aria-selected=true]"));
    this.scrolledTo = `${id} ${at}`;
    Object.assign(field("position"), { min: first, max: Math.max(first, end - 1), value: at });
    enable(byId("back"), at > first);
    enable(byId("forward"), at < end - 1);
    byId("stop").hidden = this.pasted !== undefined;
    write(byId("stop"), this.moment === null ? "Stop" : "Go on");
  }
}
