// One function, wherever it was called: its callers above it, its callees below, and its hot lines.
//
// In a recursion the outermost call stands for the sample, so both graphs are as wide as the function's total.

import {element, fill, swatch} from './dom.js';
import {Flames} from './flames.js';
import {Graph} from './graph.js';
import {Memo} from './scene.js';
import {Table, costColumns, functionColumn} from './table.js';
import {rowsOf} from './table_view.js';
/** @import {Box} from './graph.js' */
/** @import {Scene} from './scene.js' */
/** @import {Row, TableColumn} from './table.js' */
/** @import {Sum} from './weights.js' */

/** A titled table that keeps its own order. */
class Panel {
  /** @type {[TableColumn[], Row[], string]} */
  #content = [[], [], ''];

  /** @param {string} title @param {string} sort */
  constructor(title, sort) {
    this.sort = sort;
    this.table = new Table(title, (chosen) => {
      this.sort = chosen;
      this.show(...this.#content);
    });
    this.element = element('section', 'panel', element('h3', {}, title), this.table.element);
  }

  /** @param {TableColumn[]} columns @param {Row[]} rows @param {string} whenEmpty */
  show(columns, rows, whenEmpty) {
    this.#content = [columns, rows, whenEmpty];
    this.element.classList.toggle('is-empty', !rows.length);
    this.table.show(columns, rows, this.sort, whenEmpty);
  }
}

/** The callers or the callees, as a graph and as a list of the direct ones. */
class Half {
  #memo = new Memo();
  /** @type {{graph: Graph, box: Box, part?: number[]} | undefined} */
  #zoom;

  /** @param {Scene} scene @param {boolean} ofCallers @param {AbortSignal} signal */
  constructor(scene, ofCallers, signal) {
    this.scene = scene;
    this.ofCallers = ofCallers;
    this.panel = new Panel(ofCallers ? 'Callers' : 'Callees', 'total');
    this.flames = new Flames(
      scene,
      {
        label: ofCallers ? 'Graph of callers' : 'Graph of callees',
        hint: 'Click for its callers and callees',
        upwards: ofCallers,
        onClick: (box) => (box.parent ? scene.openSandwich(box.func) : this.#zoomTo(box)),
        onZoom: (box, part) => this.#zoomTo(box, part),
      },
      signal,
    );
    this.flames.element.classList.add(ofCallers ? 'callers' : 'callees');
  }

  /** @param {Box} box @param {number[]} [part] */
  #zoomTo(box, part) {
    if (!this.#zoom) return;
    this.#zoom = {graph: this.#zoom.graph, box, part};
    this.flames.show(this.#zoom.graph, box, part);
  }

  /** @param {number} func */
  render(func) {
    const {scene, ofCallers} = this;
    const {weights, figures, palette} = scene;
    const graph = this.#memo.of('graph', [figures, func], () => new Graph(weights, figures, ofCallers, func));
    if (this.#zoom?.graph !== graph) this.#zoom = {graph, box: graph.root};
    this.#zoomTo(this.#zoom.box, this.#zoom.part);
    this.#memo.of('list', [graph, palette], () =>
      this.panel.show(
        [...costColumns(figures, 'total', true), functionColumn(scene)],
        graph.split(graph.root).map(({func: id, sum}) => ({id, self: sum, total: sum})),
        !graph.root.nodes.length
          ? 'It has none of the samples that are chosen.'
          : ofCallers
            ? 'Its stacks begin here.'
            : 'It calls nothing that was sampled.',
      ),
    );
  }
}

export class SandwichView {
  #memo = new Memo();
  heading = element('div', {className: 'subject', tabIndex: -1});
  lines = new Panel('Hot lines', 'total');

  /** @param {Scene} scene @param {AbortSignal} signal */
  constructor(scene, signal) {
    this.scene = scene;
    this.callers = new Half(scene, true, signal);
    this.callees = new Half(scene, false, signal);
    this.element = element(
      'div',
      'view sandwich',
      element('div', 'halves', this.callers.flames.element, this.heading, this.callees.flames.element),
      element('div', 'panels', this.callers.panel.element, this.callees.panel.element, this.lines.element),
    );
  }

  /** The one that was chosen; else, among those that the search finds, the one with most self weight. */
  #subject() {
    const {state, weights, figures} = this.scene;
    const {functions} = this.scene.profile;
    const {matches} = this.scene.search;
    return (
      functions.withKey(state.function) ||
      this.#memo.of('hottest', [figures, matches], () => {
        const size = (/** @type {Row} */ {id, self}) =>
          matches?.has(id) === false ? -1 : figures.compared ? Math.abs(figures.change(self)) : self.now;
        return rowsOf(weights.byFunction(), functions.count, () => true).reduce((a, b) => (size(b) > size(a) ? b : a))
          .id;
      })
    );
  }

  render() {
    const func = this.#subject();
    const {figures, palette} = this.scene;
    this.callers.render(func);
    this.callees.render(func);
    this.#memo.of('subject', [func, figures, palette], () => {
      this.#showHeading(func);
      this.#showLines(func);
    });
  }

  /** @param {number} func */
  #showHeading(func) {
    const {weights, figures, palette} = this.scene;
    const {functions} = this.scene.profile;
    const {self, total} = weights.byFunction();
    /** @param {string} title @param {Sum} sum */
    const figure = (title, sum) =>
      element('span', 'figure', `${title} `, element('strong', {}, figures.headline(sum)), ` ${figures.detail(sum)}`);
    const place = [functions.moduleOf(func).name, functions.fileOf(func)].filter(Boolean).join(' · ');
    fill(this.heading, [
      element(
        'h2',
        {title: functions.names[func]},
        swatch(palette.function(func)),
        element('span', 'name', functions.names[func]),
      ),
      element('p', {}, figure('Total', total.at(func)), figure('Self', self.at(func)), element('span', 'place', place)),
    ]);
  }

  /** @param {number} func */
  #showLines(func) {
    const {weights, figures} = this.scene;
    const {sites, tree, functions} = this.scene.profile;
    const count = sites.line.length;
    const rows = rowsOf(
      weights.by(count, (node) => tree.site[node]),
      count,
      (site) => sites.func[site] === func,
    );
    const file = functions.fileOf(func).replace(/^.*[/\\]/, '');
    /** @type {TableColumn} */
    const line = {
      key: 'line',
      title: 'Line',
      className: 'text main',
      value: ({id}) => sites.line[id],
      cell: ({id}) => [sites.line[id] ? `${file || 'line'}:${sites.line[id]}` : 'no line'],
    };
    this.lines.show(
      [costColumns(figures, 'self', true)[0], ...costColumns(figures, 'total', true), line],
      rows.some(({id}) => sites.line[id]) ? rows : [],
      'No source lines. They come from a binary with debug information, which --symdir finds.',
    );
  }
}
