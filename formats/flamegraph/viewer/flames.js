// A flame graph that answers to the mouse, to touch and to the keyboard. What a zoom means is its owner's business.

import {button, clamp, definitions, element, fill} from './dom.js';
import {formatShare, plural} from './figures.js';
import {FlameCanvas} from './flame_canvas.js';
import {CATEGORIES} from './palette.js';
/** @import {Cell} from './flame_canvas.js' */
/** @import {Box, Graph} from './graph.js' */
/** @import {Scene} from './scene.js' */

const DRAG_PIXELS = 5;
const LONGEST_TOOLTIP_NAME = 1200;

/**
 * @typedef {object} FlameOptions
 * @property {string} label
 * @property {string} hint What a click does.
 * @property {boolean} [upwards]
 * @property {(box: Box, part?: number[]) => void} onZoom `part` is as for FlameCanvas.show().
 * @property {(box: Box) => void} [onClick] If that is not to zoom.
 * @property {(narrowCount: number) => void} [onLayout]
 */

/** @param {Graph} graph @param {Box} box */
function describeBox(graph, box) {
  const {figures} = graph;
  const {functions} = graph.weights.profile;
  const {func, parent, sum} = box;
  const self = graph.ofCallers ? undefined : graph.selfOf(box);
  const rows = [];
  if (self?.now || self?.base) {
    rows.push(['Self', (figures.compared ? '' : `${figures.share(self)} · `) + figures.detail(self)]);
  }
  if (parent?.func && !figures.compared) {
    rows.push([graph.ofCallers ? 'Of callee' : 'Of caller', formatShare(box.width, parent.width)]);
  }
  if (func) {
    rows.push(['Module', functions.moduleOf(func).path], ['File', functions.fileOf(func)]);
    rows.push(['Category', CATEGORIES[functions.category[func]].name]);
  }
  return [
    element('b', 'name', functions.names[func].slice(0, LONGEST_TOOLTIP_NAME)),
    element('p', 'figure', element('strong', {}, figures.headline(sum)), ` ${figures.detail(sum)}`),
    definitions(rows),
  ];
}

export class Flames {
  tooltip = element('div', {className: 'tooltip', role: 'tooltip', hidden: true});
  actions = element('div', {className: 'actions', role: 'menu', hidden: true, tabIndex: -1});

  /** @param {Scene} scene @param {FlameOptions} options @param {AbortSignal} signal */
  constructor(scene, options, signal) {
    this.scene = scene;
    this.options = options;
    this.view = new FlameCanvas(Boolean(options.upwards), options.onLayout ?? (() => {}), signal);
    this.element = element('div', 'graph', this.view.scroller, this.tooltip, this.actions);
    Object.assign(this.view.scroller, {
      tabIndex: 0,
      role: 'application',
      ariaLabel: `${options.label}. The arrow keys move the zoom, and Enter shows its callers and callees.`,
    });
    this.view.scroller.onkeydown = (event) => this.#press(event);
    this.actions.addEventListener('focusout', ({relatedTarget}) => {
      this.actions.hidden = !(relatedTarget instanceof Node && this.actions.contains(relatedTarget));
    });
    this.#listenToPointers();
  }

  /** @param {Graph} graph @param {Box} focus @param {number[]} [part] */
  show(graph, focus, part) {
    this.#hover(undefined);
    this.view.show({graph, focus, palette: this.scene.palette, matches: this.scene.search.matches}, part);
  }

