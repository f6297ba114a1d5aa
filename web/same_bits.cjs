// @ts-check
// node same_bits.cjs MODULE NATIVE_FOLDER SCENARIO...
const { execFileSync } = require("node:child_process");
const { readFileSync } = require("node:fs");

const [modulePath, folder, ...files] = process.argv.slice(2);
/** @type {{scenario(file: Uint8Array): string, long_game(): string}} */
const wasm = require(modulePath);

/** @type {(program: string, words: string[]) => string} */
const native = (program, words) =>
  execFileSync(`${folder}/${program}`, words, { encoding: "utf8", maxBuffer: Infinity }).trimEnd();

// A float is printed as the shortest text that gives it back, so equal text is equal bits.
const different = files.filter((file) => native("carom_lab", [file]) !== wasm.scenario(readFileSync(file)));
const hashes = [native("same_bits", ["2", "60", "0"]), wasm.long_game()];
different.forEach((file) => console.error(`FAILED: ${file} differs`));
console.log(`${files.length - different.length} of ${files.length} scenarios agree`);
console.log(`the busy game, native: ${hashes[0]}\nthe busy game, wasm:   ${hashes[1]}`);
process.exit(files.length > 0 && different.length === 0 && hashes[0] === hashes[1] ? 0 : 1);
