// Reading a chart on the page, and the server behind it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import { read, view } from "./page.js";

const kitchen = read("tests/browser/recorded.rs");
const leaf = (group, place) => `state S${group}x${place} { on Next => S${group}x${(place + 1) % 9}; after 1s => S${group}x${(place + 4) % 9}; }`;
const group = (number) => `state G${number} { initial S${number}x0; on Skip => G${(number + 1) % 20}; on Jump => S${(number + 7) % 20}x3;
  ${Array.from({ length: 9 }, (_, place) => leaf(number, place)).join("\n")} }`;
const large = `state_machine! { machine Large { events { Next, Skip, Jump } initial G0; ${Array.from({ length: 20 }, (_, number) => group(number)).join("\n")} } }`;

test("a state shows its code, its doc comment, its line and its transitions", async (t) => {
  const { page, title, shows, says, shoot } = await view(t, "details", kitchen);
  await page.getByLabel("Machine").selectOption("Kitchen in details.rs");
  await says("#picture", "emits Dish / raise!(Served)");
  await title("Idle").click();
  await shows("#state-doc", "Nobody has ordered.\n\nThe cooks <b>wait</b>.");
  await shows("#state-code", "state Idle {}");
  await shows("#state-place", `details.rs:${kitchen.split("state Idle {}")[0].split("\n").length}`);
  await page.locator("#state-links").getByRole("link", { name: "Busy" }).click();
  await shows("#state-links :is(h3, li)", "In", "Kitchen: on Order(cook) if cook < 2 → Busy", "Out", "on Served → Idle", "Around", "Kitchen");
  await page.locator("#state-links").getByRole("link", { name: "Kitchen" }).last().click();
  await says("#state-code", /^#\[derive[^]*\n {4}child cooks.* emits \{ Dish => raise!\(Served\) \};\n[^]*\n\}$/);
  await shoot();
});

test("a child is a link, going back keeps the walk, and the address holds the selection", async (t) => {
  const source = `state_machine! {
    machine Cook { initial Idle; state Idle { after 1s => Idle; } }
    machine Kitchen { events { Close } initial Closed; state Closed { on Close => Busy; } state Busy { child cook: crate::Cook; on Close => Closed; } }
  }`;
  const { page, press, lit, title, shows } = await view(t, "links", source);
  await page.getByLabel("Machine").selectOption("Kitchen in links.rs");
  await press("on Close");
  await lit("Busy");
  await title("Busy").click();
  await shows("#state-name", "Busy");
  await page.locator(".item.link").click();
  await title("Cook").waitFor();
  await lit("Idle");
  await page.goBack();
  await lit("Busy");
  await shows("#state-name", "Busy");
  await page.reload();
  await title("Kitchen").waitFor();
  await shows("#state-name", "Busy");
  await page.getByRole("link", { name: "cook: Cook" }).click();
  await title("Cook").waitFor();
});

test("200 states open folded and readable, and can be searched, unfolded, panned and zoomed", async (t) => {
  const { page, press, lit, title, shows, shoot } = await view(t, "large", large);
  const isReadable = async (state) => {
    const { x, y, height } = await title(state).boundingBox();
    assert(x > 0 && x < 900 && y > 40 && y < 760 && height > 10, `${state} is at ${x}, ${y}, and ${height} high`);
  };
  await lit("G0");
  assert.equal(await page.locator(".state").count(), 21);
  await isReadable("G0");
  await shoot("-folded");
  await press("on Jump");
  await lit("G7");
  await isReadable("G7");

  await page.getByLabel("Search").fill("s7x3");
  await page.getByRole("option", { name: "S7x3", exact: true }).click();
  await lit("S7x3");
  await shows("#state-name", "S7x3");
  await isReadable("S7x3");
  await shoot();
  await page.locator("#state-links").getByRole("link", { name: "G7" }).click();
  await shows("#state-name", "G7");
  await press("Fold");
  await lit("G7");
  await press("Close");
  await press("Unfold all");
  await lit("S7x3");
  assert.equal(await page.locator(".state").count(), 201);
  await isReadable("S7x3");

  const before = await title("S7x3").boundingBox();
  await page.mouse.move(before.x, before.y);
  await page.mouse.wheel(0, -400);
  await page.waitForFunction((width) => document.querySelector(".header.leaf.active text").getBoundingClientRect().width > 2 * width, before.width);
  const zoomed = await title("S7x3").boundingBox();
  await page.mouse.down();
  await page.mouse.move(before.x + 40, before.y + 90, { steps: 3 });
  await page.mouse.up();
  assert.equal(Math.round((await title("S7x3").boundingBox()).y - zoomed.y), 90);
});

test("it follows dark mode, and fits a narrow window", async (t) => {
  const { page, press, lit, title, shoot } = await view(t, "looks", read("examples/player.rs"));
  await press("on Power");
  const brightness = (selector, property) => page.locator(selector).first().evaluate((own, name) => Number(getComputedStyle(own)[name].match(/\d+/)[0]), property);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const grounds = [await brightness("aside", "backgroundColor"), await brightness(".state.leaf:not(.active) rect", "fill"), await brightness(".label rect", "fill")];
    const inks = [await brightness("#prompt", "color"), await brightness(".header text", "fill"), await brightness(".arrow", "stroke")];
    const [dark, bright] = colorScheme === "dark" ? [grounds, inks] : [inks, grounds];
    assert(Math.max(...dark) < 60 && Math.min(...bright) > 200, `${colorScheme}: ${grounds} and ${inks}`);
    await shoot(`-${colorScheme}`);
  }
  await page.setViewportSize({ width: 360, height: 740 });
  await page.reload();
  await press("on Power");
  await lit("Stopped", "Loud");
  await title("Stopped").click();
  await page.locator("#details").waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await shoot("-narrow");
});

