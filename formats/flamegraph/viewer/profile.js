// The profile, decoded from the library's data. Nothing in it depends on what the user chooses.
//
// A profile may have millions of nodes and samples, so both are columns of typed arrays. The nodes of the call tree
// are numbered in preorder: a node's descendants are those after it and before its `end`. A node is a line of a
// function, so that hot lines can be told; graphs join the nodes of one function as they draw them.

import {unpackColumn} from './column.js';
import {threadChoices} from './threads.js';
/** @import {Comparison, Data, EventType} from './types.d.ts' */

/**
 * @typedef {object} Measure An entry of the menu of events.
 * @property {string} key Its name in the address.
 * @property {EventType} event
 * @property {number} now The event of the samples that are shown; in a comparison, of the new side's.
 * @property {number} base The event of the base's samples, or -1 if nothing is compared.
 * @property {Comparison} [comparison] Missing for a difference in pprof form, whose noise cannot be told.
 * @property {Uint32Array} [verdicts] The comparison's.
 * @property {'base' | 'new'} [onlyIn] The other side of a difference lacks the event.
 */

/** @param {Data['tree']} columns @param {Uint32Array} functionOfSite */
function decodeTree(columns, functionOfSite) {
  const [up, callee, newCallee] = [columns.up, columns.callee, columns.newCallee].map((column) =>
    unpackColumn(column, Uint32Array),
  );
  const count = columns.nodeCount;
  const [parent, end, site, func] = Array.from({length: 4}, () => new Uint32Array(count));
  /** @type {number[][]} By site: those that have been seen below it. */
  const callees = Array.from(functionOfSite, () => []);
  end.fill(count);
  for (let node = 1, news = 0; node < count; node++) {
    let above = node - 1;
    for (let steps = up[node - 1]; steps > 0; steps--, above = parent[above]) end[above] = node;
    const known = callees[site[above]];
    const code = callee[node - 1];
    if (!code) known.push(newCallee[news++]);
    parent[node] = above;
    site[node] = known[(code || known.length) - 1];
    func[node] = functionOfSite[site[node]];
  }
  return {count, parent, end, site, func};
}

/**
 * A group is the samples of one node and series, from `first[group]` up to the next group's first.
 * @param {Data} data
 */
function decodeSamples(data) {
  const [node, series, size] = [data.groups.nodeStep, data.groups.series, data.groups.size].map((column) =>
    unpackColumn(column, Uint32Array),
  );
  const [firstTick, tickStep, value, count] = [
    data.groups.firstTick,
    data.samples.tickStep,
    data.samples.value,
    data.samples.count,
  ].map((column) => unpackColumn(column, Float64Array));
  const first = new Uint32Array(node.length + 1);
  const tick = new Float64Array(value.length);
  const lastValue = new Float64Array(data.events.length);
  const lastCount = new Float64Array(data.events.length);
  let start = Infinity;
  let end = -Infinity;
  for (let group = 0, firsts = 0, steps = 0; group < node.length; group++) {
    const {event, isTimed} = data.series[series[group]];
    const from = first[group];
    const to = from + size[group] + 1;
    node[group] += group && node[group - 1];
    first[group + 1] = to;
    for (let i = from; i < to; i++) {
      value[i] = lastValue[event] = value[i] ? value[i] - 1 : lastValue[event];
      count[i] = lastCount[event] = count[i] ? count[i] - 1 : lastCount[event];
      if (isTimed) tick[i] = i === from ? firstTick[firsts++] : tick[i - 1] + tickStep[steps++];
    }
    if (isTimed) [start, end] = [Math.min(start, tick[from]), Math.max(end, tick[to - 1] + 1)];
  }
  return {groups: {node, series, first}, samples: {tick, value, count}, ticks: start < end ? {start, end} : null};
}

