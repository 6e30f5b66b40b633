// The data that the library writes for the viewer (../data.c), for `tsc --checkJs`. No part of the page.

/** Whole numbers, packed as ../column.h describes. */
export type Column = [count: number, base64: string];

export interface Data {
  title: string;
  /** It is of `diff`. A difference in pprof form is not, but has samples of a base too. */
  difference: boolean;
  normalize: boolean;
  inputs: Input[];
  findings: Finding[];
  unnamedModules: {path: string; buildId: string; reason: string}[];
  events: EventType[];
  /** The first is the one that the table of `diff` shows. */
  comparisons: Comparison[];
  threads: Thread[];
  modules: Module[];
  files: string[];
  /** The first stands for the root. A short name is empty if it is the name itself. */
  functions: {names: string[]; shortNames: string[]; category: Column; module: Column; file: Column};
  /** A site is a line of a function. */
  sites: {func: Column; line: Column};
  /** The call tree in preorder, without its root. See ../tree.h. */
  tree: {nodeCount: number; up: Column; callee: Column; newCallee: Column};
  /** See ../samples.h for these four. */
  tickNs: number;
  series: Series[];
  groups: {nodeStep: Column; series: Column; size: Column; firstTick: Column};
  samples: {tickStep: Column; value: Column; count: Column};
}

export interface Input {
  name: string;
  format: string;
  side?: 'base' | 'new';
  samples: number;
  lostSamples: number;
  durationNs: number;
  /** A wait has the time at which it ended, not that at which it began. */
  timesWaitsByEnd: boolean;
  /** By the names that `info --json` has for them. */
  facts: Record<string, string>;
}

export interface Finding {
  severity: 'error' | 'warning' | 'note';
  /** The name of the one that it is about; empty if it is about them all. */
  input: string;
  text: string;
  advice: string;
}

export interface EventType {
  name: string;
  unit: string;
  /** A value times this is in `unit`. */
  scale: number;
  /** It has a number of samples beside its sum. */
  counted: boolean;
  main: boolean;
  /** A side of a difference is the mean of this many runs. */
  baseRuns: number;
  nowRuns: number;
}

export interface Comparison {
  /** Events. They differ if the sides have none in common. */
  base: number;
  now: number;
  /** Only shares can be compared. */
  unlike: boolean;
  /** A change within this many standard deviations is noise. */
  sigmas: number;
  /** What one sample weighs on each side, for samples without a count. */
  basePeriod: number;
  nowPeriod: number;
  /**
   * With several runs, for each function: whether the table of `diff` takes its change for noise. The bits are for
   * self, total, share of self, and share of total.
   */
  verdicts: Column;
}

export interface Thread {
  name: string;
  process: string;
  pid: number;
  tid: number;
  /** Keeps equal ids of different recordings apart. */
  recording: number;
  /** -1 if it is not known. */
  input: number;
}

export interface Module {
  name: string;
  path: string;
  buildId: string;
}

/** What some samples have in common, apart from their stack. */
export interface Series {
  event: number;
  thread: number;
  isBase: boolean;
  isWait: boolean;
  isTimed: boolean;
}
