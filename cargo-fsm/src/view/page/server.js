// The questions that the page asks `cargo fsm view`, and the shapes of its answers.
// A state goes by its number in the picture, and a branch of a transition by a key such as "3.0".

/**
 * @typedef {{ label: string, name: string, file: string, isSound: boolean }} Machine
 * @typedef {{ version: string, machines: Machine[], problems: string, isFollowing: boolean }} Charts
 *
 * @typedef {{ name: string, parent: number, isLeaf: boolean, doc: string, code: string, place: string }} State
 * @typedef {{ key: string, source: number, targets: number[], text: string }} Branch
 * @typedef {{ state: number, name: string, machine: string | null }} Child
 * @typedef {{ states: State[], branches: Branch[], children: Child[], overview: string[], runs: string[] }} Description
 *
 * @typedef {{ stimulus: string, answers: string[] }} Move
 * @typedef {{ text: string, assumed: string[], active: number[], taken: string[] }} Frame
 * @typedef {{ stimulus: string, branches: string[] }} Offer
 * @typedef {{ frames: Frame[], answers: string[], events: string[], offers: Offer[], problem: string | null }} Position
 *
 * @typedef {{ from: number, to: number, kind: string, text: string, seconds: number | null }} SequenceRow
 * @typedef {{ lanes: string[], rows: SequenceRow[], current: number | null }} Sequence
 * @typedef {{ position: number, kind: string, text: string, seconds: number | null, count: number, notes: string }} Step
 * @typedef {{ id: number, name: string, details: string, states: string }} Listed
 * @typedef {{ states: number[], branches: string[], around: number[] }} Unreached
 * @typedef {{
 *   id: number, machine: string | null, moment: number | null, first: number, at: number | null, end: number, steps: Step[],
 *   active: number[], branches: string[], sequence: Sequence | null, unreached: Unreached | null,
 * }} Chosen
 * @typedef {{
 *   remarks: string[], status: string | null, stepCount: number, otherLines: number, instanceCount: number,
 *   matching: number, listed: Listed[], chosen: Chosen | null,
 * }} Recording
 *
 * @typedef {{
 *   charts: Charts, description: Description, picture: string, walk: Position, paste: number, recording: Recording,
 * }} Answers
 */

export class NoAnswer extends Error {}

/**
 * @template {keyof Answers} About
 * @param {About} about
 * @param {object} [question]
 * @returns {Promise<Answers[About]>}
 */
export async function ask(about, question) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ about, ...question }) };
  const response = await fetch("ask", request).catch(() => {
    throw new NoAnswer("`cargo fsm view` doesn't answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
