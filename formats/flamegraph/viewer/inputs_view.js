// Says what the page was made from: each input's name, facts and findings, and the modules without names.

import {definitions, element, fill} from './dom.js';
import {formatCount, formatDuration, plural} from './figures.js';
/** @import {Profile} from './profile.js' */
/** @import {Finding, Input} from './types.d.ts' */

const SEVERITY_TITLES = {error: 'Problem', warning: 'Warning', note: 'Note'};
const NAMES_IN_A_LINE = 3;

/** Gives an input's name without its folders, unless they tell it from another. @param {Input[]} inputs */
function briefNames(inputs) {
  const fileName = (/** @type {string} */ name) => name.replace(/^.*[/\\](?=.)/s, '');
  const names = new Set(inputs.map(({name}) => name));
  return new Set([...names].map(fileName)).size === names.size ? fileName : (/** @type {string} */ name) => name;
}

/** One line for the page's heading. @param {Profile} profile */
export function describeInputs({about: {inputs}, difference}) {
  const brief = briefNames(inputs);
  /** @param {Input['side']} wanted */
  const namesOf = (wanted) => {
    const names = inputs.filter(({side}) => side === wanted).map(({name}) => brief(name));
    const more = names.length - NAMES_IN_A_LINE;
    return names.slice(0, NAMES_IN_A_LINE).join(', ') + (more > 0 ? ` and ${formatCount(more)} more` : '');
  };
  if (difference) return `Base: ${namesOf('base')} · New: ${namesOf('new')}`;
  if (inputs.length !== 1) return `${plural(inputs.length, 'input')} merged: ${namesOf(undefined)}`;
  const [{name, format, durationNs, facts}] = inputs;
  return [brief(name), format, durationNs && formatDuration(durationNs), facts.device, facts.arch]
    .filter(Boolean)
    .join(' · ');
}

/** All that are more than notes, the worst first, each with its input's name. @param {Profile} profile */
export function seriousFindings({about: {inputs, findings}}) {
  const brief = briefNames(inputs);
  return ['error', 'warning']
    .flatMap((wanted) => findings.filter(({severity}) => severity === wanted))
    .map(({severity, input, text}) => ({severity, text: input ? `${brief(input)}: ${text}` : text}));
}

/** @param {Finding[]} findings */
const findingList = (findings) =>
  fill(
    element('ul', 'findings'),
    findings.map(({severity, text, advice}) =>
      element(
        'li',
        {},
        element('b', `badge ${severity}`, SEVERITY_TITLES[severity]),
        element('span', {}, text, advice && element('span', 'advice', advice)),
      ),
    ),
  );

/** From "os_build" to "OS build". @param {string} key */
const factTitle = (key) => key.replaceAll('_', ' ').replace(/^(os|sdk|cpu)\b|^./, (start) => start.toUpperCase());

/** @param {Input} input @param {Finding[]} findings */
function inputCard({name, side, format, samples, lostSamples, durationNs, facts}, findings = []) {
  return element(
    'section',
    'card',
    element('h2', {}, side && element('b', 'badge', side === 'base' ? 'Base' : 'New'), element('span', {}, name)),
    findings.length > 0 && findingList(findings),
    definitions([
      ['Format', format],
      ['Samples', formatCount(samples) + (lostSamples ? `, and ${formatCount(lostSamples)} lost` : '')],
      ['Duration', durationNs ? formatDuration(durationNs) : ''],
      ...Object.entries(facts).map(([key, text]) => [factTitle(key), text]),
    ]),
  );
}

export class InputsView {
  /** @param {Profile} profile */
  constructor({about: {inputs, findings, unnamedModules}}) {
    const names = new Set(inputs.map(({name}) => name));
    const byInput = Map.groupBy(findings, ({input}) => (names.has(input) ? input : ''));
    const general = byInput.get('');
    this.element = fill(element('div', {className: 'view inputs', tabIndex: 0}), [
      ...inputs.map((input) => inputCard(input, byInput.get(input.name))),
      general && element('section', 'card', element('h2', {}, 'This page'), findingList(general)),
      unnamedModules.length > 0 &&
        element(
          'section',
          'card',
          element('h2', {}, 'Modules without names'),
          fill(
            element('ul', 'unnamed'),
            unnamedModules.map(({path, buildId, reason}) =>
              element('li', {}, path, element('span', 'advice', reason + (buildId ? ` · build id ${buildId}` : ''))),
            ),
          ),
        ),
    ]);
  }

  render() {}
}
