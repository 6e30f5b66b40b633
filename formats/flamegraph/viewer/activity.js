// How busy each lane was over time, as the heights of the columns of a strip.
//
// A sample of a clock is spread over the time that it stands for, so a thread that never rests fills its strip
// evenly, and a long wait is a long band. Only the two ends of a sample are noted, as steps up and down, and one pass
// adds the steps up: a long sample costs no more than a short one.

import {chosenSeries} from './weights.js';
/** @import {Profile} from './profile.js' */
/** @import {Filter, TickRange} from './weights.js' */

/** @typedef {{running: Float64Array, waiting: Float64Array}} Activity For a clock, 1 is one thread all the time. */

/**
 * @param {Profile} profile
 * @param {Filter} filter
 * @param {TickRange} range
 * @param {number} columns
 * @param {number[][]} lanes The rows of the profile's threads that each has.
 * @returns {Activity[]} For each lane, and last for all threads.
 */
export function measureActivity(profile, filter, range, columns, lanes) {
  const {groups, series, threads, tickNs} = profile;
  const {inputs} = profile.about;
  const {tick, value} = profile.samples;
  const {event} = filter.measure;
  const chosen = chosenSeries(profile, {...filter, range});
  const perTick = columns / (range.end - range.start);
  const perValue = event.unit === 'nanoseconds' ? (event.scale / tickNs) * perTick : 0;
  const laneOf = new Int32Array(threads.length).fill(lanes.length);
  lanes.forEach((rows, lane) => rows.forEach((row) => (laneOf[row] = lane)));
  const activities = Array.from({length: lanes.length + 1}, () => ({
    running: new Float64Array(columns + 2),
    waiting: new Float64Array(columns + 2),
  }));

  /** @param {Float64Array} steps @param {number} at @param {number} height */
  const addStep = (steps, at, height) => {
    const column = Math.floor(at);
    const past = at - column;
    steps[column] += height * (1 - past);
    steps[column + 1] += height * past;
  };
  for (let group = 0; group < groups.node.length; group++) {
    if (!chosen[groups.series[group]]) continue;
    const {thread, isWait} = series[groups.series[group]];
    const steps = activities[laneOf[thread]][isWait ? 'waiting' : 'running'];
    const isTimedByEnd = isWait && inputs[threads[thread].input]?.timesWaitsByEnd;
    for (let i = groups.first[group]; i < groups.first[group + 1]; i++) {
      const length = perValue ? value[i] * perValue : 1;
      const height = perValue ? 1 : value[i];
      const from = (tick[i] - range.start) * perTick - (isTimedByEnd ? length : 0);
      if (from >= columns || from + length <= 0) continue;
      addStep(steps, Math.max(from, 0), height);
      addStep(steps, Math.min(from + length, columns), -height);
    }
  }

  const all = activities[lanes.length];
  for (const kind of /** @type {const} */ (['running', 'waiting'])) {
    for (const {[kind]: steps} of activities) {
      for (let column = 0; column < columns; column++) {
        if (steps !== all[kind]) all[kind][column] += steps[column];
      }
      for (let column = 1; column < columns; column++) steps[column] += steps[column - 1];
      steps.fill(0, columns);
    }
  }
  return activities;
}
