// Replays and the live view, on what real programs print.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { folder, output, program, read, view } from "./page.js";

const kitchen = read("tests/browser/recorded.rs");
const run = (name, ...more) => spawn(program(name), more, { stdio: ["ignore", "pipe", "ignore"] });
const CURRENT = "#steps [aria-selected=true] span";

test("a false claim's run replays", async (t) => {
  const { page, press, lit, says, shoot } = await view(t, "oven", read("examples/oven.rs").replace(" if is_in!(DoorClosed)", ""));
  await press("Replay");
  await page.locator("#runs .run").click();
  await press("Forward");
  await lit("DoorOpen", "Idle");
  await page.keyboard.press("ArrowRight");
  await lit("DoorOpen", "Heating");
  await says("#steps .fail", "`never Heating && DoorOpen` is false");
  await shoot();
  await press("Walk");
  await lit("DoorClosed", "Idle");
});

test("a check that ends in a broken invariant shows the failing move, and the children", async (t) => {
  const { page, paste, lit, title, says, shows, shoot } = await view(t, "invariant", kitchen);
  await title("Cook").waitFor();
  await page.getByLabel("Machine").selectOption("Kitchen in invariant.rs");
  await paste(output("recorded", "check"));
  await shows("#steps span", "start", ...Array(3).fill("KitchenEvent::Order(0)"));
  await says("#steps li:nth-child(3)", "orders = 2 (was 1)");
  await page.locator("#steps li:last-child.fail", { hasText: "`invariant *orders < 3` is false" }).click();
  await lit("Busy");
  await shows("#instances span", "Busy", "Busy", "Idle");
  await shoot();
});

test("a failed check of several machines shows each one's steps", async (t) => {
  const { page, paste, lit, says, shows, shoot } = await view(t, "commit", read("examples/commit/charts.rs"));
  await paste(output("commit"));
  await shows("#instances b", "Coordinator coordinator", "Manager 0", "Manager 1", "Manager 2");
  await page.locator("#steps .fail", { hasText: '"all decide alike" is false' }).click();
  await shows(CURRENT, "ManagerGivesUp(2)");
  for (const [name, state] of [["Manager 2", "Aborted"], ["Manager 1", "Prepared"], ["Coordinator", "Committed"]]) {
    await page.locator("#instances li", { hasText: name }).click();
    await lit(state);
  }
  await says("#picture", "Undecided");
  await page.keyboard.press("ArrowLeft");
  await shows("#instances span", "Committed", "Committed", "Prepared", "Working");
  await shoot();
});

test("in a plain trace, a child's line doesn't move its parent's state of the same name", async (t) => {
  const { page, paste, lit, title, says, shows } = await view(t, "namesakes", kitchen);
  await title("Cook").waitFor();
  await page.getByLabel("Machine").selectOption("Kitchen in namesakes.rs");
  await paste(output("recorded", "trace").replaceAll("\n", "\r\n"));
  await shows(
    "#steps span",
    "enter Kitchen", "start cooks", "start cooks", "enter Idle", "Kitchen on Order rejected by cook < 2", "rejected Order", "unhandled Served",
    "exit Idle", "Kitchen -> Busy on Order", "enter Busy", "exit Busy", "Kitchen -> Busy on Order", "enter Busy",
    "exit Busy", "Busy -> Idle on Served", "enter Idle", "drop Served",
  );
  await says("#counts", "1 other line passed over");
  await says("#notice", "`Cook` starts more than once");
  await page.locator("#steps li", { hasText: "enter Busy" }).first().click();
  await lit("Busy");
  await page.locator("#steps li", { hasText: "on Served" }).click();
  await shows(".item.taken", "Served");
});

test("what defmt-print gives is followed", async (t) => {
  const follow = `${import.meta.dirname}/../../examples/firmware/src/bin/traced/expected.txt`;
  const { lit, shows } = await view(t, "defmt", read("examples/firmware/src/bin/traced/main.rs"), { follow });
  await lit("Open");
  await shows("#steps span", ...readFileSync(follow, "utf8").trim().split("\n"));
});

test("a parent and its children are a sequence diagram, and what was never reached is marked", async (t) => {
  const { page, title, lit, says, shows, shoot } = await view(t, "family", kitchen, { input: run("recorded", "json") });
  await says("#counts", "The input has ended");
  await title("Kitchen").waitFor();
  await shows("#instances small", "id=7 name=<img src=x onerror=alert(1)>", "cooks[0]", "cooks[1]");
  assert.equal(await page.locator("img").count(), 0);
  await page.getByLabel("Sequence", { exact: true }).check();
  await shows("#sequence .lane", "", "outside", "Kitchen #1", "cooks[0]: Cook", "cooks[1]: Cook");
  const messages = await page.locator("#sequence .message").evaluateAll((all) => all.map((own) => `${own.textContent}, ${own.title}`));
  assert.deepEqual(messages.slice(-3), ["Order, Kitchen #1 to cooks[0]: Cook", "Dish, cooks[1]: Cook to Kitchen #1", "Dish, cooks[0]: Cook to Kitchen #1"]);

  await page.getByLabel("Never reached").check();
  await shows(".header.unreached", "Closed");
  await shows(".item.unreached", "Close");
  await page.locator("#steps .guard").click();
  await lit("Idle");
  await says(".item.refused", "cook < 2");
  await shoot();
  await page.getByLabel("Filter").fill("cooks[1]");
  await shows("#instances small", "cooks[1]");
  await page.locator("#instances li").click();
  await shows(".header.unreached", "Gone");
});

