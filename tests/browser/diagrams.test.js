// What `tests/diagrams` has written must show every text, arrow and nesting of its chart.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { launch, target } from "./chromium.js";

const folder = `${target}/tmp/diagrams`;
const names = readdirSync(folder).filter((file) => file.endsWith(".json")).map((file) => file.slice(0, -5));
assert(names.length > 0);
const read = (name, extension) => readFileSync(`${folder}/${name}.${extension}`, "utf8");
const browser = await launch();
after(() => browser.close());

// Mermaid wraps long lines.
function assertShows(name, shown) {
  const squeezed = (text) => text.replace(/\s/g, "").replaceAll("ˋ", "`");
  for (const text of JSON.parse(read(name, "json")).texts) {
    assert(squeezed(shown).includes(squeezed(text)), `${name} lacks: ${text}\n${shown}`);
  }
}

function drawWithDot(name, input) {
  const { status, stdout, stderr } = spawnSync("dot", ["-Tsvg"], { input, encoding: "utf8" });
  const drawn = stdout.split('class="edge"').length - 1;
  assert.equal(drawn, input.match(/^ *\w+ -> /gm).length, `${name} lacks an arrow`);
  assert.deepEqual([status, stderr], [0, ""], name);
  return stdout;
}

// Each state has up to `width` children, and arrows to two states far away in the tree.
function largeChart(count, width) {
  const inside = (parent) => {
    const children = Array.from({ length: width }, (_, place) => parent * width + place + 1).filter((own) => own <= count);
    return children.length === 0 ? "" : `initial S${children[0]}; ${children.map(state).join(" ")}`;
  };
  const state = (own) =>
    `state S${own} { on ${own} => S${((own * 7) % count) + 1}; on -${own} => S${((own * 11) % count) + 1}; ${inside(own)} }`;
  return `fsm_core::state_machine! { #[fsm(allow(unreachable))] machine Large { events: i32; ${inside(0)} } }`;
}

test("Graphviz, on large nested charts", () => {
  const file = `${folder}/large.rs`;
  for (const [count, width] of [[50, 3], [60, 5], [80, 4]]) {
    writeFileSync(file, largeChart(count, width));
    const source = execFileSync(`${target}/debug/cargo-fsm`, ["fsm", "draw", file, "--format=dot", "--out=-"], { encoding: "utf8" });
    drawWithDot(`the chart with ${count} states`, source);
  }
});

test("Graphviz", async () => {
  const page = await browser.newPage();
  for (const name of names) {
    await page.setContent(drawWithDot(name, read(name, "dot")));
    assertShows(name, (await page.locator("text").allTextContents()).join(""));
  }
});

async function render(source) {
  document.body.innerHTML = (await mermaid.render("diagram", source)).svg;
  const box = (element) => element?.getBoundingClientRect().toJSON();
  const states = {};
  for (const own of document.querySelectorAll(".node, .statediagram-cluster")) {
    const id = (own.dataset.id ?? own.id).match(/(?:^|-)((?:s|in)\d+)(?:-\d+)?$/)?.[1];
    if (id) states[id] = { ...box(own), title: box(own.querySelector(":scope > .cluster-label")) };
  }
  const arrows = [...document.querySelectorAll(".transition")].filter((own) => (own.querySelector("path") ?? own).getTotalLength() > 8);
  // A loop is drawn in three parts.
  const count = arrows.filter((path) => !/special-(1|mid)/.test(path.id)).length;
  return { text: document.querySelector("svg").textContent, states, count };
}

for (const version of ["11-early", "11", "13"]) {
  test(`Mermaid ${version}`, async () => {
    const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
    await page.addScriptTag({ path: `${import.meta.dirname}/node_modules/mermaid-${version}/dist/mermaid.min.js` });
    for (const name of names) {
      const source = read(name, "mmd");
      const { text, states, count } = await page.evaluate(render, source);
      await page.screenshot({ path: `${folder}/${name}-${version}.png`, fullPage: true });
      assertShows(name, text);
      assert.equal(count, source.match(/^ *\S+ --> /gm).length, `${name} lacks an arrow`);
      for (const [inner, outer] of JSON.parse(read(name, "json")).nesting) {
        const [own, around] = [states[`s${inner}`], states[`s${outer}`]];
        const isInside = own.left > around.left && own.right < around.right && own.bottom < around.bottom;
        assert(isInside && own.top > around.title.bottom - 1, `in ${name}, s${inner} isn't below the title of s${outer}`);
      }
    }
  });
}
