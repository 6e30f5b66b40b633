// A strip of activity over time for each thread, on which dragging selects a range.
//
// Times count from each input's first sample, and a range has the samples from its start up to its end, both as with
// --time. A short range of a long recording is a few pixels wide, so the strips can be magnified.

import {measureActivity} from './activity.js';
import {button, clamp, clearedContext, element, fill} from './dom.js';
import {formatDuration} from './figures.js';
import {Memo} from './scene.js';
import {choiceLabel} from './threads.js';
/** @import {Activity} from './activity.js' */
/** @import {Scene} from './scene.js' */
/** @import {TickRange} from './weights.js' */

const LANES_AT_A_TIME = 24;
const COLUMN_PIXELS = 2;
const EDGE_PIXELS = 5;
const LEAST_DRAG_PIXELS = 2;
const MARK_PIXELS = 90;

/** The greatest of 1, 2, 5, 10, 20... that is at most `size`, or 1. @param {number} size */
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(Math.max(size, 1)));
  return power * ([5, 2].find((factor) => factor * power <= size) ?? 1);
}

export class Timeline {
  #memo = new Memo();
  #laneLimit = LANES_AT_A_TIME;
  ruler = element('div', 'ruler');
  lanes = element('div', 'lanes');
  selection = element('div', {className: 'selection', hidden: true});
  length = element('output', 'length');

  /** @param {Scene} scene @param {TickRange} whole @param {AbortSignal} signal */
  constructor(scene, whole, signal) {
    this.scene = scene;
    this.whole = whole;
    /** The part that the strips show. */
    this.shown = whole;
    const field = (/** @type {string} */ ariaLabel) =>
      element('input', {ariaLabel, inputMode: 'decimal', autocomplete: 'off', onchange: () => this.#takeFields()});
    this.start = field('Start of the range, in seconds');
    this.end = field('End of the range, in seconds');
    this.clear = button(
      'Clear',
      'Select all of the time',
      () => {
        this.shown = whole;
        this.start.focus();
        scene.selectRange(undefined);
      },
      'clear',
    );
    this.magnify = button(
      'Magnify',
      'Show the range across the strips, or all of the time again',
      () => {
        const {range} = scene;
        const margin = range ? (range.end - range.start) / 4 : 0;
        this.#showPart(range && this.shown === whole ? {start: range.start - margin, end: range.end + margin} : whole);
      },
      'magnify',
    );
    this.tracks = element(
      'div',
      {
        className: 'tracks',
        tabIndex: 0,
        role: 'group',
        ariaLabel: 'Activity over time. The left and right arrow keys move the range.',
      },
      this.ruler,
      this.lanes,
      element('div', 'overlay', this.selection),
    );
    this.fold = button(
      'Timeline',
      'Show or hide the strips',
      () => {
        this.tracks.hidden = !this.tracks.hidden;
        this.render();
      },
      'fold',
    );
    this.element = element(
      'section',
      'timeline',
      element(
        'div',
        'range',
        this.fold,
        element('span', 'fields', this.start, '–', this.end, 's'),
        this.length,
        this.magnify,
        this.clear,
      ),
      this.tracks,
    );
    this.#listen();
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.render()));
    observer.observe(this.ruler);
    signal.addEventListener('abort', () => observer.disconnect());
  }

