// Walking through a chart, also while it is being edited.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { read, view } from "./page.js";

test("a walk follows regions, history and deferring, and can be undone", async (t) => {
  const { page, press, lit, shoot } = await view(t, "player", read("examples/player.rs"));
  await lit("Standby");
  await page.locator(".item.offered").click();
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
  const source = read("examples/door.rs");
  const { page, press, lit, save, says, shoot } = await view(t, "door", source);
  for (const label of ["on Lock", "on Unlock", "tried == *code is false", "on Unlock"]) await press(label);
  await says("#prompt", "which is so?");
  await shoot();
  await press("tried == *code is true");
  await lit("Closed");

  save(source.replace("=> Opened", "=> Opend"));
  await says("#problems", /did you mean `Opened`[^]*door.rs:\d+:\d+[^]*on Open => Opend/);
  await shoot("-broken");
  save(source.replace("== *code", "!= *code"));
  await says("#notice", "no longer fits the chart");
  await lit("Locked");
  assert(await page.locator("#problems").isHidden());
  save(source);
  await lit("Closed");
});

test("a machine that is renamed while a note is shown stays on show, with its walk", async (t) => {
  const chart = (name) => `state_machine! {
    machine First { initial A; final state A; }
    machine ${name} { events { Go } initial B; state B { on Go => C; } state C { #[cfg(test)] after 1s => B; on Go => B; } }
  }`;
  const { page, press, lit, save, says, title } = await view(t, "renamed", chart("Second"));
  await says("#problems", "is read without `test`");
  await page.getByLabel("Machine").selectOption("Second in renamed.rs");
  await press("on Go");
  await lit("C");
  save(chart("Other"));
  await title("Other").waitFor();
  await lit("C");
  assert.equal(await page.getByLabel("Machine").inputValue(), "Other in renamed.rs");
  await press("on Go");
  await lit("B");
});

test("a walk outlasts a file that is empty or absent for a moment", async (t) => {
  const source = read("examples/oven.rs");
  const { page, file, press, lit, save, says } = await view(t, "vanishing", source);
  await press("on Start");
  for (const [lose, message] of [[() => save(""), "There is no Oven"], [() => rmSync(file), "no such file"]]) {
    lose();
    await says("#problems", message);
    save(source);
    await page.locator("#problems").waitFor({ state: "hidden" });
    await lit("DoorClosed", "Heating");
  }
  await press("on Stop");
  await lit("DoorClosed", "Idle");
});

test("a deleted brace is shown on its line", async (t) => {
  const source = read("examples/oven.rs");
  const { save, says } = await view(t, "brace", source);
  save(source.replace("=> DoorOpen; }", "=> DoorOpen;"));
  await says("#problems", `brace.rs:${source.split("=> DoorOpen; }")[0].split("\n").length}:`);
});

test("a click on a line of a label does what that line says", async (t) => {
  const { page, press, lit, shows } = await view(t, "lines", read("examples/oven.rs"));
  const line = (text) => page.locator(".item.offered", { hasText: text }).click();
  await line("Start");
  await line("after 30s");
  await lit("DoorClosed", "Idle");
  await shows("#moves li:last-child", "3. after 30s in Heating");
  await line("Start");
  await line("Open | Stop");
  await shows("#answers button", "on Open", "on Stop");
  await page.locator("#answers").getByText("on Stop").click();
  await lit("DoorClosed", "Idle");
  await press("Undo");
  await lit("DoorClosed", "Heating");
});

test("a literal pattern is known to match no other", async (t) => {
  const { page, press, lit, shoot } = await view(t, "menu", read("examples/menu.rs"));
  await page.locator(".item.offered", { hasText: "'o'" }).click();
  await lit("Title", "Video");
  await shoot();
  for (const key of "bp") await press(`on '${key}'`);
  await lit("World", "Playing", "Closed");
});

test("the keyboard keeps its place, and no button moves", async (t) => {
  const { page, button, lit, says, shows } = await view(t, "keys", read("examples/door.rs"));
  const boxes = () => Promise.all(["Undo", "Start again", "on Open", "on Lock", "on Unlock", "reset", "Fit"].map((own) => button(own).boundingBox()));
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
  };
  await lit("Closed");
  const before = await boxes();
  for (let tabs = 0; tabs < 30 && (await page.locator("button:focus").allTextContents())[0] !== "on Lock"; tabs++) await keys("Tab");
  await keys("Enter");
  await lit("Locked");
  await shows(":focus", "on Lock");
  await keys("Tab", "Enter");
  await says("#answers :focus", "tried == *code");
  assert.deepEqual(await boxes(), before);
  await keys("Enter");
  await shows(":focus", "on Unlock");

  await keys("/", "o", "p", "Enter");
  await shows("#state-name", "Opened");
  assert.deepEqual(await boxes(), before);
  await page.locator("#stage").focus();
  const [{ x }] = [await page.locator("svg").boundingBox(), await keys("ArrowLeft")];
  assert.equal(Math.round((await page.locator("svg").boundingBox()).x - x), 60);
  await keys("/", "Escape");
  await page.locator("#details").waitFor({ state: "hidden" });
});
