// The profile, decoded from what data.c wrote.

const STEP_BACK = 0, NEW_CALLEE = 1, FIRST_KNOWN_CALLEE = 2;

/** Returns a function that gives the numbers of `text` one by one. */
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

function decodeTree(text, count) {
  const next = numbersOf(text), parent = new Uint32Array(count), func = new Uint32Array(count), callees = [];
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

/** Renumbers a tree so that a node's descendants are those after it and before its `end`. */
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

/** Where a counting sort puts each item. */
function placesByNode(nodes, nodeCount) {
  const next = new Uint32Array(nodeCount + 1);
  for (let i = 0; i < nodes.length; i++) next[nodes[i] + 1]++;
  for (let node = 1; node < nodeCount; node++) next[node] += next[node - 1];
  return nodes.map((node) => next[node]++);
}

/** A sample here is the sum of those with one stack, event and thread. They are sorted by node. */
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

/** Makes the main event of a difference one that both sides have. If there is none, it compares shares: the
 *  base's event is scaled to the total of the new one, and takes its place. */
function pairEvents(events, {event, isBase, value}) {
  const sums = events.map(() => [0, 0]);
  value.forEach((amount, i) => (sums[event[i]][isBase[i]] += amount));
  const best = (fits) => {
    const ids = [...events.keys()].filter((id) => fits(...sums[id]));
    return ids.find((id) => events[id].main) ?? ids[0];
  };
  const shared = best((now, base) => now && base);
  const to = shared ?? best((now) => now), from = shared ?? best((now, base) => base);
  if (to === undefined || from === undefined) return;
  events.forEach((each, id) => (each.main = id === to));
  if (from === to) return;
  events[to].scaledFrom = events[from].name;
  events[from].hidden = true;
  for (let i = 0; i < event.length; i++) {
    if (event[i] === from) [event[i], value[i]] = [to, (value[i] * sums[to][0]) / sums[from][1]];
  }
}

function loadProfile() {
  const take = (id) => {
    const element = document.getElementById(id);
    element.remove();
    return element.textContent;
  };
  const tables = JSON.parse(take('tables-data'));
  const {tree, renumbered} = inPreorder(decodeTree(take('tree-data'), tables.nodeCount));
  const samples = decodeSamples(take('samples-data'), tables.sampleCount, renumbered);
  if (tables.difference) pairEvents(tables.events, samples);
  const functions = tables.functions.map(([name, category, module, file], id) => (
    {id, name: id ? name : 'all', category, module: tables.paths[module], file: tables.paths[file]}));
  return {...tables, functions, tree, samples, compared: tables.difference || samples.isBase.includes(1)};
}

