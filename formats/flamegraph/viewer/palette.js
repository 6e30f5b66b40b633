// The colours of what is drawn on a canvas. Those of everything else are in viewer.css.

import {hashOf} from './profile.js';
/** @import {Figures} from './figures.js' */
/** @import {Functions} from './profile.js' */
/** @import {Sum} from './weights.js' */

// In the order of enum pc_category.
export const CATEGORIES = [
  {name: 'Other', hue: 220, saturation: 8},
  {name: 'Native', hue: 27, saturation: 92},
  {name: 'Kernel', hue: 208, saturation: 70},
  {name: 'Java', hue: 118, saturation: 44},
  {name: 'JIT', hue: 174, saturation: 50},
  {name: 'Script', hue: 258, saturation: 66},
];

/** From -1 to 1, and always the same for one text. @param {string} text */
const jitter = (text) => Math.imul(hashOf(text.slice(0, 200)), 0x9e3779b1) / 2 ** 31;

export class Palette {
  /** @type {string[]} */
  #byFunction = [];

  /** @param {Functions} functions @param {boolean} dark */
  constructor(functions, dark) {
    this.functions = functions;
    this.dark = dark;
    this.text = dark ? '#f4f4f6' : '#1b1b1d';
    this.dimmed = dark ? '#2c3038' : '#e9eaec';
    this.dimmedText = dark ? '#a4a9b3' : '#5d626b';
    this.match = dark ? '#a937b1' : '#ee8cf0';
    this.running = dark ? '#c9803a' : '#f3a556';
    this.waiting = dark ? '#3b4557' : '#d3dbe8';
    this.stripe = document.createElement('canvas'); // A tile of the hatching that marks waiting.
    Object.assign(this.stripe, {width: 6, height: 6});
    const context = /** @type {CanvasRenderingContext2D} */ (this.stripe.getContext('2d'));
    context.fillStyle = dark ? '#ffffff2b' : '#23406b38';
    for (let i = 0; i < 6; i++) context.fillRect(i, 5 - i, 1, 1);
  }

  /** @param {number} index */
  category(index, hueShift = 0, lightShift = 0) {
    const {hue, saturation} = CATEGORIES[index];
    const [s, l] = this.dark ? [saturation * 0.7, 38 + lightShift * 0.6] : [saturation, 74 + lightShift];
    return `hsl(${hue + hueShift} ${s}% ${l}%)`;
  }

  /** The hue tells the category and varies with the module; the lightness varies with the function. @param {number} id */
  function(id) {
    const {functions} = this;
    if (this.#byFunction[id]) return this.#byFunction[id];
    const own = jitter(functions.names[id]);
    const shared = jitter(functions.moduleOf(id).name);
    return (this.#byFunction[id] = this.category(functions.category[id], 10 * shared + 4 * own, 6 * own));
  }

  /** Red for growth and blue for shrinkage. @param {number} change From -1 to 1. */
  change(change) {
    const strength = Math.abs(change);
    const light = this.dark ? 27 + 16 * strength : 87 - 20 * strength;
    return `hsl(${change > 0 ? 4 : 214} ${(this.dark ? 66 : 90) * (0.55 + 0.45 * strength)}% ${light}%)`;
  }

  /**
   * In a comparison, a change has its full strength from a factor of three, and noise is grey.
   * @param {Figures} figures
   * @param {number} func
   * @param {Sum} sum
   */
  of(figures, func, sum) {
    if (!figures.compared) return this.function(func);
    const change = figures.change(sum) / (sum.now + sum.base * figures.baseScale);
    return !change || figures.isNoise(sum) ? this.dimmed : this.change(Math.max(-1, Math.min(1, 2 * change)));
  }
}