/** @param {Data} data @returns {Measure[]} The one to open on comes first. */
function listMeasures({events, series, comparisons, difference}) {
  const ofBase = new Set(series.filter(({isBase}) => isBase).map(({event}) => event));
  /** @type {Omit<Measure, 'key'>[]} */
  const measures = comparisons.map((comparison) => ({
    event: events[comparison.now],
    now: comparison.now,
    base: comparison.base,
    comparison,
    verdicts: unpackColumn(comparison.verdicts, Uint32Array),
  }));
  const compared = new Set(comparisons.flatMap(({base, now}) => [base, now]));
  for (const [id, event] of events.entries()) {
    if (compared.has(id)) continue;
    const onlyIn = !difference ? undefined : ofBase.has(id) ? 'base' : 'new';
    const measure = /** @type {const} */ ({event, now: id, base: !difference && ofBase.has(id) ? id : -1, onlyIn});
    if (event.main && !difference) measures.unshift(measure);
    else measures.push(measure);
  }
  const nothing = {name: 'samples', unit: 'count', scale: 1, counted: false, main: true, baseRuns: 1, nowRuns: 1};
  if (!measures.length) measures.push({event: nothing, now: -1, base: -1});
  const keys = new Set();
  return measures.map((measure, i) => {
    const key = keys.has(measure.event.name) ? `${measure.event.name} ${i}` : measure.event.name;
    keys.add(key);
    return {...measure, key};
  });
}

/** @param {string} text */
export function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

/** Functions go by their number. 0 is the root of the tree. */
export class Functions {
  /** @type {{keys: string[], ids: Map<string, number>} | undefined} */
  #index;

  /** @param {Data} data */
  constructor({functions, modules, files}) {
    this.count = functions.names.length;
    this.names = functions.names.with(0, 'all');
    this.shortNames = functions.shortNames.map((name, id) => name || this.names[id]);
    this.category = unpackColumn(functions.category, Uint32Array);
    this.module = unpackColumn(functions.module, Uint32Array);
    this.file = unpackColumn(functions.file, Uint32Array);
    this.modules = modules;
    this.files = files;
  }

  /** @param {number} id */
  moduleOf(id) {
    return this.modules[this.module[id]];
  }

  /** @param {number} id */
  fileOf(id) {
    return this.files[this.file[id]];
  }

  /** The address has hashes of names, so it means the same in a page that was made again with other options. */
  #indexed() {
    if (this.#index) return this.#index;
    const ids = new Map();
    const repeats = new Map();
    const keys = this.names.map((name, id) => {
      const hash = hashOf(`${name} ${this.moduleOf(id).name}`).toString(36);
      const earlier = repeats.get(hash) ?? 0;
      const key = earlier ? `${hash}-${earlier}` : hash;
      repeats.set(hash, earlier + 1);
      ids.set(key, id);
      return key;
    });
    return (this.#index = {keys, ids});
  }

  /** @param {number} id */
  keyOf(id) {
    return this.#indexed().keys[id];
  }

  /** 0 if there is none. @param {string} key */
  withKey(key) {
    return (key && this.#indexed().ids.get(key)) || 0;
  }
}

export class Profile {
  /** @param {Data} data */
  constructor(data) {
    const {title, difference, normalize, inputs, findings, unnamedModules, threads, series, tickNs} = data;
    this.about = {title, inputs, findings, unnamedModules};
    this.difference = difference;
    this.normalize = normalize;
    this.events = data.events;
    this.threads = threads;
    this.series = series;
    this.tickNs = tickNs;
    this.functions = new Functions(data);
    this.sites = {func: unpackColumn(data.sites.func, Uint32Array), line: unpackColumn(data.sites.line, Uint32Array)};
    this.tree = decodeTree(data.tree, this.sites.func);
    const {groups, samples, ticks} = decodeSamples(data);
    this.groups = groups;
    this.samples = samples;
    /** The ticks from the first sample up to just past the last, if any have a time. */
    this.ticks = ticks;
    this.measures = listMeasures(data);
    this.processes = threadChoices(data);
  }
}
