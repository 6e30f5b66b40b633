// All that follows from a profile and the user's choices. The parts of the viewer draw it and ask it for changes.
//
// Each thing is worked out when it is first asked for, and kept until a choice that it depends on changes. A choice
// that makes no sense for this profile, as from an old link, counts as not made.

import {Figures} from './figures.js';
import {Graph} from './graph.js';
import {CATEGORIES} from './palette.js';
import {Matches, nameTest} from './search.js';
import {Weights, chosenSeries, sumSamples} from './weights.js';
/** @import {Address, State} from './address.js' */
/** @import {Palette} from './palette.js' */
/** @import {Profile} from './profile.js' */
/** @import {Choice} from './threads.js' */
/** @import {Filter, TickRange} from './weights.js' */

/** Remembers one result for each name. */
export class Memo {
  /** @type {Map<string, {inputs: unknown[], result: unknown}>} */
  #kept = new Map();

  /**
   * Calls `make` unless the inputs are those of the last time.
   * @template Result
   * @param {string} name
   * @param {unknown[]} inputs
   * @param {() => Result} make
   */
  of(name, inputs, make) {
    let kept = this.#kept.get(name);
    if (!kept || inputs.some((input, i) => input !== kept?.inputs[i])) {
      this.#kept.set(name, (kept = {inputs, result: make()}));
    }
    return /** @type {Result} */ (kept.result);
  }
}

export class Scene {
  #memo = new Memo();

  /** @param {Profile} profile @param {Address} address @param {Palette} palette @param {() => void} render */
  constructor(profile, address, palette, render) {
    this.profile = profile;
    this.address = address;
    this.palette = palette;
    this.render = render;
  }

  /** @param {Partial<State>} changes @param {string} [gesture] As for Address. */
  go(changes, gesture) {
    this.address.change(changes, gesture);
    this.render();
  }

  /** @param {number} func */
  openSandwich(func) {
    this.go({view: 'sandwich', function: func ? this.profile.functions.keyOf(func) : ''});
  }

  /** @param {TickRange | undefined} range @param {string} [gesture] */
  selectRange(range, gesture) {
    this.go({time: range ? `${this.seconds(range.start)},${this.seconds(range.end)}` : ''}, gesture);
  }

  /** @param {number} tick */
  seconds(tick) {
    return ((tick * this.profile.tickNs) / 1e9).toFixed(6).replace(/\.?0+$/, '');
  }

  get state() {
    return this.address.state;
  }

  get measure() {
    return this.profile.measures.find(({key}) => key === this.state.event) ?? this.profile.measures[0];
  }

  /** @returns {Choice | undefined} */
  get thread() {
    return this.#memo.of('thread', [this.state.thread], () =>
      this.profile.processes
        .flatMap((process) => [process, ...process.threads])
        .find(({key}) => key === this.state.thread),
    );
  }

  /** What kinds of samples the event has. */
  get kinds() {
    const {profile, measure} = this;
    return this.#memo.of('kinds', [measure], () => {
      const chosen = chosenSeries(profile, {measure});
      const series = profile.series.filter((_, i) => chosen[i]);
      return {
        waiting: series.some(({isWait}) => isWait),
        running: series.some(({isWait}) => !isWait),
        timed: series.some(({isTimed}) => isTimed),
      };
    });
  }

  /** @returns {TickRange | undefined} */
  get range() {
    const {ticks, tickNs} = this.profile;
    const {time} = this.state;
    if (!ticks || !this.kinds.timed || !time.includes(',')) return undefined;
    return this.#memo.of('range', [time], () => {
      const [start, end] = time.split(',').map((text) => Math.round((Number(text) * 1e9) / tickNs));
      const range = {start, end: end || ticks.end};
      return range.start >= 0 && range.start < range.end && range.end < Infinity ? range : undefined;
    });
  }

  /** @returns {Filter} */
  get filter() {
    const {measure, thread, range, kinds} = this;
    const {state} = this.state;
    const waits = kinds.waiting && kinds.running && /^(running|waiting)$/.test(state) ? state === 'waiting' : undefined;
    return this.#memo.of('filter', [measure, thread, range, waits], () => ({
      measure,
      threads: thread && new Set(thread.rows),
      range,
      waits,
    }));
  }

  get weights() {
    return this.#memo.of('weights', [this.filter], () => Weights.of(this.profile, this.filter));
  }

  /** The processes and threads that have the event, the busiest first. No other choice reorders them. */
  get processes() {
    const {profile, measure} = this;
    const {groups, series, threads} = profile;
    return this.#memo.of('processes', [measure], () => {
      const sums = sumSamples(profile, {measure}, threads.length, (group) => series[groups.series[group]].thread);
      /** @template {Choice} Kind @param {Kind[]} choices */
      const weighed = (choices) =>
        choices
          .map((choice) => {
            const parts = choice.rows.map((row) => sums.at(row));
            return {
              ...choice,
              weight: parts.reduce((all, {base, now}) => all + base + now, 0),
              waiting: parts.reduce((all, {waiting}) => all + waiting, 0),
            };
          })
          .filter(({weight}) => weight > 0)
          .sort((a, b) => b.weight - b.waiting - (a.weight - a.waiting) || b.weight - a.weight);
      return weighed(profile.processes).map((process) => ({...process, threads: weighed(process.threads)}));
    });
  }

  get normalized() {
    return this.state.normalize ? this.state.normalize === '1' : this.profile.normalize;
  }

  get figures() {
    const {measure, weights, normalized} = this;
    const {widths} = this.state;
    return this.#memo.of(
      'figures',
      [weights, normalized, widths],
      () => new Figures(measure, weights, normalized, widths),
    );
  }

  get graph() {
    const {weights, figures} = this;
    const {inverted} = this.state;
    return this.#memo.of('graph', [figures, inverted], () => new Graph(weights, figures, Boolean(inverted), 0));
  }

  get zoomed() {
    return this.#memo.of('zoomed', [this.graph, this.state.zoom], () => this.graph.boxAt(this.state.zoom));
  }

  get zoomedWeights() {
    return this.#memo.of('zoomedWeights', [this.zoomed], () => this.graph.weightsOf(this.zoomed));
  }

  /** @returns {{test?: (name: string) => boolean, matches?: Matches, error?: string}} */
  get search() {
    const {search, regex, category} = this.state;
    const {functions} = this.profile;
    return this.#memo.of('search', [search, regex, category], () => {
      const index = CATEGORIES.findIndex(({name}) => name === category);
      if (index >= 0) return {matches: new Matches(this.profile, (id) => functions.category[id] === index)};
      if (!search) return {};
      try {
        const test = nameTest(search, Boolean(regex));
        return {
          test,
          matches: new Matches(this.profile, (id) => test(functions.names[id]) || test(functions.shortNames[id])),
        };
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
        return {error: 'Not a valid pattern'};
      }
    });
  }
}