test("a clone and a second run are instances of their own, and the list shows the moment on show", async (t) => {
  const { page, paste, lit, says, shows } = await view(t, "clones", kitchen);
  await paste(output("recorded", "clone").repeat(2));
  await shows("#instances b", "Lamp #1", "Lamp #2", "Lamp #1", "Lamp #2");
  await says("#notice", "several runs");
  await page.locator("#steps").press("ArrowDown");
  await shows("#instances span", "Off", ...Array(3).fill("not seen yet"));
  await page.locator("#instances li").last().click();
  await lit();
  await page.locator("#instances li").first().click();
  await shows(CURRENT, "enter Off");
  await page.getByLabel("Filter").fill("off");
  await shows("#instances b", "Lamp #1");
  await page.locator("#steps").press("End");
  await lit("On");
  await shows("#instances b", "Lamp #2");
});

test("a file is followed from before it exists, from the middle of a run, and when it begins anew", async (t) => {
  const follow = `${folder}/growing.log`;
  rmSync(follow, { force: true });
  const { lit, says, shows } = await view(t, "growing", kitchen, { follow });
  await says("#counts", "Waiting for");
  const log = output("recorded", "flat");
  const late = log.slice(log.indexOf("The kettle"));
  writeFileSync(follow, late.slice(0, late.indexOf("exit Busy")));
  await shows("#steps span", "receive Order");
  await lit("Busy");
  appendFileSync(follow, late.slice(late.indexOf("exit Busy")));
  await shows(CURRENT, "drop Served");
  await lit("Idle");

  // PowerShell's `>` writes UTF-16.
  writeFileSync(follow, `\ufeff${output("recorded", "json")}${output("recorded", "text")}`, "utf16le");
  await says("#notice", /began anew/);
  await says("#notice", "Give the subscriber `.json()`");
  await shows("#steps li:first-child span", "enter Kitchen");
});

test("a step that comes in every frame stays as it is while the view is stopped on it", async (t) => {
  const [follow, log] = [`${folder}/frames.log`, output("recorded", "frames")];
  const [early, late] = log.split("Frame 4");
  writeFileSync(follow, early);
  const { page, press, lit, says, shows } = await view(t, "frames", kitchen, { follow });
  const frames = (count) => [`Heating on update rejected by *degrees >= 100 ×${count}`, `update Heating ×${count}`];
  await shows("#steps li:nth-child(n + 4) span", ...frames(3));
  await press("Stop");
  await says("#stop", "Go on");
  appendFileSync(follow, late);
  await says("#steps", "enter Boiling");
  await shows("#steps li:is(:nth-child(4), :nth-child(5)) span", ...frames(3));
  await shows("#instances small", "degrees=20");
  await lit("Heating");
  await page.locator("#steps").press("End");
  await lit("Boiling");
});

test("a folded state shows that it hides what was never reached", async (t) => {
  const { page, paste, press, lit, shows, shoot } = await view(t, "hidden", kitchen);
  await paste(output("recorded", "frames"));
  await shows(CURRENT, "enter Kettle");
  await page.locator("#steps").press("End");
  await lit("Boiling");
  await page.getByLabel("Never reached").check();
  await shows(".item.unreached", "after 1s");
  await shows(".hides-unreached");
  await press("Fold all");
  await shows(".header.hides-unreached > text:first-child", "Plugged");
  await shoot();
});

test("the guards are watched live, stopped and gone back through", async (t) => {
  const { page, press, lit, says, shows, shoot } = await view(t, "guards", read("examples/guards/minds.rs"), { input: run("guards", "--record") });
  await shows("#instances small", "id=0 MachineId(2v1)", "id=1 MachineId(3v1)", "id=2 MachineId(4v1)");
  await says("#steps", "Patrol -> Alert on update");
  await says("#steps", "enter Attack");
  await press("Stop");
  await says("#stop", "Go on");
  const [step, count] = [await page.locator(CURRENT).textContent(), await page.locator("#counts").textContent()];
  await page.waitForFunction((old) => document.getElementById("counts").textContent !== old, count);
  await shows(CURRENT, step);
  // How far the game has come by now depends on the machine, but its beginning is always the same.
  await page.locator("#steps").press("Home");
  await shows(CURRENT, "enter Guard");
  await page.locator("#steps .guard", { hasText: /Patrol on update rejected by .* ×\d+/ }).first().click();
  await lit("Patrol");
  await says(".item.refused", "SIGHT");
  await page.locator("#steps .transition", { hasText: "Chase -> Attack" }).first().click();
  await press("Forward");
  await lit("Attack");
  await page.locator("#steps .guard", { hasText: "Attack on update" }).first().click();
  await says(".item.refused", "> 2");
  await shoot();
  await page.emulateMedia({ colorScheme: "dark" });
  await shoot("-dark");
  await press("Go on");
  await says("#steps li:last-child[aria-selected=true]", "");
  await page.setViewportSize({ width: 360, height: 740 });
  await press("Fit");
  await shoot("-narrow");
});

test("5,000 instances and over 1,000,000 steps stay within bounds", async (t) => {
  const { page, server, press, lit, says, shows, shoot } = await view(t, "crowd", kitchen, { input: run("recorded", "crowd") });
  // The page answers while the steps pour in.
  await says("#counts", "100 of 5,000 instances");
  await page.getByLabel("Filter").fill("id=499");
  await shows("#instances b", "Lamp #500");
  await page.locator("#instances li").click();
  await page.locator("#counts", { hasText: "The input has ended" }).waitFor({ timeout: 600_000 });
  await says("#counts", "1,000,000 steps");
  await says("#notice", "the oldest steps were dropped: 15000");
  await lit("On");
  for (let count = 0; count < 3; count++) await press("Back");
  await lit("Off");
  await shoot();
  const kilobytes = Number(readFileSync(`/proc/${server.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1]);
  t.diagnostic(`the server took ${Math.round(kilobytes / 1024)} MB at most`);
  assert(kilobytes < 200 * 1024);
});
