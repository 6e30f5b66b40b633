// Makes the package's folder: the sources as they are, the module, and what follows from the module.
// Usage: node assemble.js perfconv.wasm FOLDER

import fs from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {Library} from './src/library.js';

const [wasm, folder] = process.argv.slice(2);
const here = (/** @type {string} */ name) => fileURLToPath(new URL(name, import.meta.url));

/** The type of an option's value, by what the help calls it. @param {string} name @param {string | null} value */
function typeOf(name, value) {
  if (value === null) return 'boolean';
  if (value.includes('|'))
    return value
      .split('|')
      .map((choice) => `'${choice}'`)
      .join(' | ');
  if (/^(FILE|DIR|PATH)\b/.test(value) && !name.startsWith('dso')) return 'Place';
  if (value === 'REGEX') return 'string | RegExp';
  if (value === 'START,END') return 'string | readonly [start: string | number | null, end: string | number | null]';
  if (value.includes('=')) return 'string | Readonly<Record<string, string | number>>';
  return /^(N|COLUMNS|PERCENT|SIZE|IDS)$/.test(value) ? 'number | string' : 'string';
}

/** @param {Record<string, any>} option A pc_option_info. */
function fieldsOf({names, value, help, isList}) {
  return String(names)
    .split(' ')
    .filter((name) => name.startsWith('--'))
    .flatMap((dashed) => {
      const name = dashed.slice(2),
        type = typeOf(name, value);
      const spellings = new Set([
        name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()),
        name.replaceAll('-', '_'),
      ]);
      return [...spellings].map(
        (spelling) => `  /** ${dashed}: ${help} */\n  ${spelling}?: ${isList ? `OneOrMore<${type}>` : type};\n`,
      );
    });
}

// Looking at the library's tables needs no caller and no system.
const nothing = /** @type {any} */ ({});
const library = new Library({
  module: new WebAssembly.Module(fs.readFileSync(wasm)),
  caller: nothing,
  givenPrefix: '',
  systemWith: () => nothing,
});

fs.rmSync(folder, {recursive: true, force: true});
for (const name of ['bin', 'src', 'README.md', '../../LICENSE', '../../docs/javascript.md']) {
  fs.cpSync(here(name), path.join(folder, path.basename(name)), {recursive: true});
}
fs.writeFileSync(path.join(folder, 'perfconv.wasm'), fs.readFileSync(wasm));

const manifest = JSON.parse(fs.readFileSync(here('package.json'), 'utf8'));
const version = library.instance.string(library.c.pc_version());
fs.writeFileSync(
  path.join(folder, 'package.json'),
  `${JSON.stringify({name: manifest.name, version, ...manifest}, null, 2)}\n`,
);

fs.writeFileSync(
  path.join(folder, 'src/options.d.ts'),
  `// Made from the library's table of options.

import type {Place} from './index.js';

type OneOrMore<T> = T | readonly T[];

export interface LibraryOptions {
${library.structs('option', library.c.pc_option_at).flatMap(fieldsOf).join('')}}
`,
);
