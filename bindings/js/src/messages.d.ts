// What passes between the caller's thread and a worker.

import type {Format, Note, Progress, SymbolRequest} from './index.js';

/** Stands for content that stays with the caller: its number in Node, and the Blob itself in a browser. */
export type Handle = number | Blob;

export interface GivenFile {
  name: string;
  handle: Handle;
  /** -1 for a stream. */
  size: number;
}

export type Given = {path: string} | GivenFile | {name: string; files: GivenFile[]};

/** An option as the command spells it, without dashes, and its values. */
export type Setting = [name: string, values: (string | boolean | Given)[]];

export interface Job {
  /** After `read`, the worker keeps the profile for `write` and `table`. */
  kind: 'convert' | 'info' | 'diff' | 'read' | 'write' | 'table' | 'formats';
  inputs: Given[];
  /** This many of the inputs are the base of a diff. */
  baseCount: number;
  /** Both others go to the caller. A stream gets what a pipe would, and memory what a file would. */
  output: {path: string} | 'stream' | 'memory';
  table: string;
  settings: Setting[];
  hasProvider: boolean;
}

/** As Arrow lays it out. `type` is a pc_value_type. */
export interface PackedColumn {
  name: string;
  type: number;
  values: ArrayBuffer;
  offsets: Int32Array | null;
  validity: Uint8Array | null;
}

export interface Done {
  /** A pc_status, or -1 for a fault of ours. */
  status: number;
  /** The worker is of no more use. */
  hasCrashed?: boolean;
  /** For a failure that has no report. */
  error: string;
  /** JSON. */
  report: string;
  summary: string;
  notes: Note[];
  data: Uint8Array<ArrayBuffer>;
  sideFiles: Map<string, Uint8Array<ArrayBuffer>>;
  table?: {length: number; columns: PackedColumn[]};
  formats?: Format[];
  /** The module's memory, which never shrinks. */
  memoryBytes: number;
}

/** The caller as a worker sees it. Each function waits for its answer, and throws if there is none. */
export interface Caller {
  slice(handle: Handle, start: number, end: number): Uint8Array;
  /** The next part of a stream; empty at its end. */
  pull(handle: Handle): Uint8Array;
  write(bytes: Uint8Array<ArrayBuffer>): void;
  provide(request: SymbolRequest): Given | null;
  tell(progress: Progress): void;
  isCancelled(): boolean;
}

/** What a job may ask of the caller's thread. */
export interface Services {
  write(bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  provide(request: SymbolRequest): Promise<Given | null>;
  tell(progress: Progress): void;
  /** Also aborts, with that error, when one of the caller's own functions or streams fails. */
  controller: AbortController;
}

/** One worker, as the caller's thread sees it. */
export interface Connection {
  /** Makes content reachable from the worker, until forget(). */
  give(content: Uint8Array | Blob | AsyncIterable<Uint8Array | string>): Promise<{handle: Handle; size: number}>;
  pathOf(path: string | URL): string;
  run(job: Job, services: Services): Promise<Done>;
  forget(): void;
  close(): void;
  readonly isClosed: boolean;
}
