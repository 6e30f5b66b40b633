// The types that the page's scripts share, for `tsc --checkJs`. This file is no part of the page.

/** The JSON that data.c writes. */
interface Tables {
  title: string;
  difference: boolean;
  normalize: boolean;
  nodeCount: number;
  sampleCount: number;
  recordingCount: number;
  recording?: Recording;
  events: ProfileEvent[];
  threads: Thread[];
  functions: [name: string, category: number, module: number, file: number][];
  paths: string[];
}

interface Recording {
  duration_ns?: number;
  lost_samples?: number;
  damaged?: boolean;
  recorder?: string;
  device?: string;
  arch?: string;
  command?: string;
}

interface ProfileEvent {
  name: string;
  unit: string;
  /** A value times this is in `unit`. */
  scale: number;
  counted?: boolean;
  main?: boolean;
  /** Its weights include time spent waiting. */
  waits?: boolean;
  /** The base's event, where that is another and was scaled to this one's total. */
  scaledFrom?: string;
  hidden?: boolean;
}

interface Thread {
  name: string;
  process: string;
  recording: string;
  pid: number;
  tid: number;
}

interface Func {
  id: number;
  name: string;
  category: number;
  module: string;
  file: string;
}

/** Columns, by node. A node's descendants are those after it and before its `end`. */
interface Tree {
  parent: Uint32Array;
  func: Uint32Array;
  end: Uint32Array;
}

/** Columns, by sample. */
interface Samples {
  node: Uint32Array;
  event: Uint32Array;
  thread: Uint32Array;
  isBase: Uint8Array;
  value: Float64Array;
  hits: Float64Array;
}

interface Profile extends Omit<Tables, 'functions'> {
  functions: Func[];
  tree: Tree;
  samples: Samples;
  /** Some samples are a base's. */
  compared: boolean;
}

/** Indexes of samples. */
type SampleList = Uint32Array | number[];

interface View {
  event: number;
  /** All, if there is none. */
  threads?: Set<number>;
  inverted?: boolean;
  /** "both", "now" or "base". */
  widths?: string;
  normalize?: boolean;
}

interface Change {
  base: number;
  now: number;
}

interface Sum extends Change {
  count: number;
  width: number;
}

interface Box extends Sum {
  parent: Box | null;
  func: Func;
  node: number;
  samples: Uint32Array;
  depth: number;
  x: number;
  /** These two are null until the box is split. */
  children: Box[] | null;
  self: Sum | null;
  narrow?: undefined;
}

/** Stands for the boxes that are too narrow to draw. */
interface Strip {
  narrow: Box[];
  parent: Box;
  depth: number;
  x: number;
  width: number;
}

/** A box or strip on the screen, in pixels. */
interface Cell {
  box: Box | Strip;
  belowMatch: boolean;
  left: number;
  right: number;
}

type FunctionTest = (f: Func) => boolean;

/** The elements of page.html, by id. */
type Elements = Record<string, HTMLElement> &
  Record<'event' | 'thread' | 'widths', HTMLSelectElement> & {
    canvas: HTMLCanvasElement;
    search: HTMLInputElement;
    reset: HTMLButtonElement;
  };
