// What the chosen samples weigh at each node of the call tree. Every figure in the viewer comes from here.
//
// Choosing another event, thread or time range is one pass over the samples and one over the nodes. Tables and
// searches are then one more pass over the nodes, whatever the depth of the stacks.

/** @import {Measure, Profile} from './profile.js' */

/**
 * @typedef {object} Filter
 * @property {Measure} measure
 * @property {Set<number>} [threads] Rows of the profile's threads.
 * @property {boolean} [waits] Only the waits, or only the others.
 * @property {TickRange} [range]
 */
/** @typedef {{start: number, end: number}} TickRange From `start` up to, but without, `end`. */

/** The weight of some samples. Without a comparison, all is on the side `now`. */
export class Sum {
  now = 0;
  base = 0;
  count = 0;
  /** The part of `now` and `base` that is time off the CPU. */
  waiting = 0;
  nowVariance = 0;
  baseVariance = 0;
  /** The function that it is a cost of, if any, and which cost. */
  func = -1;
  isSelf = false;

  /** @param {Sums} sums @param {number} row */
  add({values, stride}, row) {
    const at = row * stride;
    this.now += values[at];
    this.count += values[at + 1];
    this.waiting += values[at + 2];
    if (stride > 3) {
      this.base += values[at + 3];
      this.nowVariance += values[at + 4];
      this.baseVariance += values[at + 5];
    }
    return this;
  }
}

/** A Sum for each of many rows, in one array. */
export class Sums {
  /** @param {number} rows @param {boolean} compared */
  constructor(rows, compared) {
    this.stride = compared ? 6 : 3;
    this.values = new Float64Array(rows * this.stride);
    /** @type {'self' | 'total' | undefined} Which cost it has, if its rows are functions. */
    this.ofFunctions = undefined;
  }

  /** @param {number} row */
  at(row) {
    const sum = new Sum().add(this, row);
    return this.ofFunctions ? Object.assign(sum, {func: row, isSelf: this.ofFunctions === 'self'}) : sum;
  }

  /** @param {number} row */
  has(row) {
    return this.values[row * this.stride] > 0 || (this.stride > 3 && this.values[row * this.stride + 3] > 0);
  }

  /** @param {number} row @param {Sums} from @param {number} fromRow */
  add(row, from, fromRow) {
    const {values, stride} = this;
    for (let i = 0; i < stride; i++) values[row * stride + i] += from.values[fromRow * stride + i];
  }

  /** @param {number} row @param {Sum} sum */
  addSum(row, sum) {
    const {values, stride} = this;
    const at = row * stride;
    values[at] += sum.now;
    values[at + 1] += sum.count;
    values[at + 2] += sum.waiting;
    if (stride > 3) {
      values[at + 3] += sum.base;
      values[at + 4] += sum.nowVariance;
      values[at + 5] += sum.baseVariance;
    }
  }
}

/**
 * For each series: whether its samples pass the filter, at least at some times.
 * @param {Profile} profile
 * @param {Filter} filter
 */
export function chosenSeries(profile, {measure, threads, waits, range}) {
  return profile.series.map(
    ({event, thread, isBase, isWait, isTimed}) =>
      event === (isBase && !measure.onlyIn ? measure.base : measure.now) &&
      (threads?.has(thread) ?? true) &&
      (waits ?? isWait) === isWait &&
      (isTimed || !range),
  );
}

/**
 * Sums the samples that pass the filter, each group of them into the row that `rowOf` gives.
 * @param {Profile} profile
 * @param {Filter} filter
 * @param {number} rows
 * @param {(group: number) => number} rowOf
 */
