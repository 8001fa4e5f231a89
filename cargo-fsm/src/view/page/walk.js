// A walk through one chart. The page holds the moves, and the server works out where they lead.
import { byId, enable, say, scrollTo, sync, write, writeParts } from "./dom.js";
import { light } from "./picture.js";
import { ask } from "./server.js";
import { act } from "./work.js";

/** @returns {import("./server.js").Move[]} */
const start = () => [{ stimulus: "start", answers: [] }];
const plain = (/** @type {string} */ text) => text.replaceAll("`", "");

export class Walk {
  moves = start();
  /** @type {import("./server.js").Position} */
  position = { frames: [], answers: [], events: [], offers: [], problem: null };
  /** @type {string[]} The stimuli that a clicked line may stand for, until one is picked. */
  meant = [];
  /** @type {string[]} The timers and the like that have a button. They keep it during a question. */
  others = [];
  machine = "";
  /** @type {import("./server.js").State[]} */
  states = [];
  /** While the chart has a mistake, the walk waits. */
  isFrozen = false;

  /**
   * @param {string} machine
   * @param {import("./server.js").State[]} states
   */
  open(machine, states) {
    Object.assign(this, { machine, states });
    return this.follow(this.moves);
  }

  /**
   * Moves that no longer fit are kept until the next one is made, since the edit may be undone.
   * @param {import("./server.js").Move[]} moves
   */
  async follow(moves) {
    if (this.isFrozen) return;
    this.position = await ask("walk", { machine: this.machine, moves });
    [this.moves, this.meant] = [moves, []];
    this.show();
  }

  made() {
    return this.moves.slice(0, this.position.frames.length);
  }

  /** @param {string} stimulus */
  async offer(stimulus) {
    // A click may have waited behind another.
    if (this.position.offers.some((offer) => offer.stimulus === stimulus)) await this.follow([...this.made(), { stimulus, answers: [] }]);
  }

  /** @param {string} text */
  async answer(text) {
    if (this.meant.includes(text)) return this.offer(text);
    if (!this.position.answers.includes(text)) return;
    const { stimulus, answers } = this.moves[this.position.frames.length];
    await this.follow([...this.made(), { stimulus, answers: [...answers, text] }]);
  }

  /** @param {string} branch */
  async clickLine(branch) {
    const meant = this.position.offers.filter((offer) => offer.branches.includes(branch)).map((offer) => offer.stimulus);
    if (meant.length < 2) return this.offer(meant[0]);
    this.meant = meant;
    this.show();
  }

  undo() {
    const isAsking = this.position.answers.length || this.meant.length;
    const moves = isAsking ? this.made() : this.made().slice(0, -1);
    return this.follow(moves.length ? moves : start());
  }

  restart() {
    return this.follow(start());
  }

  show() {
    const { frames, answers, events, offers, problem } = this.position;
    const { active = [], taken = [] } = frames.at(-1) ?? {};
    const hadFocus = [byId("answers"), byId("choices")].some((group) => group.contains(document.activeElement));
    const leaves = active.map((state) => this.states[state]).filter((described) => described.isLeaf).map((described) => described.name);
    const question = answers.length ? `${this.moves[frames.length].stimulus}: which is so?` : "Which of these happens?";
    const asked = answers.length ? answers : this.meant;
    write(byId("prompt"), asked.length ? question : `${leaves.length ? `In ${leaves.join(", ")}. ` : ""}What happens next?`);
    sync(byId("answers"), "button", asked, String, (button, text) => {
      write(button, plain(text));
      button.onclick = () => act(() => this.answer(text));
    });
    // Each event keeps its button in all states, so that none moves.
    const stimuli = offers.map((offer) => offer.stimulus);
    const fixed = new Set([...events, "reset"]);
    if (!answers.length) this.others = stimuli.filter((stimulus) => !fixed.has(stimulus));
    sync(byId("choices"), "button", [...fixed, ...this.others], String, (button, stimulus) => {
      write(button, stimulus);
      enable(button, stimuli.includes(stimulus));
      button.onclick = () => act(() => this.offer(stimulus));
    });
    sync(byId("moves"), "li", [...frames.keys()], String, (item, place) => {
      writeParts(item, { span: `${place + 1}. ${frames[place].text}`, small: frames[place].assumed.map(plain).join("\n") });
      item.ariaCurrent = place === frames.length - 1 ? "step" : null;
    });
    scrollTo(byId("moves"), byId("moves").lastElementChild);
    enable(byId("undo"), frames.length > 1 || asked.length > 0 || this.moves[0].answers.length > 0);
    say("notice", problem ?? "");
    light({ active, taken, offered: offers.flatMap((offer) => offer.branches) });
    if (hadFocus) this.keepFocus(asked.length > 0);
  }

  /**
   * The focus goes to a question, and then back to the button that led to it.
   * @param {boolean} isAsking
   */
  keepFocus(isAsking) {
    if (!isAsking && byId("choices").contains(document.activeElement)) return;
    const buttons = [...byId(isAsking ? "answers" : "choices").querySelectorAll("button")];
    const last = buttons.find((button) => button.dataset.key === this.position.frames.at(-1)?.text);
    (last ?? buttons.find((button) => button.ariaDisabled !== "true"))?.focus({ preventScroll: true });
  }
}
