// Packs several files into one zip archive, without compression, because a page can save only one file at a time.

import { crc32 } from "../tagger/model-file.js";
import { utf8 } from "../tagger/pieces.js";

const [LOCAL_HEADER, DIRECTORY_ENTRY, DIRECTORY_END] = [0x04034b50, 0x02014b50, 0x06054b50];
const [VERSION, NAMES_IN_UTF8, STORED, MIDNIGHT, FIRST_OF_1980] = [20, 0x800, 0, 0, 0x21];

/** Encode numbers as little-endian integers of two bytes each. */
const shorts = (/** @type {number[]} */ ...numbers) => numbers.flatMap((n) => [n & 255, (n >>> 8) & 255]);
/** Encode numbers as little-endian integers of four bytes each. */
const longs = (/** @type {number[]} */ ...numbers) => numbers.flatMap((n) => shorts(n, n >>> 16));

/**
 * @param {import("./reading.js").Source[]} files Each file's path and text, which is written in UTF-8.
 * @returns {Blob} The archive.
 */
export function zip(files) {
  const [contents, directory] = [[], []].map(() => /** @type {Uint8Array<ArrayBuffer>[]} */ ([]));
  let offset = 0;
  for (const file of files) {
    const [name, data] = [utf8(file.name), utf8(file.text)];
    const description = [
      ...shorts(VERSION, NAMES_IN_UTF8, STORED, MIDNIGHT, FIRST_OF_1980),
      ...longs(Number.parseInt(crc32(data), 16), data.length, data.length),
      ...shorts(name.length, 0),
    ];
    const header = Uint8Array.of(...longs(LOCAL_HEADER), ...description, ...name);
    const place = [...shorts(0, 0, 0), ...longs(0, offset)]; // No comment, first disk, no attributes.
    directory.push(
      Uint8Array.of(...longs(DIRECTORY_ENTRY), ...shorts(VERSION), ...description, ...place, ...name),
    );
    contents.push(header, data);
    offset += header.length + data.length;
  }
  const size = directory.reduce((sum, entry) => sum + entry.length, 0);
  const end = [
    ...longs(DIRECTORY_END),
    ...shorts(0, 0, files.length, files.length),
    ...longs(size, offset),
    0,
    0,
  ];
  return new Blob([...contents, ...directory, Uint8Array.from(end)], { type: "application/zip" });
}
