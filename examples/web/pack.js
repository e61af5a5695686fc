// Copies the packaged models and their credits here for `npm pack`. With --clean, it removes what packing has made.

import { cp, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { ENGLISH, PII } from "./site.js";

const HERE = import.meta.dirname;

for (const folder of ["models", "types"]) await rm(join(HERE, folder), { recursive: true, force: true });
if (!process.argv.includes("--clean")) {
  for (const file of [ENGLISH, PII, join(HERE, "../../NOTICE")]) {
    await cp(file, join(HERE, "models", basename(file)));
  }
}
