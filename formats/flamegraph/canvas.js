// Draws the part of a graph that is in view, and finds the box under the pointer.

const ROW = 20, NARROWEST = 1.5, NARROWEST_LABEL = 26, ZOOM_MS = 220;

// In the order of enum pc_category.
const CATEGORIES = [
  {name: 'Other', hue: 220, saturation: 8},
  {name: 'Native', hue: 30, saturation: 88},
  {name: 'Kernel', hue: 208, saturation: 70},
  {name: 'Java', hue: 118, saturation: 44},
  {name: 'JIT', hue: 174, saturation: 50},
  {name: 'ArkTS', hue: 258, saturation: 66},
];

/**
 * From -1 to 1, and always the same for one text.
 * @param {string} text
 */
function jitter(text) {
  let hash = 0;
  for (let i = 0; i < Math.min(text.length, 200); i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1);
  return hash / 2 ** 31;
}

class Palette {
  /** @param {boolean} dark */
  constructor(dark) {
    this.dark = dark;
    this.text = dark ? '#f4f4f6' : '#1b1b1d';
    this.dimmed = dark ? '#2e323a' : '#e9e9e6';
    this.dimmedText = dark ? '#a4a9b3' : '#62666d';
    this.match = dark ? '#a937b1' : '#ee8cf0';
    /** @type {string[]} */
    this.byFunction = [];
  }

  /** @param {number} index */
  category(index, hueShift = 0, lightShift = 0) {
    const {hue, saturation} = CATEGORIES[index];
    const [s, l] = this.dark ? [saturation * 0.72, 35 + lightShift * 0.7] : [saturation, 73 + lightShift];
    return `hsl(${hue + hueShift} ${s}% ${l}%)`;
  }

  /**
   * The hue tells the category and varies with the module; the lightness varies with the function.
   * @param {Func} f
   */
  function(f) {
    this.byFunction[f.id] ??= this.category(f.category, 11 * jitter(f.module) + 4 * jitter(f.name), 6 * jitter(f.name));
    return this.byFunction[f.id];
  }

  /**
   * Red for growth and blue for shrinkage, at full strength from a factor of three.
   * @param {Change} change
   */
  change({base, now}) {
    const change = (now - base) / (now + base), strength = Math.min(1, 2 * Math.abs(change));
    const light = this.dark ? 25 + 19 * strength : 90 - 24 * strength;
    return `hsl(${change > 0 ? 4 : 214} ${(this.dark ? 66 : 88) * Math.sqrt(strength)}% ${light}%)`;
  }
}

class FlameCanvas {
  /**
   * @param {HTMLElement} scroller
   * @param {HTMLCanvasElement} canvas
   * @param {Graph} graph
   * @param {Palette} palette
   * @param {(narrowCount: number) => void} onLayout Is told how many boxes were too narrow to draw.
   */
  constructor(scroller, canvas, graph, palette, onLayout) {
    this.scroller = scroller;
    this.canvas = canvas;
    this.extent = /** @type {HTMLElement} */ (canvas.parentElement);
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    this.graph = graph;
    this.palette = palette;
    this.onLayout = onLayout;
    this.focus = graph.root;
    this.from = 0; // The part of the graph's width that is in view.
    this.span = graph.root.width;
    this.width = 0; // In pixels.
    this.size = '';
    this.narrowCount = 0;
    this.request = 0; // Of the next animation frame.
    this.moved = false;
    /** @type {{text: string, width: number}[][]} By function: its name, and the short form. */
    this.labels = [];
    /** @type {Cell[][]} */
    this.rows = [];
    /** @type {Matches | null} */
    this.matches = null;
    /** @type {Box | Strip | null} */
    this.hovered = null;
    /** @type {{end: number, start: number[], target: number[]} | null} */
    this.zoom = null;
    scroller.addEventListener('scroll', () => this.repaint());
    new ResizeObserver(() => this.redraw()).observe(scroller);
  }

