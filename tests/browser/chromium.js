import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export const target = process.env.CARGO_TARGET_DIR ?? `${import.meta.dirname}/../../target`;

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath });
}
