// Packs the module, installs it into an empty project, and uses it there as a user would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { build, createServer } from "vite";
import { serve } from "../site.js";
import { CHROMIUM } from "./browser.js";

const MODULE = join(import.meta.dirname, "..");
const EXPECTED = "Maria Okafor|Germany|0|Write to <EMAIL_1>.";
/** A program for Node and the browser alike. It is TypeScript too. */
const PROGRAM = `
import { load, Redactor } from "kerasner";
async function main() {
  const tagger = await load();
  const found = [];
  for await (const entities of tagger.tagMany(["Maria Okafor left.", "She flew to Germany."])) {
    found.push(...entities.map((entity) => entity.text));
  }
  found.push((await tagger.tag("Maria Okafor left.", { recall: -20 })).length);
  found.push((await new Redactor(await load("pii")).redact("Write to mo@example.com.")).text);
  return [tagger.runtime, ...found].join("|");
}
`;

const project = await mkdtemp(join(tmpdir(), "kerasner-package-"));
after(() => rm(project, { recursive: true }));

/** Under `npm test --prefix`, a nested npm would inherit that prefix, and install into the module's folder. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_.*prefix$/.test(name)));

/**
 * Run a command, and give its output.
 * @param {string} cwd
 * @param {string[]} words
 */
function run(cwd, ...words) {
  return execFileSync(words[0], words.slice(1), { cwd, env, encoding: "utf8" }).trim();
}

run(MODULE, "npm", "pack", "--silent", "--ignore-scripts=false", "--pack-destination", project);
const [archive] = await readdir(project);
const files = {
  "package.json": '{"type": "module"}',
  "main.js": `${PROGRAM}console.log(await main());`,
  "app.js": `${PROGRAM}main().catch(String).then((result) => { document.title = result; });`,
  "index.html": '<!doctype html><script type="module" src="/app.js"></script>',
  "typed.ts": `${PROGRAM}
    import type { Entity } from "kerasner";
    export const entities: Entity[] = await (await load()).tag(await main());
    // @ts-expect-error
    await (await load()).tag("Ada", { recall: "high" });`,
};
for (const [name, content] of Object.entries(files)) await writeFile(join(project, name), content);
run(
  project,
  "npm",
  "install",
  "--ignore-scripts",
  "--prefer-offline",
  "--no-audit",
  "--no-fund",
  `./${archive}`,
);

test("it carries the models' credits", async () => {
  assert.match(await readFile(join(project, "node_modules/kerasner/models/NOTICE"), "utf8"), /Wikipedia/);
});

test("it works in Node, and takes onnxruntime-node once that is installed", async () => {
  assert.equal(run(project, process.execPath, "main.js"), `wasm|${EXPECTED}`);
  const native = "node_modules/onnxruntime-node";
  await symlink(join(MODULE, native), join(project, native), "junction");
  assert.equal(run(project, process.execPath, "main.js"), `native|${EXPECTED}`);
});

test("TypeScript finds its declarations, for Node and for a bundler", () => {
  const compiler = [process.execPath, join(MODULE, "node_modules/typescript/bin/tsc")];
  for (const module of ["nodenext", "preserve"]) {
    run(project, ...compiler, "--strict", "--noEmit", "--target", "es2023", "--module", module, "typed.ts");
  }
});

test("it works in a Vite app, built and in development", { skip: !CHROMIUM && "no Chromium" }, async (t) => {
  await build({ root: project, logLevel: "error" });
  const built = await serve(join(project, "dist"), 0);
  t.after(() => built.server.close());
  const development = await createServer({
    root: project,
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => development.close());
  await development.listen();
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu"] });
  try {
    for (const address of [built.address, String(development.resolvedUrls?.local[0])]) {
      const page = await browser.newPage();
      await page.goto(address, { timeout: 300_000 });
      await page.waitForFunction(() => document.title, null, { timeout: 300_000 });
      assert.equal(await page.title(), `wasm|${EXPECTED}`);
      await page.close();
    }
  } finally {
    await browser.close();
  }
});
