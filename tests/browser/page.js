// Starts `cargo fsm view` and opens its page, as a user would. The screenshots go to `target/tmp/view`.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { after } from "node:test";
import { launch, target } from "./chromium.js";

export const folder = `${target}/tmp/view`;
mkdirSync(folder, { recursive: true });
const browser = await launch();
after(() => browser.close());

export const read = (path) => readFileSync(`${import.meta.dirname}/../../${path}`, "utf8");
export const program = (name) => `${target}/debug/examples/${name}`;
export const output = (name, ...more) => execFileSync(program(name), more, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });

/** `input` is a process whose output is piped in, and `follow` a file. */
export async function view(t, name, source, { input, follow = input && "-", expected = [] } = {}) {
  const file = `${folder}/${name}.rs`;
  writeFileSync(file, source);
  const options = { cwd: folder, stdio: [input?.stdout ?? "ignore", "pipe", "ignore"] };
  const server = spawn(`${target}/debug/cargo-fsm`, ["fsm", "view", `${name}.rs`, ...(follow ? ["--follow", follow] : [])], options);
  const url = String((await once(server.stdout, "data"))[0]).trim();
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    server.kill();
    input?.kill();
    assert.deepEqual(faults.filter((fault) => !expected.some((own) => fault.includes(own))), []);
  });
  await page.goto(url);
  const button = (label) => page.getByRole("button", { name: label, exact: true });
  // Waits until the elements have just these texts.
  const shows = async (selector, ...texts) => {
    const now = async () => (await page.locator(selector).allTextContents()).map((text) => text.trim());
    let shown = await now();
    for (let tries = 0; tries < 400 && String(shown) !== String(texts); tries++) shown = await page.waitForTimeout(50).then(now);
    assert.deepEqual(shown, texts);
  };
  return {
    page,
    url,
    file,
    server,
    button,
    shows,
    save: (text) => writeFileSync(file, text),
    shoot: (part = "") => page.screenshot({ path: `${folder}/${name}${part}.png`, fullPage: true }),
    press: (label) => button(label).click(),
    lit: (...leaves) => shows(".header.leaf.active > text:first-child", ...leaves),
    title: (state) => page.locator(".header > text:first-child").getByText(state, { exact: true }),
    says: (selector, hasText) => page.locator(selector, { hasText }).first().waitFor(),
    paste: async (text) => {
      await button("Replay").click();
      await page.getByLabel("Trace").fill(text);
      await button("Replay this").click();
    },
  };
}
