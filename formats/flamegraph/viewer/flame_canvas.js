// Draws the part of a graph that is in view, and finds the box at a point.
//
// The canvas is only as large as the view. It sticks to the top of an element that is as tall as the whole graph, so
// the browser does the scrolling.

import {clamp, clearedContext, element} from './dom.js';
/** @import {Box, Graph} from './graph.js' */
/** @import {Palette} from './palette.js' */
/** @import {Matches} from './search.js' */

const ROW = 20;
const MARK = 4;
const NARROWEST = 1.5;
const NARROWEST_LABEL = 28;
const ZOOM_MS = 200;
const LONGEST_LABEL = 400;

/**
 * @typedef {object} Cell A box on the screen, in pixels.
 * @property {Box} box
 * @property {Box[]} [narrow] If there are any, the cell stands for these children of `box`, too narrow to draw.
 * @property {boolean} belowMatch
 * @property {number} left
 * @property {number} right
 */

export class FlameCanvas {
  canvas = element('canvas');
  extent = element('div', 'extent', this.canvas);
  scroller = element('div', 'flames', this.extent);
  /** The part of the graph's width that is in view, in fractions of it. */
  from = 0;
  span = 1;
  width = 0;
  /** @type {Cell[][]} */
  rows = [];
  /** @type {Cell | undefined} */
  hovered;
  /** @type {{graph: Graph, focus: Box, palette: Palette, matches?: Matches} | undefined} */
  shown;
  /** @type {{end: number, start: number[], target: number[]} | undefined} */
  #zoom;
  #isPending = false;
  #moved = false;
  /** @type {Map<number, number>} By function. */
  #labelWidths = new Map();

  /**
   * @param {boolean} upwards The root is at the bottom.
   * @param {(narrowCount: number) => void} onLayout Is told how many boxes were too narrow to draw.
   * @param {AbortSignal} signal
   */
  constructor(upwards, onLayout, signal) {
    this.upwards = upwards;
    this.onLayout = onLayout;
    this.scroller.onscroll = () => this.repaint();
    const observer = new ResizeObserver(() => this.redraw());
    observer.observe(this.scroller);
    signal.addEventListener('abort', () => observer.disconnect());
  }

  /** How far the view has been scrolled away from the root. */
  get scrolled() {
    const {scrollTop, scrollHeight, clientHeight} = this.scroller;
    return this.upwards ? scrollHeight - clientHeight - scrollTop : scrollTop;
  }

  set scrolled(pixels) {
    const {scrollHeight, clientHeight} = this.scroller;
    this.scroller.scrollTop = this.upwards ? scrollHeight - clientHeight - pixels : pixels;
  }

  /**
   * Glides to another focus, and jumps to anything else.
   * @param {NonNullable<FlameCanvas['shown']>} shown
   * @param {number[]} [part] `from` and `span`, if they are not those of the focus.
   */
  show(shown, part) {
    const {focus} = shown;
    const {root} = shown.graph;
    const before = this.shown;
    const [from, span] = part ?? (root.width ? [focus.x / root.width, focus.width / root.width] : [0, 1]);
    this.shown = shown;
    if (before?.focus === focus && (this.#zoom ? !part : from === this.from && span === this.span)) {
      return this.redraw();
    }
    const glides = before?.graph === shown.graph && !part && !matchMedia('(prefers-reduced-motion: reduce)').matches;
    const y = focus.depth * ROW;
    const {scrolled} = this;
    const stays = (part && before) || (y >= scrolled && y < scrolled + this.scroller.clientHeight / 2);
    this.#zoom = {
      end: performance.now() + (glides ? ZOOM_MS : 0),
      start: [this.from, this.span, scrolled],
      target: [from, span, stays ? scrolled : Math.max(0, y - 4 * ROW)],
    };
    if (!glides) [this.from, this.span] = [from, span];
    this.redraw();
  }

