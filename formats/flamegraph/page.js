// The controls around the graph. Text from the profile only ever becomes text nodes and attribute values.

const HOTTEST_COUNT = 60, DRAG_PIXELS = 4;

const ui = /** @type {Elements} */ (
  Object.fromEntries(Array.from(document.querySelectorAll('[id]:not(script)'), (e) => [e.id, e])));
const profile = loadProfile();
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
let graph = new Graph(profile, {event: -1}); // Empty, until start() has set the controls.
const flames = new FlameCanvas(ui.scroller, ui.canvas, graph, new Palette(prefersDark.matches), showNarrow);
/** @type {Map<string, Set<number>>} The threads of each entry in their menu. */
const threadChoices = new Map();
/** @type {unknown} What the highlighted functions were chosen by: a query, a category or a function. */
let highlighted = null;

/** @returns {ProfileEvent} */
const currentEvent = () => profile.events[Number(ui.event.value)] ?? {name: 'samples', unit: 'count', scale: 1};
/** @param {Element} button */
const isOn = (button) => button.getAttribute('aria-pressed') === 'true';
/** @param {Element} button @param {boolean} on */
const setOn = (button, on) => button.setAttribute('aria-pressed', String(on));

/** @param {string} tag @param {object} properties @param {(Node | string)[]} children */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} colour */
function swatch(colour) {
  const made = element('i', {className: 'swatch'});
  made.style.background = colour;
  return made;
}

/** @param {Sum} sum */
function describe(sum) {
  const event = currentEvent();
  if (profile.compared) return formatChange(sum, event);
  const parts = [formatShare(sum.width, graph.root.width), formatValue(sum.now, event)];
  if (event.counted && sum.count !== sum.now) parts.push(plural(sum.count, 'sample'));
  return parts.join(' · ');
}

// ---- What is shown ----

function showHeading() {
  const recording = profile.recording ?? {}, event = currentEvent();
  document.title = `${profile.title} – flame graph`;
  ui.title.textContent = profile.title;
  ui.subtitle.textContent = ui.subtitle.title = [
    profile.compared ? 'Difference' : profile.recordingCount > 1 && plural(profile.recordingCount, 'recording'),
    ui.event.length === 1 && event.name,
    event.scaledFrom && `the base is ${event.scaledFrom}, scaled to this total`,
    recording.duration_ns && `over ${formatInSteps(recording.duration_ns, TIME_STEPS)}`,
    recording.lost_samples && `${plural(recording.lost_samples, 'sample')} lost`,
    recording.damaged && 'damaged input',
    recording.recorder, recording.device, recording.arch,
  ].filter(Boolean).join(' · ');
  ui.title.title = recording.command ?? '';
}

/**
 * Two runs share no ids, so a difference knows its threads by name.
 * @param {Thread} thread
 */
function threadName({name, tid}) {
  return [name, !profile.difference && tid >= 0 && String(tid)].filter(Boolean).join(' ') || 'unnamed';
}

/** @param {Thread} thread */
function processName({process, pid}) {
  return [process, !profile.difference && pid >= 0 && String(pid)].filter(Boolean).join(' ') || 'unnamed';
}

