// The Node half of node.py, which describes the job that this reads and the measurements that it prints.

import { json } from "node:stream/consumers";

const cpuSeconds = () => {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
};
const job = await json(process.stdin);
const { load } = await import(`../../examples/web/tagger/${job.runtime === "native" ? "node" : "index"}.js`);
const tagger = await load(job.model);
if (tagger.runtime !== job.runtime) throw new Error("onnxruntime-node is not installed in examples/web");
await tagger.tag("Ada flew to New York.");
const result = { load: cpuSeconds(), memory: process.resourceUsage().maxRSS * 1024 };

for (const [name, texts] of Object.entries(job.tasks)) {
  result[name] = [];
  for (let pass = 0; pass < job.passes; pass++) {
    const started = cpuSeconds();
    if (name === "one by one") for (const text of texts) await tagger.tag(text);
    else for await (const _ of tagger.tagMany(texts));
    result[name].push(cpuSeconds() - started);
  }
}
console.log(JSON.stringify(result));
