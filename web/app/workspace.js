// What the user has given: the profiles, a base to compare them with, and symbols. It never changes.

import {perfconv} from './library.js';
/** @import {Options} from '../js/src/index.d.ts' */
/** @import {Item, Purpose} from './dropping.js' */
/** @import {Symbols} from './sorting.js' */

/** Of the module's 4 GiB. At this limit the library stops with a message of its own. */
const MAX_MEMORY = '3G';

/** @param {Item[]} items */
const titleOf = (items) => (items.length === 1 ? items[0].name : `${items.length} profiles`);

export class Workspace {
  /** @param {Item[]} base Empty unless it is a comparison. @param {Item[]} profiles @param {Symbols[]} symbols */
  constructor(base = [], profiles = [], symbols = []) {
    // A base that is left alone becomes the profile.
    this.base = profiles.length ? base : [];
    this.profiles = profiles.length ? profiles : base;
    this.symbols = symbols;
  }

  get isEmpty() {
    return !this.profiles.length;
  }

  get isComparison() {
    return this.base.length > 0;
  }

  get title() {
    return (this.isComparison ? `${titleOf(this.base)} and ` : '') + titleOf(this.profiles);
  }

  /** @param {Workspace} other */
  hasProfilesOf(other) {
    return this.base === other.base && this.profiles === other.profiles;
  }

  /** @param {{profiles: Item[], symbols: Symbols[]}} given @param {Purpose} purpose */
  with({profiles, symbols: added}, purpose) {
    // A mapping, or a binary where no build id was recorded, would put wrong names on another app or build.
    const replacesProfiles = profiles.length > 0 && purpose === 'open' && !this.isEmpty;
    const all = replacesProfiles ? added : [...this.symbols, ...added];
    const kernel = all.findLast(({option}) => option === 'kallsyms');
    const symbols = all.filter((one) => one.option !== 'kallsyms' || one === kernel);
    if (!profiles.length) return new Workspace(this.base, this.profiles, symbols);
    if (purpose === 'add') return new Workspace(this.base, [...this.profiles, ...profiles], symbols);
    if (purpose === 'compare') return new Workspace(this.isComparison ? this.base : this.profiles, profiles, symbols);
    return new Workspace([], profiles, symbols);
  }

  /** @param {Item | Symbols} gone */
  without(gone) {
    const keep = (/** @type {Item[]} */ items) =>
      items.some((item) => item === gone) ? items.filter((item) => item !== gone) : items;
    return new Workspace(
      keep(this.base),
      keep(this.profiles),
      this.symbols.filter((one) => one !== gone),
    );
  }

  /** Compares the first of two profiles with the second, or swaps the sides of a comparison. */
  turned() {
    return this.isComparison
      ? new Workspace(this.profiles, this.base, this.symbols)
      : new Workspace(this.profiles.slice(0, 1), this.profiles.slice(1), this.symbols);
  }

  /** Converts, merges or compares. The output is a Blob, which the browser may keep on disk. @param {Options} ownOptions */
  async write(ownOptions) {
    /** @type {Record<string, Item[]>} */
    const symbols = {};
    const files = new Map();
    for (const {option, item, path} of this.symbols) {
      if (path) files.set(path, item);
      else (symbols[option] ??= []).push(item);
    }
    const symfs = files.size ? {name: 'chosen', files} : undefined;
    const options = {...symbols, symfs, maxMemory: MAX_MEMORY, ...ownOptions},
      parts = /** @type {Blob[]} */ ([]);
    // A stream would get perf's pipe mode, which fewer tools read.
    const sink =
      ownOptions.to === 'perf' ? null : new WritableStream({write: (chunk) => void parts.push(new Blob([chunk]))});
    const isMerge = this.profiles.length > 1 || !(this.profiles[0] instanceof File);
    const result = await (this.isComparison
      ? perfconv.writeDiff(this.base, this.profiles, sink, options)
      : perfconv.convert(this.profiles, sink, {...options, keepGoing: isMerge}));
    return {...result, output: new Blob([...parts, result.data])};
  }
}
