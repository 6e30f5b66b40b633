// The flame graph of all samples, with a bar that tells of the zoom, and a legend.

import {button, element, fill, swatch} from './dom.js';
import {formatShare, plural} from './figures.js';
import {Flames} from './flames.js';
import {CATEGORIES} from './palette.js';
import {Memo} from './scene.js';
/** @import {Box} from './graph.js' */
/** @import {Scene} from './scene.js' */
/** @import {Sum} from './weights.js' */

export class GraphView {
  #memo = new Memo();
  focus = element('output', 'focus');
  legend = element('div', 'legend');
  narrow = element('span', 'narrow');

  /** @param {Scene} scene @param {AbortSignal} signal */
  constructor(scene, signal) {
    this.scene = scene;
    this.flames = new Flames(
      scene,
      {
        label: 'Flame graph',
        hint: 'Click to zoom · right-click for callers and callees',
        onZoom: (box, part) => this.#zoom(box, part),
        onLayout: (count) => (this.narrow.textContent = count ? `${plural(count, 'subtree')} too narrow to draw` : ''),
      },
      signal,
    );
    this.reset = button(
      'Reset zoom',
      'Zoom out (Esc)',
      () => {
        this.flames.view.scroller.focus();
        scene.go({zoom: '', magnify: ''});
      },
      'reset',
    );
    this.sandwich = button(
      'Callers and callees',
      'Of the function that is zoomed to (Enter)',
      () => scene.openSandwich(scene.zoomed.func),
      'open-sandwich',
    );
    this.element = element(
      'div',
      'view graph-view',
      element('div', 'bar', this.focus, element('div', 'buttons', this.sandwich, this.reset)),
      this.flames.element,
      element('footer', {}, this.legend, this.narrow),
    );
  }

  /** @param {Box} box @param {number[]} [part] */
  #zoom(box, part) {
    const magnify = part && part[1] < 1 ? [part[0], part[0] + part[1]].map((edge) => +edge.toPrecision(12)).join() : '';
    this.scene.go({zoom: this.scene.graph.pathOf(box), magnify}, part && 'magnify');
  }

  render() {
    const {graph, zoomed, figures, palette, state} = this.scene;
    const {functions} = this.scene.profile;
    const {sum, func} = zoomed;
    const [from, to] = state.magnify.split(',').map(Number);
    const isMagnified = from >= 0 && from < to && to <= 1 + 1e-9;
    this.flames.show(graph, zoomed, isMagnified ? [from, to - from] : undefined);
    this.reset.disabled = !state.zoom && !isMagnified;
    this.sandwich.disabled = !func;
    this.#memo.of('focus', [zoomed], () =>
      fill(this.focus, [
        element('b', {className: 'name', title: functions.names[func]}, functions.shortNames[func]),
        element('span', 'figure', element('strong', {}, figures.headline(sum)), ` ${figures.detail(sum)}`),
      ]),
    );
    this.#memo.of('legend', [figures, palette], () => fill(this.legend, this.#keys()));
    for (const key of this.legend.querySelectorAll('button')) key.ariaPressed = String(key.value === state.category);
  }

  #keys() {
    const {scene} = this;
    const {weights, figures, palette} = scene;
    const {functions, tree} = scene.profile;
    const {whole} = weights;
    const waiting =
      whole.waiting > 0 &&
      element(
        'span',
        'waiting',
        swatch(palette.waiting, 'swatch striped'),
        figures.compared ? 'Waiting' : `Waiting ${formatShare(whole.waiting, whole.now)}`,
      );
    if (figures.compared) {
      return [
        element('span', {}, swatch(palette.change(1)), 'Grew'),
        element('span', {}, swatch(palette.change(-1)), 'Shrank'),
        element('span', {}, swatch(palette.dimmed), figures.comparison ? '~ Within noise' : 'Same'),
        waiting,
      ];
    }
    const {self, total} = weights.by(CATEGORIES.length, (node) => functions.category[tree.func[node]]);
    const running = (/** @type {Sum} */ sum) => formatShare(sum.now - sum.waiting, whole.now);
    return [
      ...CATEGORIES.map(
        ({name}, index) =>
          total.has(index) &&
          element(
            'button',
            {
              type: 'button',
              value: name,
              title: 'The share in which such code was running. Click to highlight.',
              onclick: () => scene.go({category: scene.state.category === name ? '' : name, search: ''}),
            },
            swatch(palette.category(index)),
            `${name} ${running(self.at(index))}`,
          ),
      ),
      waiting,
    ];
  }
}