/** Offers each thread of the event, and each process that has several, the busiest first. */
function listThreads() {
  const whole = new Graph(profile, {event: Number(ui.event.value)}), chosen = ui.thread.value;
  const threads = whole.sumBy(whole.root.samples, (i) => profile.samples.thread[i])
    .map(([id, {width}]) => ({...profile.threads[id], id, width}));
  /** @param {typeof threads} list @param {(thread: Thread) => string} keyOf */
  const grouped = (list, keyOf) => Array.from(groupBy(list, keyOf), ([key, members]) => (
    {key, members, width: members.reduce((sum, {width}) => sum + width, 0)})).sort((a, b) => b.width - a.width);
  /** @param {Thread} thread */
  const processKey = (thread) => (profile.difference ? '' : `${thread.recording}/${thread.pid}`);

  threadChoices.clear();
  /** @param {string} key @param {string} label @param {{members: {id: number}[], width: number}} group */
  const option = (key, label, {members, width}) => {
    threadChoices.set(key, new Set(members.map(({id}) => id)));
    return new Option(`${label} (${formatShare(width, whole.root.width)})`, key);
  };
  const processes = grouped(threads, processKey);
  ui.thread.replaceChildren(new Option('All threads', ''));
  for (const process of processes) {
    const {key} = process;
    const label = processName(process.members[0]), names = grouped(process.members, threadName);
    const list = processes.length > 1 ? ui.thread.appendChild(element('optgroup', {label})) : ui.thread;
    if (processes.length > 1 && names.length > 1) list.append(option(key, `All of ${label}`, process));
    for (const thread of names) list.append(option(`${key}/${thread.key}`, thread.key, thread));
  }
  ui.thread.value = threadChoices.has(chosen) ? chosen : '';
  ui.thread.hidden = threadChoices.size < 2;
}

function showGraph() {
  graph = new Graph(profile, {
    event: Number(ui.event.value),
    threads: threadChoices.get(ui.thread.value),
    inverted: isOn(ui.invert),
    widths: ui.widths.value,
    normalize: isOn(ui.normalize),
  });
  ui.empty.hidden = graph.root.width > 0;
  flames.show(graph);
  showLegend();
  showFocus();
}

function showFocus() {
  const {focus} = flames;
  ui.focus.replaceChildren(element('b', {}, focus.func.name), ` · ${describe(focus)}`);
  showMatched();
  showHottest();
}

/** @param {number} count */
function showNarrow(count) {
  ui.reset.disabled = !flames.focus.parent && flames.span >= graph.root.width;
  ui.narrow.textContent = count ? `Too narrow to draw: ${plural(count, 'subtree')}. Zoom in to see them.` : '';
}

function showMatched() {
  const {matches, focus} = flames;
  if (!matches?.functionCount) {
    ui.matched.textContent = matches ? 'No match' : '';
    return;
  }
  /** @param {Box} box */
  const share = (box) => formatShare(graph.sum(box.samples.filter(matches.hasSample)).width, box.width);
  const zoomed = focus.parent ? `, ${share(focus)} of the zoom` : '';
  ui.matched.textContent = `${plural(matches.functionCount, 'function')} matched: ${share(graph.root)} of all${zoomed}`;
}

/**
 * A button that highlights the functions that pass `test`.
 * @param {unknown} key
 * @param {FunctionTest} test
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function highlighter(key, test, properties, ...children) {
  const button = element('button', properties, ...children);
  setOn(button, highlighted === key);
  button.onclick = () => {
    const on = highlighted !== key;
    ui.search.value = '';
    highlight(on ? key : null, test);
    setOn(button, on);
  };
  return button;
}

/** @param {unknown} key @param {FunctionTest} test */
function highlight(key, test) {
  highlighted = key;
  for (const button of document.querySelectorAll('#legend button, .function')) setOn(button, false);
  flames.matches = key === null ? null : new Matches(profile, test);
  flames.redraw();
  showMatched();
}

function showLegend() {
  const {palette} = flames;
  if (profile.compared) {
    /** @param {string} label @param {number} base @param {number} now */
    const key = (label, base, now) => element('span', {}, swatch(palette.change({base, now})), label);
    ui.legend.replaceChildren(key('Grew', 1, 3), key('Same', 1, 1), key('Shrank', 3, 1));
    return;
  }
  const running = new Map(graph.sumByLeaf(graph.root.samples, (f) => f.category));
  const used = [...new Set(profile.functions.slice(1).map((f) => f.category))].sort();
  ui.legend.replaceChildren(...used.map((index) => highlighter(
    CATEGORIES[index], (f) => f.category === index, {title: 'Its share of the self time. Click to highlight.'},
    swatch(palette.category(index)),
    `${CATEGORIES[index].name} ${formatShare(running.get(index)?.width ?? 0, graph.root.width)}`)));
}

