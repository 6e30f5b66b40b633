// The table of all functions, or of all modules. A search narrows it, and it can be limited to the zoom.

import {button, element, fill} from './dom.js';
import {Figures, plural} from './figures.js';
import {Memo} from './scene.js';
import {Table, costColumns, functionColumn, waitingColumns} from './table.js';
/** @import {Scene} from './scene.js' */
/** @import {Row, TableColumn} from './table.js' */
/** @import {Module} from './types.d.ts' */
/** @import {Costs, Weights} from './weights.js' */

/** @param {Module} module */
const moduleName = ({name}) => name || '[unknown]';

/** @param {Costs} costs @param {number} count @param {(id: number) => boolean} passes @returns {Row[]} */
export function rowsOf({self, total}, count, passes) {
  const rows = [];
  for (let id = 0; id < count; id++) {
    if (total.has(id) && passes(id)) rows.push({id, self: self.at(id), total: total.at(id)});
  }
  return rows;
}

export class TableView {
  #memo = new Memo();
  summary = element('output', 'focus');
  inZoom = element('input', {type: 'checkbox'});
  zoomName = element('span', 'name');

  /** @param {Scene} scene @param {'Functions' | 'Modules'} kind */
  constructor(scene, kind) {
    this.scene = scene;
    this.kind = kind;
    this.table = new Table(kind, (sort) => scene.go({sort}));
    this.inZoom.onchange = () => scene.go({scope: this.inZoom.checked ? 'zoom' : ''});
    this.scope = element('label', 'scope', this.inZoom, this.zoomName);
    this.allModules = button('All modules', '', () => scene.go({module: ''}));
    this.element = element(
      'div',
      'view',
      element('div', 'bar', this.summary, element('div', 'buttons', this.scope, this.allModules)),
      this.table.element,
    );
  }

  render() {
    const {scene} = this;
    const {state, search, palette} = scene;
    const {functions} = scene.profile;
    const zoomed = state.zoom ? scene.zoomed.func : 0;
    const inZoom = zoomed > 0 && state.scope === 'zoom';
    const weights = inZoom ? scene.zoomedWeights : scene.weights;
    const module =
      this.kind === 'Functions' && state.module
        ? functions.modules.findIndex((each) => (each.path || moduleName(each)) === state.module)
        : -1;
    this.scope.hidden = !zoomed;
    this.inZoom.checked = inZoom;
    this.zoomName.textContent = `Only the zoom: ${functions.shortNames[zoomed]}`;
    this.allModules.hidden = module < 0;
    this.#memo.of('table', [weights, scene.figures, search, module, state.sort, palette], () => {
      // A comparison keeps the totals of its sides, since they are what it is normalised by and noise is judged on.
      const figures = scene.figures.compared ? scene.figures : new Figures(scene.measure, weights, false, '');
      const {rows, names} = this.kind === 'Functions' ? this.#functions(weights, module) : this.#modules(weights);
      const columns = [
        ...costColumns(figures, 'self'),
        ...costColumns(figures, 'total'),
        ...waitingColumns(figures),
        ...names,
      ];
      this.table.show(columns, rows, state.sort, 'Nothing matches.');
      fill(this.summary, [
        element(
          'b',
          'name',
          plural(rows.length, this.kind === 'Functions' ? 'function' : 'module') +
            (module < 0 ? '' : ` of ${moduleName(functions.modules[module])}`),
        ),
        element('span', 'figure', `${inZoom ? 'the zoom' : 'all'}: ${figures.detail(weights.whole)}`),
      ]);
    });
  }

  /** @param {Weights} weights @param {number} module @returns {{rows: Row[], names: TableColumn[]}} */
  #functions(weights, module) {
    const {functions} = this.scene.profile;
    const {matches} = this.scene.search;
    /** @type {TableColumn} */
    const modules = {
      key: 'module',
      title: 'Module',
      className: 'text optional quiet',
      value: ({id}) => functions.moduleOf(id).name,
      cell: ({id}) => [element('span', {title: functions.moduleOf(id).path}, functions.moduleOf(id).name)],
    };
    return {
      rows: rowsOf(
        weights.byFunction(),
        functions.count,
        (id) => (matches?.has(id) ?? true) && (module < 0 || functions.module[id] === module),
      ),
      names: [functionColumn(this.scene), ...(functions.modules.length > 1 ? [modules] : [])],
    };
  }

  /** @param {Weights} weights @returns {{rows: Row[], names: TableColumn[]}} */
  #modules(weights) {
    const {scene} = this;
    const {modules, module} = scene.profile.functions;
    const {func} = scene.profile.tree;
    const {test} = scene.search;
    /** @param {Module} each */
    const link = (each) =>
      element(
        'button',
        {
          type: 'button',
          className: 'link',
          title: 'List its functions',
          onclick: () => scene.go({view: 'functions', module: each.path || moduleName(each), search: ''}),
        },
        element('span', 'name', moduleName(each)),
      );
    return {
      rows: rowsOf(
        weights.by(modules.length, (node) => module[func[node]]),
        modules.length,
        (id) => !test || test(moduleName(modules[id])) || test(modules[id].path),
      ),
      names: [
        {
          key: 'name',
          title: 'Module',
          className: 'text main',
          value: ({id}) => modules[id].name.toLowerCase(),
          cell: ({id}) => [link(modules[id])],
        },
        {
          key: 'path',
          title: 'Path',
          className: 'text main optional quiet',
          value: ({id}) => modules[id].path,
          cell: ({id}) => [
            element('span', {title: modules[id].buildId && `Build id ${modules[id].buildId}`}, modules[id].path),
          ],
        },
      ],
    };
  }
}
