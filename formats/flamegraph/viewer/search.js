// Which functions a search finds, and which samples have one of them anywhere in their stack.

/** @import {Box, Graph} from './graph.js' */
/** @import {Profile} from './profile.js' */
/** @import {Weights} from './weights.js' */

/**
 * Case is ignored. Text is literal, apart from the mark of noise and the ellipsis that a box may add to a name.
 * @param {string} query
 * @param {boolean} isPattern
 * @returns {(name: string) => boolean}
 * @throws {SyntaxError} For a pattern that is none.
 */
export function nameTest(query, isPattern) {
  const literal = query.replace(/^~ (?=.)|(?<=.)…$/g, '').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const pattern = new RegExp(isPattern ? query : literal, 'i');
  return (name) => pattern.test(name);
}

export class Matches {
  /** @type {WeakMap<Box, boolean>} */
  #boxes = new WeakMap();

  /** @param {Profile} profile @param {(func: number) => boolean} test */
  constructor(profile, test) {
    this.tree = profile.tree;
    this.functions = new Uint8Array(profile.functions.count).map((_, id) => Number(id > 0 && test(id)));
  }

  /** @param {number} func */
  has(func) {
    return this.functions[func] === 1;
  }

  /** Of the functions that have samples. @param {Weights} weights */
  functionCount(weights) {
    const {total} = weights.byFunction();
    return this.functions.reduce((count, matches, id) => count + Number(matches && total.has(id)), 0);
  }

  /** A sample counts once, however many of its frames match. @param {Weights} weights */
  sum(weights) {
    const {functions} = this;
    const {func} = this.tree;
    return weights.by(2, (node) => functions[func[node]]).total.at(1);
  }

  /** The widest box that matches. @param {Graph} graph @returns {Box | undefined} */
  widest(graph) {
    let best;
    for (const open = [graph.root]; open.length;) {
      const box = /** @type {Box} */ (open.pop());
      if (best && box.width <= best.width) continue;
      if (this.has(box.func)) best = box;
      else {
        graph
          .children(box)
          .toReversed()
          .forEach((child) => open.push(child));
      }
    }
    return best;
  }

  /** Whether the box, or any beyond it, matches. @param {Graph} graph @param {Box} box */
  within(graph, box) {
    const {func, parent, end} = this.tree;
    const {total} = graph.weights;
    const above = (/** @type {number} */ node) => {
      while (node && !this.has(func[node])) node = parent[node];
      return node > 0;
    };
    const below = (/** @type {number} */ top) => {
      for (let node = top; node < end[top]; node++) if (this.has(func[node]) && total.has(node)) return true;
      return false;
    };
    if (!this.#boxes.has(box)) this.#boxes.set(box, box.nodes.some(graph.ofCallers ? above : below));
    return this.#boxes.get(box);
  }
}