export function sumSamples(profile, filter, rows, rowOf) {
  const {measure, range: {start, end} = {start: 0, end: Infinity}} = filter;
  const {comparison} = measure;
  const {groups} = profile;
  const {tick, value, count} = profile.samples;
  const chosen = chosenSeries(profile, filter);
  const sums = new Sums(rows, measure.base >= 0);
  const sum = new Sum();
  for (let group = 0; group < groups.node.length; group++) {
    if (!chosen[groups.series[group]]) continue;
    const series = profile.series[groups.series[group]];
    const isBase = series.isBase && !measure.onlyIn;
    const event = profile.events[series.event];
    const usualPeriod = (isBase ? comparison?.basePeriod : comparison?.nowPeriod) ?? 0;
    let weight = 0;
    let samples = 0;
    let variance = 0;
    for (let i = groups.first[group]; i < groups.first[group + 1]; i++) {
      if (tick[i] < start || tick[i] >= end) continue;
      weight += value[i];
      samples += count[i];
      variance += value[i] * (event.counted && count[i] ? value[i] / count[i] : usualPeriod);
    }
    const runs = series.isBase ? event.baseRuns : event.nowRuns;
    weight /= runs;
    variance /= runs * runs;
    sum.now = isBase ? 0 : weight;
    sum.base = isBase ? weight : 0;
    sum.count = samples / runs;
    sum.waiting = series.isWait ? weight : 0;
    sum.nowVariance = isBase ? 0 : variance;
    sum.baseVariance = isBase ? variance : 0;
    sums.addSum(rowOf(group), sum);
  }
  return sums;
}

/** @typedef {{self: Sums, total: Sums}} Costs */

export class Weights {
  /** @type {Costs | undefined} */
  #byFunction;

  /** @param {Profile} profile @param {Sums} self By node. */
  constructor(profile, self) {
    const {count, parent} = profile.tree;
    this.profile = profile;
    this.compared = self.stride > 3;
    this.self = self;
    this.total = new Sums(count, this.compared);
    this.total.values.set(self.values);
    for (let node = count - 1; node > 0; node--) this.total.add(parent[node], this.total, node);
    this.whole = Object.assign(this.total.at(0), {func: 0});
  }

  /** @param {Profile} profile @param {Filter} filter */
  static of(profile, filter) {
    const {node} = profile.groups;
    return new Weights(
      profile,
      sumSamples(profile, filter, profile.tree.count, (group) => node[group]),
    );
  }

  /**
   * Only the samples whose stacks end at these nodes.
   * @param {Iterable<number>} nodes
   */
  only(nodes) {
    const self = new Sums(this.profile.tree.count, this.compared);
    for (const node of nodes) self.add(node, this.self, node);
    return new Weights(this.profile, self);
  }

  /**
   * Self and total for each key. A stack that has a key several times, as in recursion, counts once in its total.
   * @param {number} keyCount
   * @param {(node: number) => number} keyOf
   * @returns {Costs}
   */
  by(keyCount, keyOf) {
    const {count, end} = this.profile.tree;
    const countedUpTo = new Uint32Array(keyCount);
    const self = new Sums(keyCount, this.compared);
    const total = new Sums(keyCount, this.compared);
    for (let node = 1; node < count; node = this.total.has(node) ? node + 1 : end[node]) {
      const key = keyOf(node);
      self.add(key, this.self, node);
      if (node < countedUpTo[key]) continue;
      total.add(key, this.total, node);
      countedUpTo[key] = end[node];
    }
    return {self, total};
  }

  byFunction() {
    const {functions} = this.profile;
    const {func} = this.profile.tree;
    if (!this.#byFunction) {
      this.#byFunction = this.by(functions.count, (node) => func[node]);
      this.#byFunction.self.ofFunctions = 'self';
      this.#byFunction.total.ofFunctions = 'total';
    }
    return this.#byFunction;
  }

  /**
   * The nodes of a function that are not below another of its own. Between them they have its total.
   * @param {number} id
   */
  outermost(id) {
    const {count, end, func} = this.profile.tree;
    const nodes = [];
    for (let node = 1; node < count; node = func[node] === id ? end[node] : node + 1) {
      if (func[node] === id && this.total.has(node)) nodes.push(node);
    }
    return nodes;
  }
}