test("users' text stays text", async (t) => {
  const text = "<img src=x onerror=alert(1)></svg>&amp;";
  const chart = `state_machine! { machine M { events: &'static str; never B; initial A;
    state A { on "${text}" if is("${text}") => B; } final state B; } }`;
  const { page, press, button, title, says } = await view(t, "markup", chart);
  await press(`on "${text}"`);
  await button(`is("${text}") is true`).waitFor();
  await title("A").click();
  await page.getByLabel("Search").fill("img");
  for (const part of ["#problems", "#state-code", "#state-links", "#found"]) await says(part, text);
  assert((await page.locator("#picture").textContent()).replace(/\s/g, "").includes(text.replace(/\s/g, "")));
  assert.equal(await page.locator("img").count(), 0);
});

// No chart is known to make the layout library panic, so the server's answer to that is made up here.
test("a picture that fails is an error on the page, and the rest goes on", async (t) => {
  const { page, press, lit, says } = await view(t, "panic", read("examples/door.rs"), { expected: ["400"] });
  await lit("Closed");
  const body = "error: can't draw `Door`: the layout library panicked";
  await page.route("**/ask", (route) => (route.request().postDataJSON().brief ? route.fulfill({ status: 400, body }) : route.continue()));
  await page.getByLabel("Brief").check();
  await says("#problems", body);
  await press("on Lock");
  await says("#prompt", "In Locked");
  await page.getByLabel("Brief").uncheck();
  await lit("Locked");
  assert(await page.locator("#problems").isHidden());
});

test("only this machine's names are served, and six connections that open together all get answers", async (t) => {
  const { url } = await view(t, "served", read("examples/door.rs"));
  assert.match(url, /^http:..127.0.0.1:/);
  const [response] = await once(get(url, { headers: { host: "example.com" } }), "response");
  assert.equal(response.resume().statusCode, 403);

  const sockets = Array.from({ length: 6 }, () => connect(Number(new URL(url).port), "127.0.0.1"));
  t.after(() => sockets.forEach((socket) => socket.destroy()));
  await Promise.all(sockets.map((socket) => once(socket, "connect")));
  for (const socket of sockets) socket.write("GET /style.css HTTP/1.1\r\nHost: localhost\r\n\r\n");
  const answers = await Promise.all(sockets.map((socket) => once(socket, "data", { signal: AbortSignal.timeout(20_000) })));
  for (const [answer] of answers) assert.match(String(answer), /^HTTP\/1.1 200/);
});