  render() {
    const {scene, shown, whole} = this;
    const {range, measure, thread, palette} = scene;
    const {waits} = scene.filter;
    this.element.hidden = !scene.kinds.timed;
    this.fold.ariaExpanded = String(!this.tracks.hidden);
    this.clear.disabled = !range;
    this.magnify.disabled = !range && shown === whole;
    this.magnify.ariaPressed = String(shown !== whole);
    this.#memo.of('range', [range, shown, measure], () => this.#showRange(range));
    const width = this.ruler.clientWidth;
    if (!width) return;
    const lanes = this.#memo.of('lanes', [measure, this.#laneLimit], () => this.#makeLanes());
    const chosen = new Set(thread?.rows);
    for (const {label, rows, key, row} of lanes) {
      label.ariaPressed = String(key === (thread?.key ?? ''));
      row.classList.toggle('left-out', Boolean(thread) && !chosen.has(rows[0]));
    }
    this.#memo.of('strips', [lanes, shown, width, palette, waits], () => {
      const columns = Math.ceil(width / COLUMN_PIXELS);
      const threads = lanes.filter(({key}) => key);
      const activities = measureActivity(
        scene.profile,
        {measure, waits},
        shown,
        columns,
        threads.map(({rows}) => rows),
      );
      const peak = (/** @type {Activity} */ {running}) => running.reduce((most, height) => Math.max(most, height), 0);
      const isClock = measure.event.unit === 'nanoseconds';
      const all = activities[threads.length];
      const threadPeak = isClock ? 1 : Math.max(...activities.slice(0, -1).map(peak));
      threads.forEach(({canvas}, i) => this.#paint(canvas, activities[i], threadPeak, width));
      if (!lanes[0].key) this.#paint(lanes[0].canvas, all, Math.max(peak(all), isClock ? 1 : 0), width);
      this.#markRuler(width);
    });
  }

  #makeLanes() {
    const {scene} = this;
    const {processes} = scene;
    const threads = processes
      .flatMap((process) =>
        process.threads.map((thread) => ({
          ...thread,
          title: `${choiceLabel(thread)} of process ${choiceLabel(process)}`,
        })),
      )
      .sort((a, b) => b.weight - b.waiting - (a.weight - a.waiting));
    const all = {key: '', name: 'All threads', id: '', rows: [], title: ''};
    const lanes = [...(threads.length === 1 ? [] : [all]), ...threads.slice(0, this.#laneLimit)].map(
      ({key, name, id, rows, title}) => {
        const label = element(
          'button',
          {
            type: 'button',
            title,
            tabIndex: -1, // The menu of threads serves the keyboard.
            onclick: () => scene.go({thread: scene.state.thread === key ? '' : key}),
          },
          element('span', 'name', name || (id ? '' : 'unnamed')),
          element('span', 'quiet', id),
        );
        const canvas = element('canvas');
        return {key, rows, label, canvas, row: element('div', 'lane', label, canvas)};
      },
    );
    const {scrollTop} = this.lanes;
    fill(
      this.lanes,
      lanes.map(({row}) => row),
    ).scrollTop = scrollTop;
    this.lanes.onscroll = () => {
      if (
        threads.length <= this.#laneLimit ||
        this.lanes.scrollTop + 2 * this.lanes.clientHeight < this.lanes.scrollHeight
      ) {
        return;
      }
      this.#laneLimit += LANES_AT_A_TIME;
      this.render();
    };
    return lanes;
  }

  /** @param {HTMLCanvasElement} canvas @param {Activity} activity @param {number} peak @param {number} width */
  #paint(canvas, {running, waiting}, peak, width) {
    const {palette} = this.scene;
    const height = canvas.clientHeight;
    const context = clearedContext(canvas, width, height);
    const columns = running.length - 2;
    const step = width / columns;
    /** @param {Float64Array} heights @param {number} full */
    const outline = (heights, full) => {
      const path = new Path2D();
      for (let column = 0; column < columns; column++) {
        const size = heights[column] > full * 1e-9 ? clamp((height * heights[column]) / full, 1.5, height) : 0;
        if (size) path.rect(column * step, height - size, step, size);
      }
      return path;
    };
    const waits = outline(waiting, 1);
    for (const style of [palette.waiting, context.createPattern(palette.stripe, 'repeat') ?? '']) {
      context.fillStyle = style;
      context.fill(waits);
    }
    context.fillStyle = palette.running;
    context.fill(outline(running, peak));
  }

  /** @param {number} width */
  #markRuler(width) {
    const {start, end} = this.shown;
    const step = roundStep(((end - start) * MARK_PIXELS * 2) / width);
    const marks = [];
    for (let tick = Math.ceil(start / step) * step; this.#fractionOf(tick) * width < width - 40; tick += step) {
      marks.push(element('span', {}, `${this.scene.seconds(tick)} s`));
      marks[marks.length - 1].style.left = `${100 * this.#fractionOf(tick)}%`;
    }
    fill(this.ruler, marks);
  }

  /** @param {number} tick */
  #fractionOf(tick) {
    return (tick - this.shown.start) / (this.shown.end - this.shown.start);
  }

  /** @param {TickRange | undefined} range */
  #showRange(range) {
    const {scene, whole} = this;
    const {start, end} = range ?? whole;
    Object.assign(this.start, {value: range ? scene.seconds(start) : '', placeholder: scene.seconds(whole.start)});
    Object.assign(this.end, {value: range ? scene.seconds(end) : '', placeholder: scene.seconds(whole.end)});
    this.start.ariaInvalid = this.end.ariaInvalid = null;
    const waits = scene.kinds.waiting ? ' · a wait counts whole, at the time of its sample' : '';
    this.length.textContent = range
      ? `${formatDuration((end - start) * scene.profile.tickNs)} selected${waits}`
      : 'Drag on a strip to select a range';
    this.selection.hidden = !range;
    const [left, right] = [start, end].map((tick) => clamp(this.#fractionOf(tick), -0.01, 1.01));
    Object.assign(this.selection.style, {left: `${100 * left}%`, width: `${100 * (right - left)}%`});
  }

  /** @param {TickRange} part */
  #showPart({start, end}) {
    const {whole} = this;
    const length = Math.max(end - start, 10);
    const from = clamp(start, whole.start, whole.end - length);
    this.shown = length >= whole.end - whole.start ? whole : {start: from, end: from + length};
    this.render();
  }

  #takeFields() {
    const {scene, whole} = this;
    const texts = [this.start, this.end].map(({value}) => value.trim().replace(',', '.'));
    const [start, end] = texts.map((text, i) =>
      text ? Math.round((Number(text) * 1e9) / scene.profile.tickNs) : i ? whole.end : whole.start,
    );
    if (start >= 0 && start < end && end < Infinity) {
      const typed = texts.map((text, i) => text && scene.seconds(i ? end : start));
      scene.selectRange(texts.some(Boolean) ? {start, end} : undefined);
      [this.start.value, this.end.value] = typed;
      this.start.ariaInvalid = this.end.ariaInvalid = null;
    } else {
      this.start.ariaInvalid = this.end.ariaInvalid = 'true';
      this.length.textContent = 'Give seconds, and a start before the end';
    }
  }

  /** Dragging selects round times, as fine as a pixel allows. @param {MouseEvent} event */
  #tickAt({clientX}) {
    const {left, width} = this.ruler.getBoundingClientRect();
    const {start, end} = this.shown;
    const step = roundStep((end - start) / width);
    const tick = start + (end - start) * clamp((clientX - left) / width, 0, 1);
    return (tick >= end ? Math.ceil : tick <= start ? Math.floor : Math.round)(tick / step) * step;
  }

  #listen() {
    const {tracks, scene} = this;
    tracks.onpointerdown = (event) => {
      const isOnStrip = event.target instanceof Element && event.target.closest('canvas, .ruler');
      if (isOnStrip && !event.button) this.#drag(event);
    };
    tracks.addEventListener(
      'wheel',
      (event) => {
        const magnifies = event.ctrlKey || event.metaKey;
        const {start, end} = this.shown;
        if (!magnifies && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
        event.preventDefault();
        const factor = magnifies ? Math.exp(clamp(event.deltaY, -40, 40) / 100) : 1;
        const around = this.#tickAt(event);
        const from = around - (around - start) * factor + ((end - start) * event.deltaX) / this.ruler.clientWidth;
        this.#showPart({start: from, end: from + (end - start) * factor});
      },
      {passive: false},
    );
    tracks.onkeydown = (event) => {
      const {range} = scene;
      const {whole} = this;
      const direction = event.key === 'ArrowLeft' ? -1 : event.key === 'ArrowRight' ? 1 : 0;
      if (!direction || event.altKey) return;
      event.preventDefault();
      const length = range ? range.end - range.start : roundStep((whole.end - whole.start) / 10);
      const start = range ? clamp(range.start + direction * length, 0, whole.end - 1) : whole.start;
      scene.selectRange({start, end: start + length}, 'range');
    };
  }

  /** Near an edge of the range, moves that edge. A mere click selects all of the time. @param {PointerEvent} down */
  #drag(down) {
    const {tracks, scene} = this;
    const {range} = scene;
    const {left, width} = this.ruler.getBoundingClientRect();
    const isNear = (/** @type {number} */ tick) =>
      Math.abs(left + this.#fractionOf(tick) * width - down.clientX) <= EDGE_PIXELS;
    const fixed =
      range && isNear(range.end) ? range.start : range && isNear(range.start) ? range.end : this.#tickAt(down);
    /** @type {TickRange | undefined} */
    let dragged;
    tracks.setPointerCapture(down.pointerId);
    tracks.onpointermove = (event) => {
      if (!dragged && Math.abs(event.clientX - down.clientX) < LEAST_DRAG_PIXELS) return;
      const tick = this.#tickAt(event);
      const start = Math.min(fixed, tick);
      this.#showRange((dragged = {start, end: Math.max(fixed, tick, start + 1)}));
    };
    tracks.onpointerup = tracks.onpointercancel = ({type}) => {
      tracks.onpointermove = tracks.onpointerup = tracks.onpointercancel = null;
      if (type === 'pointerup') scene.selectRange(dragged);
      this.#showRange(scene.range);
    };
  }
}
