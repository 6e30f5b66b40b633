// Makes elements. Text from a recording only ever becomes a text node or the value of a property, never markup, and
// styles are set through the object model, which a strict content security policy allows.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A string is the class.
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === 'string' ? {className: properties} : properties);
  return fill(made, children);
}

/**
 * Replaces the children.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
  return parent;
}

/** @param {string} text @param {string} title @param {() => void} onclick */
export const button = (text, title, onclick, className = '') =>
  element('button', {type: 'button', title, onclick, className}, text);

/** @param {string} label @param {(value: string) => void} onChoose @param {[value: string, text: string][]} options */
export function menu(label, onChoose, options = []) {
  const made = element(
    'select',
    {ariaLabel: label, title: label},
    ...options.map(([value, text]) => new Option(text, value)),
  );
  made.onchange = () => onChoose(made.value);
  return made;
}

/** @param {string} colour */
export function swatch(colour, className = 'swatch') {
  const made = element('i', className);
  made.style.backgroundColor = colour;
  return made;
}

/** @param {string[][]} rows Each is a term and its text. Those without a text are left out. */
export function definitions(rows) {
  const children = rows.flatMap(([term, text]) => (text ? [element('dt', {}, term), element('dd', {}, text)] : []));
  return fill(element('dl'), children);
}

/**
 * Gives the canvas that size in CSS pixels, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function clearedContext(canvas, width, height) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, {width: across, height: down});
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