function showHottest() {
  ui.panel.hidden = !isOn(ui.hottest);
  if (ui.panel.hidden) return;
  const {focus, palette} = flames, {compared} = profile;
  const size = (/** @type {Sum} */ sum) => (compared ? Math.abs(sum.now - sum.base) : sum.width);
  /** @param {Sum} sum */
  const share = (sum) => formatShare(size(sum), compared ? focus.base || focus.now : focus.width);
  const hottest = graph.sumByLeaf(focus.samples, (f) => f).filter(([, sum]) => size(sum))
    .sort(([, a], [, b]) => size(b) - size(a)).slice(0, HOTTEST_COUNT);
  const whole = focus.parent ? 'the zoom' : 'all';
  ui['panel-title'].textContent = `${compared ? 'Change in self' : 'Self'}, as a share of ${whole}`;
  ui.functions.replaceChildren(...hottest.map(([func, sum]) => highlighter(
    func, (f) => f === func, {className: 'function', title: `${func.name}\n${describe(sum)}`},
    element('b', {}, compared ? withSign(sum.now - sum.base, () => share(sum)) : share(sum)),
    swatch(compared ? palette.change(sum) : palette.function(func)),
    element('span', {}, shortName(func.name)))));
}

/** @param {Box | Strip} box @returns {string[][]} */
function details(box) {
  if (box.narrow) return [['Together', `${formatShare(box.width, graph.root.width)} · click to zoom in`]];
  const event = currentEvent(), {func, parent} = box;
  /** @param {'base' | 'now'} key */
  const side = (key) => `${formatShare(box[key], graph.root[key])} · ${formatValue(box[key], event)}`;
  return [
    profile.compared && [isOn(ui.normalize) ? 'Base, scaled' : 'Base', side('base')],
    profile.compared && ['New', side('now')],
    [profile.compared ? 'Change' : 'Total', describe(box)],
    !graph.inverted && box.self?.width && [profile.compared ? 'In self' : 'Self', describe(box.self)],
    !profile.compared && parent?.parent &&
      [graph.inverted ? 'Of callee' : 'Of caller', formatShare(box.width, parent.width)],
    func.module && ['Module', func.module],
    func.file && ['File', func.file],
    parent && ['Category', CATEGORIES[func.category].name],
  ].filter((row) => Array.isArray(row));
}

/** @param {Box | Strip | null} box @param {MouseEvent} [pointer] */
function hover(box, pointer) {
  const {tooltip} = ui;
  if (box !== flames.hovered) {
    flames.hovered = box;
    flames.repaint();
  }
  ui.canvas.style.cursor = box ? 'pointer' : '';
  tooltip.hidden = !box;
  if (!box || !pointer) return;
  const rows = details(box).flatMap(([term, text]) => [element('dt', {}, term), element('dd', {}, text)]);
  const name = box.narrow ? plural(box.narrow.length, 'narrow subtree') : box.func.name.slice(0, 1500);
  tooltip.replaceChildren(element('b', {}, name), element('dl', {}, ...rows));
  const {offsetWidth, offsetHeight} = tooltip, below = pointer.clientY + 18;
  tooltip.style.left = `${Math.max(4, Math.min(pointer.clientX + 12, innerWidth - offsetWidth - 8))}px`;
  tooltip.style.top = `${below + offsetHeight < innerHeight ? below : Math.max(4, below - offsetHeight - 30)}px`;
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.classList.toggle('dark', dark);
  flames.palette = new Palette(dark);
  flames.redraw();
  showLegend();
  showHottest();
}

// ---- What the user does ----

/** @param {Box | Strip | null | undefined} box */
function zoomTo(box) {
  if (!box) return;
  hover(null);
  flames.zoomTo(box);
  showFocus();
}

