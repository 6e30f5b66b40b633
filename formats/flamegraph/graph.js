// The boxes of one graph. A box is a set of samples, and is split only when its children are looked at,
// so the cost follows what is on the screen and not the size of the tree.

/**
 * @template Item, Key
 * @param {ArrayLike<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (let i = 0, lastKey, group; i < items.length; i++) {
    const key = keyOf(items[i]);
    if (!group || key !== lastKey) groups.set(key, (group = groups.get(key) ?? []));
    group.push(items[i]);
    lastKey = key;
  }
  return groups;
}

class Graph {
  /** @param {Profile} profile @param {View} view */
  constructor(profile, view) {
    const {event, thread, node} = profile.samples;
    this.profile = profile;
    this.inverted = view.inverted;
    this.cursor = node.slice(0, view.inverted ? node.length : 0); // How far up each sample's stack has been split.
    this.baseScale = 1;
    this.baseWidth = view.widths === 'now' ? 0 : 1;
    this.nowWidth = view.widths === 'base' ? 0 : 1;

    const ofEvent = [];
    for (let i = 0; i < event.length; i++) if (event[i] === view.event) ofEvent.push(i);
    const {base, now} = this.sum(ofEvent);
    if (view.normalize && base && now) this.baseScale = now / base;
    const chosen = ofEvent.filter((i) => view.threads?.has(thread[i]) ?? true);
    this.root = this.box(null, 0, 0, new Uint32Array(chosen));
  }

  /** @param {SampleList} samples @returns {Sum} */
  sum(samples) {
    const {isBase, value, hits} = this.profile.samples;
    let base = 0, now = 0, count = 0;
    for (let k = 0; k < samples.length; k++) {
      const i = samples[k];
      if (isBase[i]) base += value[i];
      else now += value[i];
      count += hits[i];
    }
    base *= this.baseScale;
    return {base, now, count, width: base * this.baseWidth + now * this.nowWidth};
  }

  /**
   * @param {Box | null} parent
   * @param {number} func
   * @param {number} node
   * @param {Uint32Array} samples
   * @returns {Box}
   */
  box(parent, func, node, samples) {
    const {base, now, count, width} = this.sum(samples);
    return {parent, func: this.profile.functions[func], node, samples, depth: parent ? parent.depth + 1 : 0,
      x: 0, width, base, now, count, children: null, self: null};
  }

  /**
   * The widest first.
   * @param {Box} box
   */
  children(box) {
    if (!box.children) {
      const {own, parts} = this.inverted ? this.splitByCaller(box) : this.splitByCallee(box);
      box.self = this.sum(own);
      box.children = parts.filter((part) => part.width > 0);
      box.children.sort((a, b) => b.width - a.width || a.func.id - b.func.id);
      box.children.reduce((x, child) => (child.x = x) + child.width, box.x);
    }
    return box.children;
  }

  /** @param {Box} box */
  splitByCallee(box) {
    const {func, end} = this.profile.tree, {node} = this.profile.samples, {samples} = box;
    let at = 0;
    const takeBefore = (/** @type {number} */ limit) => {
      const from = at;
      while (at < samples.length && node[samples[at]] < limit) at++;
      return samples.subarray(from, at);
    };
    const own = takeBefore(box.node + 1), parts = [];
    for (let child = box.node + 1; at < samples.length; child = end[child]) {
      if (node[samples[at]] < end[child]) parts.push(this.box(box, func[child], child, takeBefore(end[child])));
    }
    return {own, parts};
  }

  /** @param {Box} box */
  splitByCaller(box) {
    const {func, parent} = this.profile.tree, {cursor} = this, {samples} = box;
    const groups = groupBy(samples, (i) => func[cursor[i]]);
    for (let k = 0; k < samples.length; k++) cursor[samples[k]] = parent[cursor[samples[k]]];
    const own = groups.get(0) ?? [];
    groups.delete(0);
    return {own, parts: Array.from(groups, ([id, group]) => this.box(box, id, 0, new Uint32Array(group)))};
  }

  /**
   * Sums the samples for each key, and returns [key, sum] for those that have any width.
   * @template Key
   * @param {SampleList} samples
   * @param {(sample: number) => Key} keyOf
   */
  sumBy(samples, keyOf) {
    /** @type {[Key, Sum][]} */
    const sums = Array.from(groupBy(samples, keyOf), ([key, group]) => [key, this.sum(group)]);
    return sums.filter(([, sum]) => sum.width > 0);
  }

  /**
   * As sumBy, with a key for the function that was running.
   * @template Key
   * @param {SampleList} samples
   * @param {(f: Func) => Key} keyOf
   */
  sumByLeaf(samples, keyOf) {
    const {functions, tree, samples: {node}} = this.profile;
    return this.sumBy(samples, (i) => keyOf(functions[tree.func[node[i]]]));
  }
}

/** The functions that pass a test, and the samples that have one of them anywhere in their stack. */
class Matches {
  /** @param {Profile} profile @param {FunctionTest} test */
  constructor(profile, test) {
    const {parent, func} = profile.tree;
    const functions = Uint8Array.from(profile.functions, (f) => Number(f.id > 0 && test(f)));
    const nodes = new Uint8Array(func.length);
    for (let node = 1; node < nodes.length; node++) nodes[node] = nodes[parent[node]] | functions[func[node]];
    this.has = (/** @type {Func} */ f) => functions[f.id] === 1;
    this.hasSample = (/** @type {number} */ i) => nodes[profile.samples.node[i]] === 1;
    this.functionCount = functions.reduce((count, matches) => count + matches, 0);
    /** @type {WeakMap<Box, boolean>} */
    this.boxes = new WeakMap();
  }

  /** @param {Box} box */
  within(box) {
    if (!this.boxes.has(box)) this.boxes.set(box, box.samples.some(this.hasSample));
    return this.boxes.get(box);
  }
}

