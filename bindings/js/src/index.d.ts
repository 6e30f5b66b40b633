// perfconv for Node and browsers. Each call runs in a worker, so the caller's thread stays free.

import type {LibraryOptions} from './options.js';

/* ---- Inputs and outputs ---- */

export type Bytes = ArrayBufferView | ArrayBuffer;

/** A Blob or File is read in slices. Anything with an async iterator, such as a stream of Node's, is read as it comes. */
export type Content = Bytes | Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array | string>;

/** Gives content the name that messages and pages show. */
export interface Named {
  name: string;
  content: Content;
}

/** Files by their paths within a folder, which have `/` between their parts. */
export interface Folder {
  name: string;
  files: Iterable<readonly [path: string, content: Bytes | Blob]>;
}

/** A string or a `file:` URL is a path, which only Node has. */
export type Source = string | URL | Content | Named | Folder;

/** What an option takes where the command takes a file or a folder. */
export type Place = string | URL | Bytes | Blob | Folder | (Named & {content: Bytes | Blob});

/** The part of Node's Writable that is used. */
export interface Writable {
  write(chunk: Uint8Array, written: (error?: Error | null) => void): unknown;
}

/** A path, a stream, which is left open, or null to get the bytes in the result. */
export type Output = string | URL | WritableStream<Uint8Array> | Writable | null | undefined;

/* ---- Options ---- */

export interface Progress {
  /** Of the current input. */
  bytesRead: number;
  /** 0 if it is not known. */
  bytesTotal: number;
}

/** The strings come from the input, so only `buildId` is safe in a path or a URL. What is unknown is empty. */
export interface SymbolRequest {
  kind: 'binary' | 'debug-file' | 'kallsyms' | 'proguard';
  buildId: string;
  path: string;
  app: string;
  version: string;
}

type Answer = Exclude<Source, Folder> | null | undefined;

/** The command's options, in camelCase or with `_` for `-`, and these three. */
export interface Options extends LibraryOptions {
  /** Cancels the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Gives a file from your own store, or nothing if it is not there. What it throws fails the call. */
  provider?(request: SymbolRequest): Answer | Promise<Answer>;
}

/* ---- Results. JSON has the field names of the command's. ---- */

export interface UnnamedModule {
  path: string;
  build_id: string | null;
  reason: string;
  addresses: number;
  advice: string;
}

/** What `--report` writes. After a failure it may have only the first four fields. */
export interface Report {
  status: 'ok' | 'damaged' | 'failed';
  error: string | null;
  format: string | null;
  samples: {read: number; written: number; dropped: number; lost: number};
  damage?: {input: string; offset: number | null; count: number; what: string}[];
  warnings?: string[];
  modules_without_names?: UnnamedModule[];
  gate?: {passed: boolean; message: string; worst_regression: number};
  [field: string]: unknown;
}

/** Something that was damaged, lost or left out, or is worth knowing. No release changes a kind or a code. */
export interface Note {
  kind: string;
  code: string;
  text: string;
  advice: string;
  input: string;
  offset: number | null;
  count: number;
}

export interface Outcome {
  report: Report;
  notes: Note[];
  /** A few lines for a person. */
  summary: string;
}

export interface Result extends Outcome {
  /** The output, if there was no path or stream for it; else empty. */
  data: Uint8Array<ArrayBuffer>;
  /** What would be in the folder OUT.symfs if the output were a path, by the paths within it. */
  sideFiles: Map<string, Uint8Array<ArrayBuffer>>;
}

/** What `perfconv info --json` prints. */
export interface Info {
  input: string;
  format: string;
  status: 'ok' | 'damaged';
  events: {name: string; samples: number; period: number}[];
  lost_samples: number;
  duration_ns: number | null;
  findings: {severity: string; code: string; text: string; [field: string]: unknown}[];
  modules_without_names: UnnamedModule[];
  [field: string]: unknown;
}

export interface TopRow {
  name: string;
  self: number;
  total: number;
  self_percent: number;
  total_percent: number;
  [field: string]: unknown;
}

/** What `perfconv top --json` prints. */
export interface Top {
  events: {event: string; unit: string; total: number; samples: number; rows: TopRow[]; [field: string]: unknown}[];
}

export interface DiffRow {
  name: string;
  base: number;
  new: number;
  change: number;
  change_is_noise: boolean;
  [field: string]: unknown;
}

/** What `perfconv diff --json` prints. `report.gate` has the verdict of `failAbove`. */
export interface Difference extends Outcome {
  worst_regression: number;
  events: {
    base: {event: string; unit: string; total: number; runs: number};
    new: {event: string; unit: string; total: number; runs: number};
    functions: DiffRow[];
    [field: string]: unknown;
  }[];
}

export type Value = number | bigint | boolean | string | Uint32Array | null;

/** A column of numbers is a typed array, unless some row has no value. */
export interface Table {
  length: number;
  columns: Record<string, ArrayLike<Value> & Iterable<Value>>;
}

export interface Frame {
  function: string | null;
  module: string | null;
  file: string | null;
  line: number | null;
  address: bigint | null;
  [column: string]: Value;
}

export interface Sample {
  event: string;
  count: number;
  period: bigint;
  timeNs: bigint | null;
  pid: number | null;
  tid: number | null;
  cpu: number | null;
  thread: string | null;
  process: string | null;
  /** From the leaf to the root. Samples with one stack share this array. */
  frames: readonly Frame[];
}

export interface Format {
  name: string;
  summary: string;
  /** With its dot. */
  extension: string | null;
  readable: boolean;
  writable: boolean;
}

export type ErrorCode =
  'usage' | 'format' | 'corrupt' | 'unsupported' | 'limit' | 'memory' | 'io' | 'cancelled' | 'strict' | 'internal';

/** A damaged input from which samples were saved is no error: its report has the status `damaged`. */
export class PerfconvError extends Error {
  private constructor();
  readonly code: ErrorCode;
  readonly report: Report;
}

/* ---- The functions ---- */

/** Converts one source, or merges several. */
export function convert(sources: Source | readonly Source[], output?: Output, options?: Options): Promise<Result>;

/** What is in a recording, and how healthy it is. */
export function info(source: Source, options?: Options): Promise<Info>;

/** What changed between two profiles, or between several runs on each side. */
export function diff(
  base: Source | readonly Source[],
  changed: Source | readonly Source[],
  options?: Options,
): Promise<Difference>;

/** The same as a table for people, or in the format that `to` names: `flamegraph`, `svg` or `pprof`. */
export function writeDiff(
  base: Source | readonly Source[],
  changed: Source | readonly Source[],
  output?: Output,
  options?: Options,
): Promise<Result>;

/** Reads once, for many uses. */
export function read(sources: Source | readonly Source[], options?: Options): Promise<Profile>;

export function formats(): Promise<Format[]>;

/** It holds a worker until it is closed or collected. An option replaces that of `read`. Calls take turns. */
export interface Profile extends Outcome {
  write(output?: Output, options?: Options): Promise<Result>;
  top(options?: Options): Promise<Top>;
  samples(options?: Options): AsyncGenerator<Sample, void>;
  table(name: 'samples' | 'stacks' | 'frames' | 'threads' | 'events' | 'top', options?: Options): Promise<Table>;
  close(): Promise<void>;
}
