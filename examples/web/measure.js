// Measures the page's download size, its time to the first result, and its time and pauses on a megabyte of text.
// `node measure.js PICTURE.png` also saves a screenshot of the page.

import { gzipSync } from "node:zlib";
import { contents } from "./site.js";
import { settled, start } from "./test/browser.js";

const { browser, address, folder, close } = await start();
const megabytes = (/** @type {Buffer[]} */ files) => (Buffer.concat(files).length / 1e6).toFixed(1);
try {
  const files = [...(await contents(folder))].filter(([path]) => path !== "/pii.onnx"); // It loads later.
  for (const ending of [".wasm", ".onnx", ""]) {
    const chosen = files.filter(([path]) => path.endsWith(ending)).map(([, content]) => content);
    const packed = chosen.map((content) => gzipSync(content));
    console.log(`${ending || "all"}: ${megabytes(chosen)} MB, ${megabytes(packed)} MB with gzip`);
  }

  const visit = async () => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    await page.goto(address);
    await page.waitForFunction(() => document.querySelector("mark"));
    console.log(
      `first result, nothing cached: ${((await page.evaluate(() => performance.now())) / 1000).toFixed(1)} s`,
    );
    return page;
  };
  for (let round = 0; round < 2; round++) await (await visit()).close();
  const page = await visit();
  await settled(page);
  if (process.argv[2]) await page.screenshot({ path: process.argv[2] });

  const sample = `${await page.inputValue("#text")}\n\n`;
  const pauses = await page.evaluateHandle(() => {
    /** @type {number[]} */
    const durations = [];
    const observer = new PerformanceObserver((list) =>
      durations.push(...list.getEntries().map((e) => e.duration)),
    );
    observer.observe({ type: "longtask" });
    return durations;
  });
  const started = performance.now();
  await page.locator("body").evaluate((body, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text.repeat(1e6 / text.length)], "long.txt"));
    body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, sample);
  await page.locator("#part-pager").waitFor({ timeout: 300_000 });
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`a megabyte: ${seconds} s; pauses over 50 ms: [${await pauses.jsonValue()}]`);
} finally {
  await close();
}