  /** Returns whether the key meant anything. @param {string} key */
  press(key) {
    if (!this.view.shown) return false;
    const {graph, focus} = this.view.shown;
    const siblings = focus.parent?.children ?? [];
    const {width} = this.view;
    const zoomTo = (/** @type {Box | null | undefined} */ box) => box && this.options.onZoom(box);
    const [inwards, outwards] = this.options.upwards ? ['ArrowDown', 'ArrowUp'] : ['ArrowUp', 'ArrowDown'];
    if (key === inwards) zoomTo(focus.parent);
    else if (key === outwards) zoomTo(graph.children(focus)[0]);
    else if (key === 'ArrowLeft') zoomTo(siblings[siblings.indexOf(focus) - 1]);
    else if (key === 'ArrowRight') zoomTo(siblings[siblings.indexOf(focus) + 1]);
    else if (key === '+' || key === '=') this.#move(1.5, width / 2, 0);
    else if (key === '-') this.#move(1 / 1.5, width / 2, 0);
    else if (key === 'Enter') this.scene.openSandwich(focus.func);
    else return false;
    return true;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key)) event.preventDefault();
  }

  /**
   * The zoom goes to the deepest box, from the focus up, that still fills the view.
   * @param {number} factor
   * @param {number} aroundX
   * @param {number} byX
   */
  #move(factor, aroundX, byX) {
    if (!this.view.shown) return;
    const [from, span] = this.view.partAfter(factor, aroundX, byX);
    const slack = span / this.view.width;
    const whole = this.view.shown.graph.root.width;
    let box = this.view.shown.focus;
    while (box.parent && (box.x / whole > from + slack || (box.x + box.width) / whole < from + span - slack)) {
      box = box.parent;
    }
    this.options.onZoom(box, [from, span]);
  }

  /** @param {Cell} cell */
  #click({box, narrow}) {
    if (!narrow) return (this.options.onClick ?? this.options.onZoom)(box);
    const whole = this.view.shown?.graph.root.width ?? 1;
    const last = narrow[narrow.length - 1];
    this.options.onZoom(box, [narrow[0].x / whole, (last.x + last.width - narrow[0].x) / whole]);
  }

  #listenToPointers() {
    const {canvas} = this.view;
    const cellUnder = (/** @type {MouseEvent} */ event) => this.view.cellAt(event.offsetX, event.offsetY);
    /** @type {Map<number, number>} Where each pointer that is down was last. */
    const down = new Map();
    let dragged = false;
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      dragged = down.size > 0;
      down.set(event.pointerId, event.offsetX);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointercancel = ({pointerId}) => down.delete(pointerId);
    canvas.onpointerup = (event) => {
      const cell = cellUnder(event);
      if (down.delete(event.pointerId) && cell && !dragged) this.#click(cell);
    };
    canvas.onpointermove = (event) => {
      const before = down.get(event.pointerId);
      const x = event.offsetX;
      dragged ||= before !== undefined && Math.abs(x - before) > DRAG_PIXELS;
      if (before === undefined || !dragged) {
        return event.pointerType === 'touch' || this.#hover(cellUnder(event), event);
      }
      const other = [...down].find(([id]) => id !== event.pointerId)?.[1];
      down.set(event.pointerId, x);
      if (other === undefined) this.#move(1, 0, x - before);
      else this.#move(Math.max(Math.abs(x - other), 20) / Math.max(Math.abs(before - other), 20), other, 0);
    };
    canvas.onpointerleave = () => this.#hover(undefined);
    canvas.oncontextmenu = (event) => {
      const cell = cellUnder(event);
      if (!cell?.box.func || cell.narrow) return;
      event.preventDefault();
      down.clear(); // A long press is no tap.
      this.#offerActions(cell.box, event);
    };
    canvas.addEventListener(
      'wheel',
      (event) => {
        const magnifies = event.ctrlKey || event.metaKey;
        if (!magnifies && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return this.#hover(undefined);
        event.preventDefault();
        if (magnifies) this.#move(Math.exp(-clamp(event.deltaY, -40, 40) / 100), event.offsetX, 0);
        else this.#move(1, 0, -event.deltaX);
      },
      {passive: false},
    );
  }

  /** @param {Cell | undefined} cell @param {MouseEvent} [pointer] */
  #hover(cell, pointer) {
    const {view, tooltip} = this;
    tooltip.hidden = !cell || !this.actions.hidden;
    view.canvas.style.cursor = cell ? 'pointer' : '';
    if (cell !== view.hovered && cell && view.shown) {
      const {graph} = view.shown;
      const together = cell.narrow?.reduce((sum, {width}) => sum + width, 0) ?? 0;
      fill(
        tooltip,
        cell.narrow
          ? [
              element('b', 'name', plural(cell.narrow.length, 'narrow subtree')),
              element('p', 'hint', `${formatShare(together, graph.root.width)} of the width. Click to zoom in.`),
            ]
          : [...describeBox(graph, cell.box), element('p', 'hint', this.options.hint)],
      );
    }
    if (cell !== view.hovered) view.repaint();
    view.hovered = cell;
    if (cell && pointer) this.#place(tooltip, pointer, 14);
  }

  /** @param {Box} box @param {MouseEvent} pointer */
  #offerActions(box, pointer) {
    const {scene, actions} = this;
    const name = scene.profile.functions.names[box.func];
    /** @param {string} text @param {() => void} act */
    const action = (text, act) =>
      Object.assign(
        button(text, '', () => {
          this.view.scroller.focus();
          act();
        }),
        {role: 'menuitem'},
      );
    fill(actions, [
      action('Callers, callees and lines', () => scene.openSandwich(box.func)),
      action('Zoom to this box', () => this.options.onZoom(box)),
      action('Search for this function', () => scene.go({search: name, regex: '', category: ''})),
      navigator.clipboard && action('Copy the name', () => navigator.clipboard.writeText(name)),
    ]).hidden = false;
    this.#hover(undefined);
    this.#place(actions, pointer, 2);
    actions.focus();
  }

  /** @param {HTMLElement} popup @param {MouseEvent} pointer @param {number} gap */
  #place(popup, {clientX, clientY}, gap) {
    const {offsetWidth, offsetHeight} = popup;
    const fitsBelow = clientY + gap + offsetHeight < innerHeight;
    popup.style.left = `${Math.max(4, Math.min(clientX + gap, innerWidth - offsetWidth - 8))}px`;
    popup.style.top = `${fitsBelow ? clientY + gap : Math.max(4, clientY - gap - offsetHeight)}px`;
  }
}
