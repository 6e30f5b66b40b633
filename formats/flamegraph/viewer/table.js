// A table of costs that sorts by any column: of functions, modules, callers, callees or lines.
//
// A profile may have a hundred thousand functions, so rows become elements only as they are scrolled to.

import {element, fill, swatch} from './dom.js';
/** @import {Child} from './dom.js' */
/** @import {Figures} from './figures.js' */
/** @import {Scene} from './scene.js' */
/** @import {Sum} from './weights.js' */

const ROWS_AT_A_TIME = 100;

/** @typedef {{id: number, self: Sum, total: Sum}} Row */
/**
 * @typedef {object} TableColumn
 * @property {string} key Its name in the address, if it can be sorted by.
 * @property {string} title
 * @property {string} className
 * @property {(row: Row) => number | string} value To sort by. At first, numbers fall and texts rise.
 * @property {(row: Row) => Child[]} cell
 */

/** @param {number} fraction @param {string} text */
function withBar(fraction, text, className = 'meter') {
  const made = element('span', className, text);
  made.style.setProperty('--fraction', String(Math.min(1, fraction)));
  return made;
}

/**
 * Share and amount; or in a comparison the change, with `~` for noise, and both sides.
 * @param {Figures} figures
 * @param {'self' | 'total'} key
 * @returns {TableColumn[]}
 */
export function costColumns(figures, key, brief = false) {
  const title = key === 'self' ? 'Self' : 'Total';
  if (!figures.compared) {
    const value = (/** @type {Row} */ row) => row[key].now;
    return [
      {
        key,
        title: `${title} %`,
        className: 'number',
        value,
        cell: (row) => [withBar(row[key].now / figures.whole.now, figures.share(row[key]))],
      },
      {key: `${key}-amount`, title, className: 'number optional', value, cell: (row) => [figures.exact(row[key].now)]},
    ];
  }
  /** @param {'base' | 'now'} side @param {string} name @returns {TableColumn} */
  const sideColumn = (side, name) => ({
    key: `${key}-${name.toLowerCase()}`,
    title: name,
    className: 'number optional quiet',
    value: (row) => row[key][side],
    cell: (row) => [figures.side(row[key], side, true)],
  });
  /** @param {Sum} sum */
  const changeCell = (sum) => {
    const change = figures.change(sum);
    const text = figures.formatChange(sum, true);
    if (!sum.base && !sum.now) return element('span', 'quiet', '–');
    if (figures.isNoise(sum)) return element('span', {className: 'noise', title: 'Within sampling noise'}, `~ ${text}`);
    return element('span', !change ? 'quiet' : change > 0 ? 'grew' : 'shrank', text);
  };
  return [
    {
      key,
      title: `${title} change`,
      className: 'number',
      value: (row) => Math.abs(figures.change(row[key])),
      cell: (row) => [changeCell(row[key])],
    },
    ...(brief ? [] : [sideColumn('base', 'Base'), sideColumn('now', 'New')]),
  ];
}

/**
 * The part of the total that is waiting, where there is running too.
 * @param {Figures} figures
 * @returns {TableColumn[]}
 */
export function waitingColumns(figures) {
  const {waiting, now} = figures.whole;
  if (figures.compared || !waiting || waiting === now) return [];
  return [
    {
      key: 'waiting',
      title: 'Waiting',
      className: 'number optional',
      value: ({total}) => total.waiting,
      cell: ({total}) => [withBar(total.waiting / total.now, figures.exact(total.waiting), 'meter waiting')],
    },
  ];
}

/** A row's id is a function, and its name opens that function's sandwich. @param {Scene} scene @returns {TableColumn} */
export function functionColumn(scene, title = 'Function') {
  const {names, shortNames} = scene.profile.functions;
  return {
    key: 'name',
    title,
    className: 'text main',
    value: ({id}) => shortNames[id].toLowerCase(),
    cell: ({id}) => [
      element(
        'button',
        {type: 'button', className: 'link', title: names[id], onclick: () => scene.openSandwich(id)},
        swatch(scene.palette.function(id)),
        element('span', 'name', shortNames[id]),
      ),
    ],
  };
}

export class Table {
  head = element('tr');
  body = element('tbody');
  /** @type {Row[]} */
  #rows = [];
  /** @type {TableColumn[]} */
  #columns = [];

  /** @param {string} label @param {(sort: string) => void} onSort */
  constructor(label, onSort) {
    this.onSort = onSort;
    this.empty = element('p', 'empty');
    this.element = element(
      'div',
      'table',
      element('table', {ariaLabel: label}, element('thead', {}, this.head), this.body),
      this.empty,
    );
    this.element.onscroll = () => {
      const {scrollTop, scrollHeight, clientHeight} = this.element;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.#addRows();
    };
    this.body.onclick = ({target}) => {
      const isPlain = target instanceof Element && !target.closest('button') && getSelection()?.isCollapsed !== false;
      if (isPlain) target.closest('tr')?.querySelector('button')?.click();
    };
    this.body.onkeydown = (event) => this.#press(event);
  }

  /**
   * @param {TableColumn[]} columns
   * @param {Row[]} rows
   * @param {string} sort A column's key, after a "-" for the other order. The first column, if it is none.
   * @param {string} whenEmpty
   */
  show(columns, rows, sort, whenEmpty) {
    const isReversed = sort.startsWith('-');
    const by = columns.find(({key}) => key === sort.slice(+isReversed)) ?? columns[0];
    const falls = by.className.includes('number') !== isReversed;
    const focused = [...this.head.querySelectorAll('button')].findIndex(
      (heading) => heading === document.activeElement,
    );
    const size = (/** @type {Row} */ {total}) => total.base + total.now;
    this.#columns = columns;
    this.#rows = rows
      .map((row) => ({row, value: by.value(row)}))
      .sort((a, b) => (a.value === b.value ? size(b.row) - size(a.row) : a.value < b.value === falls ? 1 : -1))
      .map(({row}) => row);
    fill(
      this.head,
      columns.map((column) =>
        element(
          'th',
          {
            className: column.className,
            scope: 'col',
            ariaSort: column !== by ? null : falls ? 'descending' : 'ascending',
          },
          element(
            'button',
            {type: 'button', onclick: () => this.onSort((column === by && !isReversed ? '-' : '') + column.key)},
            column.title,
          ),
        ),
      ),
    );
    this.head.querySelectorAll('button')[focused]?.focus();
    this.body.replaceChildren();
    this.element.scrollTop = 0;
    this.empty.textContent = rows.length ? '' : whenEmpty;
    this.#addRows();
  }

  /** Tab stops at the first row alone, and the arrow keys go on from there. */
  #addRows() {
    const done = this.body.rows.length;
    for (const row of this.#rows.slice(done, done + ROWS_AT_A_TIME)) {
      const made = element(
        'tr',
        {},
        ...this.#columns.map(({className, cell}) => element('td', className, ...cell(row))),
      );
      for (const link of made.querySelectorAll('button')) link.tabIndex = this.body.firstChild ? -1 : 0;
      this.body.append(made);
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const row = event.target instanceof Element ? event.target.closest('tr') : null;
    if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
    if (!row?.nextElementSibling) this.#addRows();
    (event.key === 'ArrowDown' ? row?.nextElementSibling : row?.previousElementSibling)
      ?.querySelector('button')
      ?.focus();
    event.preventDefault();
  }
}
