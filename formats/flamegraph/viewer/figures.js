// Turns sums into the figures that people read, and tells which changes of a comparison are noise.
//
// A comparison is told in one unit throughout: in the event's own, or, once it is normalised, in shares of each
// side's total and their change in points.

/** @import {Measure} from './profile.js' */
/** @import {Sum, Weights} from './weights.js' */

/** @type {[number, string][]} */
const TIME_STEPS = [
  [1e9, 's'],
  [1e6, 'ms'],
  [1e3, 'µs'],
  [1, 'ns'],
];
/** @type {[number, string][]} */
const BYTE_STEPS = [
  [2 ** 30, 'GiB'],
  [2 ** 20, 'MiB'],
  [2 ** 10, 'KiB'],
  [1, 'B'],
];
const SIGMAS_OF_THE_TOTAL = 3;
const WHOLE_NUMBERS = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const SHORT_NUMBERS = new Intl.NumberFormat('en', {maximumFractionDigits: 2});
const MILLISECONDS = new Intl.NumberFormat('en', {minimumFractionDigits: 3, maximumFractionDigits: 3});

/** @param {number} count */
export const formatCount = (count) => WHOLE_NUMBERS.format(count);
/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
/** @param {number} part @param {number} whole */
const fractionOf = (part, whole) => (whole ? part / whole : 0);
/** @param {number} part @param {number} whole */
export const formatShare = (part, whole) => `${fractionOf(100 * part, whole).toFixed(2)}%`;
/** @param {number} ns */
export const formatDuration = (ns) => formatInSteps(ns, TIME_STEPS);

/** @param {number} value @param {[number, string][]} steps */
function formatInSteps(value, steps) {
  const [size, unit] = steps.find(([step]) => value >= step) ?? steps[value ? steps.length - 1 : 1];
  return `${SHORT_NUMBERS.format(value / size)} ${unit}`;
}

export class Figures {
  /**
   * @param {Measure} measure
   * @param {Weights} weights Shares are of all of them.
   * @param {boolean} normalize
   * @param {string} widths What a box of a comparison is as wide as: "base", "new", or else both.
   */
  constructor(measure, weights, normalize, widths) {
    const {whole} = weights;
    this.weights = weights;
    this.verdicts = measure.verdicts;
    this.event = measure.event;
    this.comparison = measure.comparison;
    this.whole = whole;
    this.compared = measure.base >= 0;
    this.byShare = this.compared && (normalize || Boolean(measure.comparison?.unlike));
    this.baseScale = this.byShare && whole.base && whole.now ? whole.now / whole.base : 1;
    this.widths = this.compared ? widths : '';
  }

  /** @param {Sum} sum */
  width({base, now}) {
    return (this.widths === 'new' ? 0 : base * this.baseScale) + (this.widths === 'base' ? 0 : now);
  }

  /** Short, and with its unit. @param {number} value */
  amount(value) {
    const {name, unit, scale} = this.event;
    if (unit === 'nanoseconds') return formatDuration(value * scale);
    if (unit === 'bytes') return formatInSteps(value * scale, BYTE_STEPS);
    if (name === 'samples' && unit === 'count') return plural(value, 'sample');
    return `${formatCount(value)} ${unit === 'count' || !unit ? name : unit}`;
  }

  /** For a column, as `top` has it. @param {number} value */
  exact(value) {
    const {unit, scale} = this.event;
    if (unit === 'nanoseconds') return `${MILLISECONDS.format((value * scale) / 1e6)} ms`;
    return unit === 'bytes' ? `${formatCount(value * scale)} B` : formatCount(value);
  }

  /** @param {Sum} sum @param {'base' | 'now'} side */
  share(sum, side = 'now') {
    return formatShare(sum[side], this.whole[side]);
  }

  /** @param {Sum} sum */
  change({base, now}) {
    const change = now - base * this.baseScale;
    return Math.abs(change) <= now * 1e-12 ? 0 : change;
  }

  /** One side of a comparison. @param {Sum} sum @param {'base' | 'now'} side */
  side(sum, side, exact = false) {
    return this.byShare ? this.share(sum, side) : exact ? this.exact(sum[side]) : this.amount(sum[side]);
  }

  /** @param {Sum} sum */
  formatChange(sum, exact = false) {
    const change = this.change(sum);
    const size = Math.abs(change);
    const sign = change < 0 ? '−' : '+';
    if (!this.byShare) return sign + (exact ? this.exact(size) : this.amount(size));
    return `${sign}${fractionOf(100 * size, this.whole.now || this.whole.base).toFixed(2)} points`;
  }

  /** The one figure that stands for a sum. @param {Sum} sum */
  headline(sum) {
    if (!this.compared) return this.share(sum);
    return this.change(sum) ? this.formatChange(sum) : 'no change';
  }

  /** What goes with the headline. @param {Sum} sum */
  detail(sum) {
    if (this.compared) {
      const sides = `base ${this.side(sum, 'base')} → new ${this.side(sum, 'now')}`;
      return this.change(sum) && this.isNoise(sum) ? `${sides} · ~ within noise` : sides;
    }
    const hasCount = this.event.counted && sum.count > 0 && (sum.count !== sum.now || this.event.name !== 'samples');
    const waiting = !sum.waiting
      ? ''
      : sum.waiting < sum.now
        ? `, ${this.amount(sum.waiting)} of it waiting`
        : ' waiting';
    return this.amount(sum.now) + waiting + (hasCount ? ` · ${plural(sum.count, 'sample')}` : '');
  }

  /**
   * Whether chance explains the change. With several runs it also does wherever the function is one whose own change
   * sampling would not explain, but the way that it varies from run to run does.
   * @param {Sum} sum
   */
  isNoise(sum) {
    const {func, isSelf} = sum;
    const bit = (isSelf ? 1 : 2) << (this.byShare ? 2 : 0);
    if (this.#isSamplingNoise(sum)) return true;
    if (func < 0 || !this.verdicts?.length || !(this.verdicts[func] & bit)) return false;
    return !func || !this.#isSamplingNoise(this.weights.byFunction()[isSelf ? 'self' : 'total'].at(func));
  }

  /** These are the tests of core/aggregate/noise.c. @param {Sum} sum */
  #isSamplingNoise(sum) {
    const {whole, comparison} = this;
    if (!comparison) return false;
    const sigmas = sum.func === 0 ? SIGMAS_OF_THE_TOTAL : comparison.sigmas;
    if (!this.byShare || !whole.base || !whole.now) {
      return (sum.now - sum.base) ** 2 <= sigmas ** 2 * (sum.baseVariance + sum.nowVariance);
    }
    const baseSamples = whole.base ** 2 / whole.baseVariance;
    const nowSamples = whole.now ** 2 / whole.nowVariance;
    const baseShare = sum.base / whole.base;
    const nowShare = sum.now / whole.now;
    const pooled = (baseSamples * baseShare + nowSamples * nowShare) / (baseSamples + nowSamples);
    const variance = Math.max(pooled * (1 - pooled), 0) * (1 / baseSamples + 1 / nowSamples);
    return Math.abs(nowShare - baseShare) <= sigmas * Math.sqrt(variance) + 1e-9;
  }
}
