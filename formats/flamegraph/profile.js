// The profile, decoded from what data.c wrote.
//
// A profile may have millions of nodes and samples, so both are kept as columns of typed arrays. The nodes are
// numbered in preorder and the samples sorted by node, which makes the samples below any node one run.

const STEP_BACK = 0, NEW_CALLEE = 1, FIRST_KNOWN_CALLEE = 2;

/**
 * Returns a function that gives the numbers of `text` one by one.
 * @param {string} text
 */
function numbersOf(text) {
  let at = 0;
  return () => {
    for (let value = 0, scale = 1; ; scale *= 32) {
      const digit = text.charCodeAt(at++) - 63;
      value += (digit & 31) * scale;
      if (!(digit & 32)) return value;
    }
  };
}

/** @param {string} text @param {number} count */
function decodeTree(text, count) {
  const next = numbersOf(text), parent = new Uint32Array(count), func = new Uint32Array(count);
  /** @type {number[][]} */
  const callees = [];
  for (let node = 1; node < count; node++) {
    let code = next();
    parent[node] = node - 1;
    if (code === STEP_BACK) {
      parent[node] = next();
      code = next();
    }
    const known = (callees[func[parent[node]]] ??= []);
    if (code === NEW_CALLEE) known.push((func[node] = next()));
    else func[node] = known[code - FIRST_KNOWN_CALLEE];
  }
  return {parent, func};
}

/**
 * Renumbers a tree so that a node's descendants are those after it and before its `end`.
 * @param {Omit<Tree, 'end'>} tree
 */
function inPreorder(tree) {
  const count = tree.parent.length, size = new Uint32Array(count).fill(1);
  for (let node = count - 1; node > 0; node--) size[tree.parent[node]] += size[node];

  const [renumbered, parent, func, end] = Array.from({length: 4}, () => new Uint32Array(count));
  end[0] = 1; // Each end moves up as the children are placed.
  for (let old = 1; old < count; old++) {
    const above = renumbered[tree.parent[old]], node = (renumbered[old] = end[above]);
    end[above] += size[old];
    end[node] = node + 1;
    parent[node] = above;
    func[node] = tree.func[old];
  }
  return {tree: {parent, func, end}, renumbered};
}

/**
 * Where a counting sort puts each item.
 * @param {Uint32Array} nodes
 * @param {number} nodeCount
 */
function placesByNode(nodes, nodeCount) {
  const next = new Uint32Array(nodeCount + 1);
  for (let i = 0; i < nodes.length; i++) next[nodes[i] + 1]++;
  for (let node = 1; node < nodeCount; node++) next[node] += next[node - 1];
  return nodes.map((node) => next[node]++);
}

/**
 * A sample here is the sum of those with one stack, event and thread. They are sorted by node.
 * @param {string} text
 * @param {number} count
 * @param {Uint32Array} renumbered
 * @returns {Samples}
 */
function decodeSamples(text, count, renumbered) {
  const next = numbersOf(text);
  const [node, event, thread] = Array.from({length: 3}, () => new Uint32Array(count));
  const isBase = new Uint8Array(count), value = new Float64Array(count), hits = new Float64Array(count);
  for (let i = 0; i < count; i++) {
    node[i] = renumbered[next()];
    event[i] = next();
    thread[i] = next();
    isBase[i] = next();
    value[i] = next();
    hits[i] = next();
  }
  const place = placesByNode(node, renumbered.length);
  for (const column of [node, event, thread, isBase, value, hits]) {
    const unsorted = column.slice();
    for (let i = 0; i < count; i++) column[place[i]] = unsorted[i];
  }
  return {node, event, thread, isBase, value, hits};
}

/**
 * Makes the main event of a difference one that both sides have. If there is none, it compares shares: the
 * base's event is scaled to the total of the new one, and takes its place. Time on the CPU is not paired
 * with waiting if there is a choice.
 * @param {ProfileEvent[]} events
 * @param {Samples} samples
 */
function pairEvents(events, {event, isBase, value}) {
  const sums = events.map(() => [0, 0]);
  value.forEach((amount, i) => (sums[event[i]][isBase[i]] += amount));
  const best = (/** @type {(now: number, base: number) => unknown} */ fits) => {
    const ids = [...events.keys()].filter((id) => fits(sums[id][0], sums[id][1]));
    const fair = ids.filter((id) => !events[id].waits || (sums[id][0] && sums[id][1]));
    return fair.find((id) => events[id].main) ?? fair[0] ?? ids[0];
  };
  const shared = best((now, base) => now && base);
  const to = shared ?? best((now) => now), from = shared ?? best((now, base) => base);
  if (to === undefined || from === undefined) return;
  events.forEach((each, id) => (each.main = id === to));
  if (from === to) return;
  const isLike = events[to].name === events[from].name && events[to].unit === events[from].unit;
  if (!isLike) events[to].scaledFrom = events[from].name;
  events[from].hidden = true;
  for (let i = 0; i < event.length; i++) {
    if (event[i] === from) [event[i], value[i]] = [to, isLike ? value[i] : (value[i] * sums[to][0]) / sums[from][1]];
  }
}

/** @returns {Profile} */
function loadProfile() {
  const take = (/** @type {string} */ id) => {
    const element = document.getElementById(id);
    element?.remove();
    return element?.textContent ?? '';
  };
  /** @type {Tables} */
  const tables = JSON.parse(take('tables-data'));
  const {tree, renumbered} = inPreorder(decodeTree(take('tree-data'), tables.nodeCount));
  const samples = decodeSamples(take('samples-data'), tables.sampleCount, renumbered);
  if (tables.difference) pairEvents(tables.events, samples);
  const functions = tables.functions.map(([name, category, module, file], id) => (
    {id, name: id ? name : 'all', category, module: tables.paths[module], file: tables.paths[file]}));
  return {...tables, functions, tree, samples, compared: tables.difference || samples.isBase.includes(1)};
}