  /** @param {Graph} graph */
  show(graph) {
    Object.assign(this, {graph, focus: graph.root, from: 0, span: graph.root.width, zoom: null, hovered: null});
    this.scroller.scrollTop = 0;
    this.redraw();
  }

  /** @param {Box | Strip} box */
  zoomTo(box) {
    const still = matchMedia('(prefers-reduced-motion: reduce)').matches;
    const {scrollTop, clientHeight} = this.scroller, y = box.depth * ROW;
    const inReach = y >= scrollTop && y < scrollTop + clientHeight / 2;
    this.focus = box.narrow ? box.parent : box;
    this.zoom = {
      end: performance.now() + (still ? 0 : ZOOM_MS),
      start: [this.from, this.span, scrollTop],
      target: [box.x, box.width, inReach ? scrollTop : Math.max(0, y - 4 * ROW)],
    };
    this.redraw();
  }

  /**
   * Magnifies around a pixel, and then moves by some.
   * @param {number} factor
   * @param {number} aroundX
   * @param {number} byX
   */
  move(factor, aroundX, byX) {
    const whole = this.graph.root.width, span = Math.min(whole, Math.max(this.span / factor, whole * 1e-9));
    const from = this.from + ((this.span - span) * aroundX - span * byX) / this.width;
    Object.assign(this, {span, from: Math.max(0, Math.min(from, whole - span)), zoom: null});
    this.redraw();
  }

  /** The deepest box, from the focus up, that still fills the view. */
  enclosing() {
    const slack = this.span / this.width;
    let box = this.focus;
    while (box.parent && (box.x > this.from + slack || box.x + box.width < this.from + this.span - slack)) {
      box = box.parent;
    }
    return box;
  }

  /** @param {number} x @param {number} y */
  boxAt(x, y) {
    const row = this.rows[Math.floor((y + this.scroller.scrollTop) / ROW)];
    return row?.find((cell) => x >= cell.left && x < cell.right)?.box ?? null;
  }

  redraw() {
    this.moved = true;
    this.repaint();
  }

  /** For when the boxes stay where they are. */
  repaint() {
    this.request ||= requestAnimationFrame(() => {
      const {moved} = this;
      [this.request, this.moved] = [0, false];
      if (this.zoom) this.stepZoom(this.zoom);
      else if (moved) this.layOut();
      this.paint();
    });
  }

  /** @param {{end: number, start: number[], target: number[]}} zoom */
  stepZoom({end, start, target}) {
    const left = (Math.max(0, end - performance.now()) / ZOOM_MS) ** 3;
    const [from, span, scrollTop] = target.map((value, i) => value + (start[i] - value) * left);
    Object.assign(this, {from, span});
    this.layOut();
    this.scroller.scrollTop = scrollTop;
    if (left) this.repaint();
    else this.zoom = null;
  }

  /** Fills `rows` with cells: each has a box, or a strip that stands for those that are too `narrow`. */
  layOut() {
    const {extent} = this;
    this.width = extent.clientWidth;
    this.rows = [];
    this.narrowCount = 0;
    const {root} = this.graph;
    let row = root.width ? [this.cell(root, false)] : [];
    while (row.length) {
      this.rows.push(row);
      row = row.flatMap(({box, belowMatch}) => (box.narrow ? [] : this.cellsBelow(box, belowMatch)));
    }
    extent.style.height = `${(this.rows.length + 1) * ROW}px`;
    this.onLayout(this.narrowCount);
  }

  /** @param {Box | Strip} box @param {boolean} belowMatch @returns {Cell} */
  cell(box, belowMatch) {
    const scale = this.width / this.span, left = (box.x - this.from) * scale;
    return {box, belowMatch, left: Math.max(0, left), right: Math.min(this.width, left + box.width * scale)};
  }