  /**
   * The `from` and `span` after magnifying around a pixel, and then moving by some.
   * @param {number} factor
   * @param {number} aroundX
   * @param {number} byX
   */
  partAfter(factor, aroundX, byX) {
    const span = clamp(this.span / factor, 1e-9, 1);
    return [clamp(this.from + ((this.span - span) * aroundX - span * byX) / this.width, 0, 1 - span), span];
  }

  /** @param {number} x @param {number} y */
  cellAt(x, y) {
    const fromRoot = (this.upwards ? this.scroller.clientHeight - y : y) + this.scrolled;
    return this.rows[Math.floor(fromRoot / ROW)]?.find(({left, right}) => x >= left && x < right);
  }

  redraw() {
    this.#moved = true;
    this.repaint();
  }

  /** For when the boxes stay where they are. */
  repaint() {
    if (this.#isPending) return;
    this.#isPending = true;
    requestAnimationFrame(() => {
      const moved = this.#moved;
      this.#isPending = this.#moved = false;
      if (!this.scroller.clientWidth) return;
      if (this.#zoom) this.#stepZoom(this.#zoom);
      else if (moved) this.#layOut();
      this.#paint();
    });
  }

  /** @param {{end: number, start: number[], target: number[]}} zoom */
  #stepZoom({end, start, target}) {
    const left = (Math.max(0, end - performance.now()) / ZOOM_MS) ** 3;
    const [from, span, scrolled] = target.map((value, i) => value + (start[i] - value) * left);
    [this.from, this.span] = [from, span];
    this.#layOut();
    this.scrolled = scrolled;
    if (left) this.repaint();
    else this.#zoom = undefined;
  }

  #layOut() {
    if (!this.shown) return;
    const {graph, matches} = this.shown;
    const {root} = graph;
    const {scrolled} = this;
    const width = this.extent.clientWidth;
    const scale = width / (this.span * root.width);
    const offset = this.from * root.width;
    /** @param {Box} first @param {Box} last */
    const edges = (first, last) => ({
      left: Math.max(0, (first.x - offset) * scale),
      right: Math.min(width, (last.x + last.width - offset) * scale),
    });
    /** @param {Cell} parent */
    const cellsBeyond = ({box, belowMatch: above}) => {
      const children = graph.children(box);
      const belowMatch = above || Boolean(matches?.has(box.func));
      const cut = children.findIndex((child) => child.width * scale < NARROWEST);
      /** @type {Cell[]} */
      const cells = (cut < 0 ? children : children.slice(0, cut)).map((child) => ({
        box: child,
        belowMatch,
        ...edges(child, child),
      }));
      if (cut >= 0) {
        cells.push({
          box,
          narrow: children.slice(cut),
          belowMatch,
          ...edges(children[cut], children[children.length - 1]),
        });
      }
      return cells.filter(({left, right}) => right - left > 1e-3);
    };
    this.width = width;
    this.rows = [];
    /** @type {Cell[]} */
    let row = root.width ? [{box: root, belowMatch: false, ...edges(root, root)}] : [];
    for (; row.length; row = row.flatMap((cell) => (cell.narrow ? [] : cellsBeyond(cell)))) this.rows.push(row);
    this.extent.style.height = `${this.rows.length * ROW}px`;
    if (this.upwards) this.scrolled = scrolled;
    this.onLayout(this.rows.flat().reduce((count, {narrow}) => count + (narrow?.length ?? 0), 0));
  }

