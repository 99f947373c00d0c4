// What every section is built from. Text only ever becomes text nodes: nothing in the page parses markup.

export const byId = id => document.getElementById(id);

export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(child => child != null));
  return element;
}

export const row = cells => el('tr', {}, cells.map(cell => el('td', {}, cell)));

export const table = (headings, rows) => el('table', {},
  el('thead', {}, el('tr', {}, headings.map(heading => el('th', {}, heading)))),
  el('tbody', {}, rows.map(row)));

/** Leaves out the values that are empty. */
export const facts = pairs => el('dl', {}, Object.entries(pairs)
  .filter(([, value]) => value != null && value.length !== 0)
  .flatMap(([name, value]) => [el('dt', {}, name), el('dd', {}, value)]));

/** Replaces only the children that differ, and gives the focus back to the link that had it, or else to its box. */
export function update(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.getAttribute('href');
  children.forEach((child, at) => {
    const old = parent.children[at];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastElementChild.remove();
  if (focused) focusLink(parent, focused);
}

export function focusLink(parent, href) {
  (parent.querySelector(`[href="${CSS.escape(href)}"]`) ?? parent.closest('[tabindex]'))?.focus({preventScroll: true});
}

/** A bar that shows what is allocated and, within it, what is busy. Both go from 0 to 1. */
export function meter(held, busy, className = '') {
  const element = el('span', {className: `meter ${className}`});
  element.style.setProperty('--h', percent(held || 0));
  element.style.setProperty('--b', percent(busy || 0));
  return element;
}

export const jobLink = (id, text = id) => el('a', {href: `#job=${id}`}, text);

export const themeColour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

const PALETTE = ['#2f6fd0', '#0f8a7e', '#c8631b', '#8352c9', '#c23f7c', '#55862a', '#0c84ad', '#9a7412', '#5d63d6', '#a2543f'];
export const userColour = d3.scaleOrdinal(PALETTE);

export function userLabel(user) {
  const swatch = el('i', {className: 'swatch'});
  swatch.style.background = userColour(user);
  return [swatch, user];
}

const NUMBER = new Intl.NumberFormat('en', {maximumFractionDigits: 1});
const SMALL_NUMBER = new Intl.NumberFormat('en', {maximumFractionDigits: 2});
export const number = value => (value < 1 ? SMALL_NUMBER : NUMBER).format(value);
export const percent = part => `${Math.round(100 * part)}%`;
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
export const memory = mb => mb < 1024 ? `${Math.round(mb)} MB` : `${number(mb / 1024)} GB`;
export const size = job => job.gpus > 0 ? count(job.gpus, 'GPU') : job.cores > 0 ? count(job.cores, 'core') : job.resources[0];
export const date = time => d3.timeFormat('%a %-d %b %H:%M:%S')(time * 1000);

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${number(seconds / 3600)} h` : `${number(seconds / 86400)} days`;
}
