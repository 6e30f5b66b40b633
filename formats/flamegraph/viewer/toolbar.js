// The controls that all views share: the tabs, the choice of samples, and the search.

import {button, element, fill, menu} from './dom.js';
import {formatShare, plural} from './figures.js';
import {Memo} from './scene.js';
import {choiceLabel} from './threads.js';
/** @import {State} from './address.js' */
/** @import {Scene} from './scene.js' */

const TABS = [
  {name: 'graph', text: 'Flame', more: ' graph', title: 'Callers above their callees (g)'},
  {name: 'inverted', text: 'Inverted', title: 'Start from the functions that were running (i)'},
  {name: 'sandwich', text: 'Sandwich', title: 'The callers, callees and hot lines of one function (s)'},
  {name: 'functions', text: 'Functions', title: 'Self and total of each function (h)'},
  {name: 'modules', text: 'Modules', title: 'Self and total of each module (m)'},
  {name: 'inputs', text: 'Inputs', title: 'What this was made from, and what was found in it'},
];

/** @param {State} state */
export function tabOf({view, inverted}) {
  return TABS.slice(2).some(({name}) => name === view) ? view : inverted ? 'inverted' : 'graph';
}

/** @param {Scene} scene @param {string} name */
export function openTab(scene, name) {
  const {state} = scene;
  const inverted = name === 'inverted' ? '1' : '';
  if (name === 'sandwich' && !state.view && state.zoom) scene.openSandwich(scene.zoomed.func);
  else if (name !== 'graph' && name !== 'inverted') scene.go({view: name});
  else {
    scene.go(Boolean(inverted) === Boolean(state.inverted) ? {view: ''} : {view: '', inverted, zoom: '', magnify: ''});
  }
}

export class Toolbar {
  #memo = new Memo();
  matched = element('output', 'matched');

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    const {measures} = scene.profile;
    this.tabs = TABS.map(({name, text, more, title}) =>
      element(
        'button',
        {type: 'button', value: name, title, onclick: () => openTab(scene, name)},
        text,
        more && element('span', 'optional', more),
      ),
    );
    this.event = menu(
      'Event',
      (event) => scene.go({event, magnify: ''}),
      measures.map(({key, event, onlyIn}) => [key, onlyIn ? `${event.name} (${onlyIn} only)` : event.name]),
    );
    this.event.disabled = measures.length < 2;
    this.thread = menu('Thread', (thread) => scene.go({thread, magnify: ''}));
    this.waits = menu('Running or waiting', (state) => scene.go({state, magnify: ''}), [
      ['', 'Running and waiting'],
      ['running', 'Running only'],
      ['waiting', 'Waiting only'],
    ]);
    this.widths = menu('Widths', (widths) => scene.go({widths, magnify: ''}), [
      ['', 'Widths: base + new'],
      ['new', 'Widths: new'],
      ['base', 'Widths: base'],
    ]);
    this.normalize = button(
      'Normalise',
      "Compare shares of each side's total",
      () => scene.go({normalize: scene.normalized ? '0' : '1'}),
      'normalize',
    );
    this.search = element('input', {
      type: 'search',
      ariaLabel: 'Search',
      spellcheck: false,
      autocapitalize: 'off',
      oninput: () => scene.go({search: this.search.value, category: ''}, 'search'),
      onkeydown: ({key}) => {
        if (key === 'Enter') this.#goToMatch();
      },
    });
    this.regex = button(
      '.*',
      'Search by regular expression',
      () => scene.go({regex: scene.state.regex ? '' : '1'}),
      'regex',
    );
    this.regex.ariaLabel = 'Regular expression';
    this.choices = element('div', 'choices', this.event, this.thread, this.waits, this.widths, this.normalize);
    this.element = element(
      'div',
      'toolbar',
      element('nav', {ariaLabel: 'Views'}, ...this.tabs),
      this.matched,
      element('div', 'search', this.search, this.regex),
    );
  }

  render() {
    const {scene} = this;
    const {state, measure, figures, kinds, search} = scene;
    const {waits} = scene.filter;
    for (const tab of this.tabs) tab.ariaCurrent = tab.value === tabOf(state) ? 'page' : null;
    this.event.value = measure.key;
    this.#memo.of('threads', [measure, scene.thread], () => this.#listThreads());
    this.waits.hidden = !kinds.waiting || !kinds.running;
    this.waits.value = waits === undefined ? '' : state.state;
    this.widths.hidden = this.normalize.hidden = !figures.compared;
    this.widths.value = /^(base|new)$/.test(state.widths) ? state.widths : '';
    this.normalize.ariaPressed = String(figures.byShare);
    this.normalize.disabled = Boolean(measure.comparison?.unlike);
    if (this.search.value !== state.search) this.search.value = state.search;
    this.search.placeholder = `${state.regex ? 'Pattern' : 'Search'}  ( / )`;
    this.search.ariaInvalid = search.error ? 'true' : null;
    this.regex.ariaPressed = String(Boolean(state.regex));
    this.#memo.of('matched', [search, figures, state.zoom, state.inverted, state.view], () => {
      this.matched.textContent = this.matched.title = search.error ?? this.#describeMatches();
    });
  }

  #goToMatch() {
    const {scene} = this;
    const {matches} = scene.search;
    if (!matches?.functionCount(scene.weights)) return;
    const box = !scene.state.view && matches.widest(scene.graph);
    if (box) scene.go({zoom: scene.graph.pathOf(box), magnify: ''});
    else if (scene.state.view === 'sandwich') scene.openSandwich(0);
  }

  #describeMatches() {
    const {scene} = this;
    const {weights, figures, state} = scene;
    const {matches} = scene.search;
    if (!matches || state.view === 'modules') return '';
    const count = matches.functionCount(weights);
    if (!count) return 'No match';
    const sum = matches.sum(weights);
    const found = `${plural(count, 'function')} matched`;
    if (figures.compared) return `${found}: ${figures.share(sum, 'base')} of base, ${figures.share(sum)} of new`;
    const inZoom =
      !state.view && scene.zoomed.parent && formatShare(matches.sum(scene.zoomedWeights).now, scene.zoomed.sum.now);
    return `${found}: ${figures.share(sum)} of all${inZoom ? `, ${inZoom} of the zoom` : ''}`;
  }

  /** Each thread of the event, and each process that has several. */
  #listThreads() {
    const {processes, thread: chosen} = this.scene;
    const whole = processes.reduce((sum, {weight}) => sum + weight, 0);
    /** @param {string} label @param {{key: string, weight: number}} choice */
    const option = (label, {key, weight}) => new Option(`${label} (${formatShare(weight, whole)})`, key);
    const options = processes.flatMap(
      /** @returns {HTMLElement[]} */ (process) => {
        const threads = process.threads.map((thread) => option(choiceLabel(thread), thread));
        const label = choiceLabel(process);
        if (processes.length === 1) return threads;
        return [
          fill(element('optgroup', {label}), [threads.length > 1 && option(`All of ${label}`, process), ...threads]),
        ];
      },
    );
    fill(this.thread, [new Option('All threads', ''), ...options]).value = chosen?.key ?? '';
    if (chosen && this.thread.value !== chosen.key) {
      this.thread.add(new Option(choiceLabel(chosen), chosen.key, true, true));
    }
    this.thread.hidden = this.thread.length < 3 && !chosen;
  }
}