  #paint() {
    if (!this.shown) return;
    const {canvas, width, scrolled, shown} = this;
    const {clientHeight} = this.scroller;
    Object.assign(canvas.style, {width: `${width}px`, height: `${clientHeight}px`});
    const context = clearedContext(canvas, width, clientHeight);
    const stripes = context.createPattern(shown.palette.stripe, 'repeat') ?? '';
    context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = 'middle';
    const last = Math.min(this.rows.length, Math.ceil((scrolled + clientHeight) / ROW));
    for (let depth = Math.max(0, Math.floor(scrolled / ROW)); depth < last; depth++) {
      const fromRoot = Math.round(depth * ROW - scrolled);
      const y = this.upwards ? clientHeight - ROW - fromRoot : fromRoot;
      context.globalAlpha = depth < shown.focus.depth ? 0.6 : 1;
      for (const cell of this.rows[depth]) {
        if (cell.narrow) this.#paintNarrow(context, shown, cell, y);
        else this.#paintBox(context, shown, cell, y, stripes);
      }
    }
    // Matches that are out of view are marked at the edge beyond which they lie.
    context.globalAlpha = 1;
    context.fillStyle = shown.palette.match;
    for (const {box, narrow, left, right} of this.rows[last] ?? []) {
      if (!(narrow ?? [box]).some((each) => shown.matches?.within(shown.graph, each))) continue;
      context.fillRect(left, this.upwards ? 0 : clientHeight - MARK, Math.max(right - left - 1, 1), MARK);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {NonNullable<FlameCanvas['shown']>} shown
   * @param {Cell} cell
   * @param {number} y
   */
  #paintNarrow(context, {graph, palette, matches}, {narrow, belowMatch, left, right}, y) {
    const holdsMatch = matches && !belowMatch && narrow?.some((box) => matches.within(graph, box));
    context.fillStyle = holdsMatch ? palette.match : palette.dimmed;
    context.fillRect(left, this.upwards ? y + ROW - 6 : y, Math.max(right - left - 0.5, holdsMatch ? 1 : 0), 5);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {NonNullable<FlameCanvas['shown']>} shown
   * @param {Cell} cell
   * @param {number} y
   * @param {CanvasPattern | string} stripes
   */
  #paintBox(context, {graph, palette, matches}, {box, left, right}, y, stripes) {
    const {sum, func} = box;
    const {figures} = graph;
    const dimmed = matches && !matches.has(func);
    const snap = (/** @type {number} */ x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
    const x = snap(left);
    const width = snap(right) - x - (right - left > 4 ? 1 : 0);
    /** @param {CanvasPattern | string} style @param {number} from @param {number} to In fractions of the box. */
    const fillPart = (style, from, to) => {
      context.fillStyle = style;
      context.beginPath();
      context.roundRect(x + width * from, y, width * (to - from), ROW - 1, width > 8 && to - from === 1 ? 2 : 0);
      context.fill();
    };
    const colour = !matches ? palette.of(figures, func, sum) : dimmed ? palette.dimmed : palette.match;
    const running = 1 - sum.waiting / (sum.base + sum.now);
    fillPart(colour, 0, running);
    if (sum.waiting) {
      fillPart(matches || figures.compared ? colour : palette.waiting, running, 1);
      fillPart(stripes, running, 1);
    }
    if (box === this.hovered?.box && !this.hovered.narrow) {
      context.strokeStyle = palette.text;
      context.strokeRect(x + 0.5, y + 0.5, width - 1, ROW - 2);
    }
    if (width < NARROWEST_LABEL) return;
    const mark =
      figures.compared && figures.change(sum) && figures.isNoise(sum) && width > 2 * NARROWEST_LABEL ? '~ ' : '';
    context.fillStyle = dimmed ? palette.dimmedText : palette.text;
    context.fillText(mark + this.#label(context, graph, func, width - (mark ? 20 : 8)), x + 4, y + ROW / 2, width - 6);
  }

  /**
   * A function has the same label at every zoom, and as much of it as fits.
   * @param {CanvasRenderingContext2D} context
   * @param {Graph} graph
   * @param {number} func
   * @param {number} room
   */
  #label(context, graph, func, room) {
    const name = graph.weights.profile.functions.shortNames[func];
    const text = name.slice(0, LONGEST_LABEL);
    const width = this.#labelWidths.get(func) ?? context.measureText(text).width;
    this.#labelWidths.set(func, width);
    if (width <= room && text === name) return text;
    return `${text.slice(0, Math.max(1, Math.floor((text.length * (room - 10)) / width))).replace(/[\ud800-\udbff]$/, '')}…`;
  }
}
