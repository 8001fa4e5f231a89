// `cargo fsm view`, as a user meets it. The screenshots go to `target/tmp/view`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { after, test } from "node:test";
import { launch, target } from "./chromium.js";

const folder = `${target}/tmp/view`;
mkdirSync(folder, { recursive: true });
const browser = await launch();
after(() => browser.close());
const example = (name) => readFileSync(`${import.meta.dirname}/../../examples/${name}`, "utf8");

async function view(t, name, source) {
  const file = `${folder}/${name}.rs`;
  writeFileSync(file, source);
  const server = spawn(`${target}/debug/cargo-fsm`, ["fsm", "view", `${name}.rs`], { cwd: folder });
  const url = String((await once(server.stdout, "data"))[0]).trim();
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    server.kill();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return {
    page,
    url,
    save: (text) => writeFileSync(file, text),
    shoot: (part = "") => page.screenshot({ path: `${folder}/${name}${part}.png` }),
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    // Waits until just these leaves are lit.
    lit: (...names) => page.waitForFunction((wanted) => {
      const title = (box) => document.querySelector(`.header[data-state="${box.dataset.state}"] text`).textContent;
      return [...document.querySelectorAll(".state.leaf.active")].map(title).join() === wanted;
    }, names.join()),
  };
}

test("a walk follows regions, history and deferring, and can be undone", async (t) => {
  const { page, press, lit, shoot } = await view(t, "player", example("player.rs"));
  await lit("Standby");
  await page.locator(".label.offered").click();
  await lit("Stopped", "Loud");
  for (const event of ["Play", "Call", "Mute"]) await press(`on ${event}`);
  await lit("Paused", "InCall");
  await press("on HangUp");
  await lit("Paused", "Muted");
  await shoot();
  await press("after 10min in Paused");
  await lit("Standby");
  await press("on Power");
  await lit("Paused", "Muted");
  for (let count = 0; count < 3; count++) await press("Undo");
  await lit("Paused", "InCall");
});

test("a guard is asked, and an edit keeps the walk as far as it fits", async (t) => {
  const source = example("door.rs");
  const { page, press, lit, save, shoot } = await view(t, "door", source);
  await press("on Lock");
  await press("on Unlock");
  await press("tried == *code is false");
  await press("on Unlock");
  await page.getByText("which is so?").waitFor();
  await shoot();
  await press("tried == *code is true");
  await lit("Closed");

  save(source.replace("=> Opened", "=> Opend"));
  await page.locator("#problems", { hasText: "did you mean `Opened`" }).waitFor();
  assert.match(await page.locator("#problems").textContent(), /door.rs:\d+:\d+[^]*on Open => Opend/);
  await shoot("-broken");
  save(source.replace("== *code", "!= *code"));
  await page.getByText("no longer fits the chart").waitFor();
  await lit("Locked");
  assert(await page.locator("#problems").isHidden());
});

test("a false claim's run and a pasted trace replay", async (t) => {
  const { page, press, lit, shoot } = await view(t, "oven", example("oven.rs").replace(" if is_in!(DoorClosed)", ""));
  await page.locator("#runs button").first().click();
  await press("Forward →");
  await lit("DoorOpen", "Idle");
  await page.keyboard.press("ArrowRight");
  await lit("DoorOpen", "Heating");
  await shoot();

  const trace = ["exit Idle", "Idle -> Heating on Start", "enter Heating", "the kettle boils", "enter DoorClosed"];
  await page.getByLabel("Trace").fill(trace.map((line) => `12:00:01 DEBUG oven: ${line}`).join("\r\n"));
  await press("Replay");
  await page.getByText("1 of the lines is no step").waitFor();
  await page.locator("#steps li", { hasText: "Idle -> Heating" }).click();
  await page.locator(".arrow.taken").waitFor({ state: "attached" });
  await page.locator("#steps li").last().click();
  await lit("DoorClosed", "Heating");
  await press("Return to the walk");
  await lit("DoorClosed", "Idle");
});

test("users' text stays text, and only this machine's names are served", async (t) => {
  const text = "<img src=x onerror=alert(1)></svg>&amp;";
  const chart = `state_machine! { machine M { events: &'static str; never B; initial A;
    state A { on "${text}" if is("${text}") => B; } final state B; } }`;
  const { page, url, press } = await view(t, "markup", chart);
  await press(`on "${text}"`);
  await page.getByRole("button", { name: `is("${text}") is true` }).waitFor();
  for (const part of ["#picture", "#problems"]) {
    assert((await page.locator(part).textContent()).replace(/\s/g, "").includes(text.replace(/\s/g, "")));
  }
  assert.equal(await page.locator("img").count(), 0);
  assert.match(url, /^http:..127.0.0.1:/);
  const [response] = await once(get(url, { headers: { host: "example.com" } }), "response");
  assert.equal(response.resume().statusCode, 403);
});

test("200 states can be panned, zoomed and walked", async (t) => {
  const leaf = (group, place) => `state S${group}x${place} { on Next => S${group}x${(place + 1) % 9}; after 1s => S${group}x${(place + 4) % 9}; }`;
  const group = (number) => `state G${number} { initial S${number}x0; on Skip => G${(number + 1) % 20}; on Jump => S${(number + 7) % 20}x3;
    ${Array.from({ length: 9 }, (_, place) => leaf(number, place)).join(" ")} }`;
  const groups = Array.from({ length: 20 }, (_, number) => group(number)).join("\n");
  const { page, press, lit, shoot } = await view(t, "large", `state_machine! { machine Large { events { Next, Skip, Jump } initial G0; ${groups} } }`);
  await lit("S0x0");
  assert.equal(await page.locator(".state").count(), 201);
  const box = () => page.locator(".state.leaf.active").boundingBox();
  const before = await box();
  await page.mouse.move(before.x, before.y);
  await page.mouse.wheel(0, -1000);
  await page.waitForFunction((width) => document.querySelector(".state.leaf.active").getBoundingClientRect().width > 5 * width, before.width);
  const zoomed = await box();
  await page.mouse.down();
  await page.mouse.move(before.x + 40, before.y + 90, { steps: 3 });
  await page.mouse.up();
  assert.equal(Math.round((await box()).y - zoomed.y), 90);
  await press("on Jump");
  await lit("S7x3");
  const { x, y } = await box();
  assert(x > 0 && x < 940 && y > 0 && y < 760, "the active state comes into sight");
  await shoot();
});