  /** @param {Box} parent @param {boolean} belowMatch */
  cellsBelow(parent, belowMatch) {
    const children = this.graph.children(parent), narrowest = (NARROWEST * this.span) / this.width;
    const cut = children.findIndex((box) => box.width < narrowest);
    /** @type {(Box | Strip)[]} */
    const boxes = cut < 0 ? children : children.slice(0, cut);
    if (cut >= 0) {
      const {x, depth} = children[cut], last = children[children.length - 1];
      boxes.push({narrow: children.slice(cut), parent, depth, x, width: last.x + last.width - x});
    }
    const cells = boxes.map((box) => this.cell(box, belowMatch || Boolean(this.matches?.has(parent.func))))
      .filter((cell) => cell.right - cell.left > 1e-3);
    this.narrowCount += cells.at(-1)?.box.narrow?.length ?? 0;
    return cells;
  }

  /** @param {number} height */
  clear(height) {
    const {canvas, context, width} = this, size = `${width} ${height} ${devicePixelRatio}`;
    context.clearRect(0, 0, width, height);
    if (size === this.size) return;
    this.size = size;
    Object.assign(canvas, {width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio)});
    Object.assign(canvas.style, {width: `${width}px`, height: `${height}px`});
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = 'middle';
  }

  paint() {
    const {context, scroller: {scrollTop, clientHeight}} = this;
    this.clear(clientHeight);
    const last = Math.min(this.rows.length, Math.ceil((scrollTop + clientHeight) / ROW));
    for (let depth = Math.max(0, Math.floor(scrollTop / ROW)); depth < last; depth++) {
      const y = Math.round(depth * ROW - scrollTop);
      context.globalAlpha = depth < this.focus.depth ? 0.62 : 1;
      for (const cell of this.rows[depth]) {
        if (cell.box.narrow) this.paintStrip(cell.box, cell, y);
        else this.paintBox(cell.box, cell, y);
      }
    }
  }

  /** @param {Strip} strip @param {Cell} cell @param {number} y */
  paintStrip(strip, {belowMatch, left, right}, y) {
    const holdsMatch = !belowMatch && strip.narrow.some((hidden) => this.matches?.within(hidden));
    this.context.fillStyle = holdsMatch ? this.palette.match : this.palette.dimmed;
    this.context.fillRect(left, y, Math.max(right - left - 0.5, holdsMatch ? 1 : 0), ROW / 4);
  }

  /** @param {Box} box @param {Cell} cell @param {number} y */
  paintBox(box, {left, right}, y) {
    const {context, palette, matches} = this, dimmed = matches && !matches.has(box.func);
    const snap = (/** @type {number} */ x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
    const x = snap(left), width = snap(right) - x - (right - left > 4 ? 1 : 0);
    if (matches) context.fillStyle = dimmed ? palette.dimmed : palette.match;
    else context.fillStyle = this.graph.profile.compared ? palette.change(box) : palette.function(box.func);
    context.fillRect(x, y, width, ROW - 1);
    if (box === this.hovered) {
      context.strokeStyle = palette.text;
      context.strokeRect(x + 0.5, y + 0.5, width - 1, ROW - 2);
    }
    if (width >= NARROWEST_LABEL) {
      context.fillStyle = dimmed ? palette.dimmedText : palette.text;
      context.fillText(this.label(box.func, width - 8), x + 4, y + ROW / 2, width - 6);
    }
  }

  /**
   * The name, else its short form, else as much of that as fits.
   * @param {Func} f
   * @param {number} room
   */
  label(f, room) {
    this.labels[f.id] ??= [f.name, shortName(f.name)].map((name) => name.slice(0, 1000))
      .map((text) => ({text, width: this.context.measureText(text).width}));
    const [whole, short] = this.labels[f.id];
    if (whole.width <= room) return whole.text;
    if (short.width <= room) return short.text;
    return `${short.text.slice(0, Math.max(1, Math.floor((short.text.length * (room - 10)) / short.width)))}…`;
  }
}

