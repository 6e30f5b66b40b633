// Formats numbers and shortens names, for people to read.

/** @type {[number, string][]} */
const TIME_STEPS = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs'], [1, 'ns']];
/** @type {[number, string][]} */
const BYTE_STEPS = [[2 ** 30, 'GiB'], [2 ** 20, 'MiB'], [2 ** 10, 'KiB'], [1, 'B']];

/** @param {number} count */
const formatCount = (count) => Math.round(count).toLocaleString('en');
/** @param {number} part @param {number} whole */
const formatShare = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
/** @param {number} count @param {string} noun */
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
/** @param {number} value @param {(size: number) => string} format */
const withSign = (value, format) => (value < 0 ? '−' : '+') + format(Math.abs(value));

/** @param {number} value @param {[number, string][]} steps */
function formatInSteps(value, steps) {
  const [size, unit] = steps.find(([step]) => value >= step) ?? steps[steps.length - 1];
  return `${(value / size).toLocaleString('en', {maximumFractionDigits: 2})} ${unit}`;
}

/** @param {number} value @param {ProfileEvent} event */
function formatValue(value, event) {
  if (event.unit === 'nanoseconds') return formatInSteps(value * event.scale, TIME_STEPS);
  if (event.unit === 'bytes') return formatInSteps(value * event.scale, BYTE_STEPS);
  if (event.name === 'samples') return plural(value, 'sample');
  return `${formatCount(value)} ${event.unit === 'count' || !event.unit ? event.name : event.unit}`;
}

/** @param {Change} change @param {ProfileEvent} event */
function formatChange({base, now}, event) {
  if (Math.abs(now - base) <= base * 1e-12) return 'no change';
  const relative = !base ? 'new' : !now ? 'gone' : withSign(now - base, (change) => formatShare(change, base));
  return `${withSign(now - base, (change) => formatValue(change, event))} (${relative})`;
}

/**
 * Without return type, arguments, template parameters and packages: what tells most in a narrow box.
 * @param {string} name
 */
function shortName(name) {
  if (name.startsWith('[') || name.length > 2000) return name;
  // A script's name ends in its file, which the tooltip shows.
  const script = name.match(/^JS:(.+?) (?:\/|\w+:)|^(.+?):\[url:/);
  if (script) return script[1] ?? script[2];
  let bare = name;
  for (let level = 0; level < 8; level++) bare = bare.replace(/<[^<>]*>|\([^()]*\)/g, '');
  bare = bare.replace(/^[\w./-]*\/| const$/g, '').replace(/^\w+ (?=\w+::)/, '');
  const separator = bare.includes('::') ? '::' : '.';
  const parts = bare.split(separator).filter(Boolean);
  const isClone = /\.(isra|part|constprop|cold|llvm)\b/.test(bare);
  return (isClone ? bare : parts.slice(-2).join(separator)) || name;
}

/**
 * A query matches as plain text or as a regular expression, in any case.
 * @param {string} query
 * @returns {FunctionTest}
 */
function queryTest(query) {
  const text = query.toLowerCase();
  /** @type {RegExp | null} */
  let pattern = null;
  try {
    pattern = new RegExp(query, 'i');
  } catch {
    // Then it is only text, such as "operator[".
  }
  return (f) => f.name.toLowerCase().includes(text) || (pattern?.test(f.name) ?? false);
}

