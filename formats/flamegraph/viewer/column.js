// Unpacks a column of numbers. ../column.h describes the code: Exp-Golomb of an adapting order, in base64.

/** @import {Column} from './types.d.ts' */

const BASE64_DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const BASE64_VALUES = new Uint8Array(128).map((_, code) => BASE64_DIGITS.indexOf(String.fromCharCode(code)));

class BitReader {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.at = 0;
    this.bits = 0; // The lowest `held` of them have not been read.
    this.held = 0;
  }

  /** Holds at least 25 bits afterwards. Past the end they are ones, which end any number. */
  fill() {
    for (; this.held <= 24; this.held += 6) {
      this.bits = (this.bits << 6) | (this.at < this.text.length ? BASE64_VALUES[this.text.charCodeAt(this.at++)] : 63);
    }
  }

  /** @param {number} count @returns {number} */
  read(count) {
    if (count > 24) return this.read(count - 24) * 2 ** 24 + this.read(24);
    if (this.held < count) this.fill();
    this.held -= count;
    return (this.bits >> this.held) & ((1 << count) - 1);
  }
}

/**
 * @template {Uint32ArrayConstructor | Float64ArrayConstructor} Kind
 * @param {Column} column
 * @param {Kind} Kind Numbers above 2^53 are rounded.
 */
export function unpackColumn([count, text], Kind) {
  const numbers = /** @type {InstanceType<Kind>} */ (new Kind(count));
  const reader = new BitReader(text);
  for (let i = 0, average = 0; i < count; i++) {
    const order = average >> 4;
    let zeros = 0;
    while (!reader.read(1)) zeros++;
    const rest = zeros ? order + zeros - 1 : order;
    const low = reader.read(rest);
    numbers[i] = !zeros ? low : low + (rest < 30 ? 1 << rest : 2 ** rest);
    average += 2 * (zeros ? Math.min(rest + 1, 32) : 32 - Math.clz32(low)) - ((average + 7) >> 3);
  }
  return numbers;
}
