// The processes and threads that can be chosen.
//
// The data has a row for each name that a thread had. Here a thread is one choice, under its last name, and so is
// its process. Two runs share no ids, so a difference knows both by name alone.

/** @import {Data, Thread} from './types.d.ts' */

/**
 * @typedef {object} Choice
 * @property {string} key Its name in the address.
 * @property {string} name
 * @property {string} id The tid or pid, if that is known and means anything.
 * @property {number[]} rows Of the data's threads.
 */
/** @typedef {Choice & {threads: Choice[]}} Process */

/** @param {Choice} choice */
export const choiceLabel = ({name, id}) => [name, id].filter(Boolean).join(' ') || 'unnamed';

/** @param {Data} data @returns {Process[]} */
export function threadChoices({threads, difference, inputs}) {
  const isMerge = !difference && threads.some(({recording}) => recording !== threads[0].recording);
  /** @param {number} id */
  const shown = (id) => (difference || id < 0 ? '' : String(id));
  /** @param {Thread} thread */
  const origin = ({input, recording}) => (inputs.length > 1 && inputs[input]?.name) || `recording ${recording + 1}`;
  /** @type {Map<string, Process>} */
  const processes = new Map();
  /** @type {Map<string, Choice>} */
  const known = new Map();
  for (const [row, thread] of threads.entries()) {
    const pid = shown(thread.pid);
    const tid = shown(thread.tid);
    const processKey = `${isMerge ? `${thread.recording + 1}:` : ''}${difference ? '' : pid || thread.process}/`;
    const key = processKey + (tid || `=${thread.name}`);
    const process = processes.get(processKey) ?? {key: processKey, name: '', id: pid, rows: [], threads: []};
    const choice = known.get(key) ?? {key, name: '', id: tid, rows: []};
    if (!choice.rows.length) process.threads.push(choice);
    choice.name = thread.name || choice.name;
    const name = thread.process || (thread.tid === thread.pid ? thread.name : '');
    if (name || !process.name) process.name = isMerge ? `${origin(thread)}: ${name}` : name;
    choice.rows.push(row);
    process.rows.push(row);
    processes.set(processKey, process);
    known.set(key, choice);
  }
  return [...processes.values()];
}