/** @param {number} factor @param {number} aroundX @param {number} byX */
function moveView(factor, aroundX, byX) {
  hover(null);
  flames.move(factor, aroundX, byX);
  const enclosing = flames.enclosing();
  if (enclosing === flames.focus) return;
  flames.focus = enclosing;
  showFocus();
}

function listenToPointer() {
  const {canvas} = ui, boxUnder = (/** @type {MouseEvent} */ event) => flames.boxAt(event.offsetX, event.offsetY);
  let lastX = 0, dragged = false;
  canvas.onpointerdown = (event) => {
    [lastX, dragged] = [event.clientX, false];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const pressed = canvas.hasPointerCapture(event.pointerId) && event.buttons === 1;
    dragged ||= pressed && Math.abs(event.clientX - lastX) > DRAG_PIXELS;
    if (!pressed || !dragged) return hover(boxUnder(event), event);
    moveView(1, 0, event.clientX - lastX);
    lastX = event.clientX;
  };
  canvas.onpointerleave = () => hover(null);
  canvas.onclick = (event) => dragged || zoomTo(boxUnder(event));
  canvas.addEventListener('wheel', (event) => {
    const magnifies = event.ctrlKey || event.metaKey;
    if (!magnifies && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return hover(null);
    event.preventDefault();
    if (magnifies) moveView(Math.exp(-Math.max(-40, Math.min(event.deltaY, 40)) / 100), event.offsetX, 0);
    else moveView(1, 0, -event.deltaX);
  }, {passive: false});
}

function listenToKeys() {
  const sibling = (/** @type {number} */ step) => {
    const siblings = flames.focus.parent?.children ?? [];
    return siblings[siblings.indexOf(flames.focus) + step];
  };
  const search = () => highlight(ui.search.value || null, queryTest(ui.search.value));
  const escape = () => {
    if (highlighted === null) zoomTo(graph.root);
    ui.search.value = '';
    ui.scroller.focus();
    search();
  };
  const actions = new Map(Object.entries({
    ArrowUp: () => zoomTo(flames.focus.parent),
    ArrowDown: () => zoomTo(graph.children(flames.focus)[0]),
    ArrowLeft: () => zoomTo(sibling(-1)),
    ArrowRight: () => zoomTo(sibling(1)),
    Escape: escape,
    '/': () => ui.search.select(),
    i: () => ui.invert.click(),
    h: () => ui.hottest.click(),
    t: () => ui.theme.click(),
  }));
  ui.search.oninput = search;
  document.onkeydown = (event) => {
    const command = event.ctrlKey || event.metaKey || event.altKey;
    const inField = event.target instanceof Element && event.target.matches('input, select');
    const typing = inField && event.key !== 'Escape';
    const action = command ? event.key === 'f' && actions.get('/') : !typing && actions.get(event.key);
    if (!action) return;
    event.preventDefault();
    action();
  };
}

function listenToControls() {
  /** @param {HTMLElement} button @param {() => void} then */
  const toggles = (button, then) => (button.onclick = () => {
    setOn(button, !isOn(button));
    then();
  });
  toggles(ui.invert, showGraph);
  toggles(ui.normalize, showGraph);
  toggles(ui.hottest, showHottest);
  ui.thread.onchange = ui.widths.onchange = showGraph;
  ui.event.onchange = () => {
    listThreads();
    showGraph();
  };
  ui.reset.onclick = () => zoomTo(graph.root);
  ui.theme.onclick = () => setTheme(!flames.palette.dark);
}

function start() {
  prefersDark.onchange = () => setTheme(prefersDark.matches);
  setTheme(prefersDark.matches);

  for (const [id, {name, main, hidden}] of profile.events.entries()) {
    if (!hidden) ui.event.append(new Option(name, String(id), main, main));
  }
  ui.event.hidden = ui.event.length < 2;
  ui.widths.hidden = ui.normalize.hidden = !profile.compared;
  setOn(ui.normalize, profile.normalize);
  showHeading();
  listThreads();
  showGraph();
  listenToPointer();
  listenToKeys();
  listenToControls();
}

start();
