// Tells profiles from files of symbols, by their content, so that the user can drop them all in one place.

import {perfconv} from './library.js';
/** @import {Folder, Item} from './dropping.js' */

/**
 * @typedef {'symdir' | 'proguardMappingFile' | 'kallsyms' | 'nameCache' | 'sourceMap'} SymbolOption
 * @typedef {{option: SymbolOption, item: Item, path?: string}} Symbols With a `path`, the user has said that it is the
 *   module that was recorded there.
 */

const HEAD_BYTES = 64 << 10;

/** By how a file begins. @type {[RegExp, SymbolOption][]} */
const SIGNS = [
  [/^\x7fELF|^MODULE \S+ \S+ [0-9A-F]{32}/, 'symdir'],
  [/^([ \t]*(#.*)?\r?\n)*\S+ -> \S+:[ \t]*(\r?\n|$)/, 'proguardMappingFile'],
  [/^[0-9a-f]{8,16} [A-Za-z] \S/, 'kallsyms'],
  [/^\s*\{[^]*"(IdentifierCache|MemberMethodCache)"\s*:/, 'nameCache'],
  [/^\s*\{\s*"[^"]*"\s*:\s*\{[^]*"mappings"\s*:/, 'sourceMap'],
];

/** The beginning of a file as text, out of gzip or UTF-16 if need be. @param {File} file */
async function headOf(file) {
  let bytes = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) {
    const reader = file.stream().pipeThrough(new DecompressionStream('gzip')).getReader();
    bytes = (await reader.read().catch(() => null))?.value?.subarray(0, HEAD_BYTES) ?? bytes; // Damage is for the library to judge.
    reader.cancel().catch(() => {});
  }
  const encoding =
    bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8';
  return new TextDecoder(encoding).decode(bytes);
}

/** @param {string} name @param {string} head */
const isArchive = (name, head) =>
  head.startsWith('PK') || head.slice(100, 300).includes('ustar') || /\.tar\.\w+$/.test(name);

/** @param {Item} item @param {{signal: AbortSignal}} options */
async function holdsProfile(item, options) {
  try {
    await perfconv.convert(item, null, {...options, to: 'top', noUnwind: true, noInline: true, keepGoing: true});
    return true;
  } catch (error) {
    if (error instanceof perfconv.PerfconvError) return error.code !== 'format';
    throw error;
  }
}

/** @param {string} head */
const optionFor = (head) => SIGNS.find(([sign]) => sign.test(head))?.[1];

/**
 * The library looks in a folder only for binaries. Of several mappings there, none is taken, as any might be wrong.
 * @param {Folder} folder
 */
async function listsIn({files}) {
  const symbols = /** @type {Symbols[]} */ ([]);
  for (const name of ['mapping.txt', 'kallsyms']) {
    const found = files.map(([, file]) => file).filter((file) => file.name === name);
    const option = found.length === 1 ? optionFor(await headOf(found[0])) : undefined;
    if (option) symbols.push({option, item: found[0]});
  }
  return symbols;
}

/**
 * A folder or an archive may hold both. A file of no known kind counts as a profile, so that the library says what it is.
 * @param {Item[]} items
 * @param {boolean} onlySymbols
 * @param {{signal: AbortSignal}} options
 */
export async function sortFiles(items, onlySymbols, options) {
  const profiles = /** @type {Item[]} */ ([]),
    symbols = /** @type {Symbols[]} */ ([]);
  for (const item of items) {
    const isFolder = 'files' in item,
      head = isFolder ? '' : await headOf(item),
      option = optionFor(head);
    const isContainer = isFolder || isArchive(item.name, head);
    if (option || isContainer || onlySymbols) symbols.push({option: option ?? 'symdir', item});
    if (isFolder) symbols.push(...(await listsIn(item)));
    if (!option && !onlySymbols && (!isContainer || (await holdsProfile(item, options)))) profiles.push(item);
  }
  return {profiles, symbols};
}
