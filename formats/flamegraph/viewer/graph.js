// The boxes of one flame graph.
//
// A box is a function on one path, and has the nodes of the call tree that lie there. It is split into its children
// only when they are looked at, so the cost follows what is on the screen and not the size of the tree.
//
// A graph of callees goes down the tree. A graph of callers goes up it, and each of its nodes keeps the weight of the
// node that it set out from, its origin.

import {Sum} from './weights.js';
/** @import {Figures} from './figures.js' */
/** @import {Sums, Weights} from './weights.js' */

export class Box {
  sum = new Sum();
  /** @type {number[]} */
  nodes = [];
  /** @type {number[]} Beside `nodes`, in a graph of callers. */
  origins = [];
  depth = 0;
  x = 0;
  width = 0;
  /** @type {Box[] | undefined} */
  children;

  /** @param {Box | null} parent @param {number} func */
  constructor(parent, func) {
    this.parent = parent;
    this.func = this.sum.func = func;
    this.depth = (parent?.depth ?? -1) + 1;
  }
}

export class Graph {
  /**
   * @param {Weights} weights
   * @param {Figures} figures
   * @param {boolean} ofCallers
   * @param {number} func The root. With 0 it is all samples, and a graph of callers is the inverted flame graph.
   */
  constructor(weights, figures, ofCallers, func) {
    this.weights = weights;
    this.figures = figures;
    this.ofCallers = ofCallers;
    this.tree = weights.profile.tree;
    /** @type {Sums} What an origin weighs. */
    this.carried = func ? weights.total : weights.self;
    this.root = new Box(null, func);
    this.root.nodes = this.root.origins = func ? weights.outermost(func) : [0];
    for (const node of this.root.nodes) this.root.sum.add(weights.total, node);
    this.root.width = figures.width(this.root.sum);
  }

  /** The widest first. @param {Box} box */
  children(box) {
    if (box.children) return box.children;
    const {names} = this.weights.profile.functions;
    const parts = this.split(box);
    for (const part of parts) part.width = this.figures.width(part.sum);
    box.children = parts
      .filter((part) => part.width > 0)
      .sort((a, b) => b.width - a.width || (names[a.func] < names[b.func] ? -1 : 1));
    box.children.reduce((x, child) => (child.x = x) + child.width, box.x);
    return box.children;
  }

  /** The box's parts, without places, and also those that have no width. @param {Box} box */
  split(box) {
    const {count, parent, end, func} = this.tree;
    const {self, total} = this.weights;
    /** @type {Map<number, Box>} */
    const parts = new Map();
    /** @type {Box | undefined} */
    let part;
    const add = (/** @type {number} */ node, /** @type {number} */ origin) => {
      if (part?.func !== func[node]) part = parts.get(func[node]);
      if (!part) parts.set(func[node], (part = new Box(box, func[node])));
      part.sum.isSelf = this.ofCallers && !box.func;
      part.nodes.push(node);
      if (this.ofCallers) part.origins.push(origin);
      part.sum.add(this.ofCallers ? this.carried : total, origin);
    };
    if (!this.ofCallers) {
      for (const node of box.nodes) {
        for (let child = node + 1; child < end[node]; child = end[child]) if (total.has(child)) add(child, child);
      }
    } else if (!box.func) {
      for (let node = 1; node < count; node++) if (self.has(node)) add(node, node);
    } else {
      box.nodes.forEach((node, i) => parent[node] && add(parent[node], box.origins[i]));
    }
    return [...parts.values()];
  }

  /** In a graph of callees: the samples in which the box's own function was running. @param {Box} box */
  selfOf(box) {
    return box.nodes.reduce(
      (sum, node) => sum.add(this.weights.self, node),
      Object.assign(new Sum(), {func: box.func, isSelf: true}),
    );
  }

  /** The weights of the box's samples alone, in a graph of all samples. @param {Box} box */
  weightsOf(box) {
    if (!box.parent) return this.weights;
    if (this.ofCallers) return this.weights.only(box.origins);
    const leaves = [];
    for (const top of box.nodes) {
      for (let node = top; node < this.tree.end[top]; node++) if (this.weights.self.has(node)) leaves.push(node);
    }
    return this.weights.only(leaves);
  }

  /** How the address names a box. @param {Box} box */
  pathOf(box) {
    const keys = [];
    for (; box.parent; box = box.parent) keys.push(this.weights.profile.functions.keyOf(box.func));
    return keys.reverse().join('.');
  }

  /** The box of that path, or the last on it that has samples. @param {string} path */
  boxAt(path) {
    let box = this.root;
    for (const key of path ? path.split('.') : []) {
      const func = this.weights.profile.functions.withKey(key);
      const next = this.children(box).find((child) => child.func === func);
      if (!next) break;
      box = next;
    }
    return box;
  }
}
