// A section that lists jobs a page at a time, and the cells that its lines share.

import {get, latest} from './api.js';
import {duration, el, number, size, update} from './parts.js';

const FAILURES = ['failure', 'dependency', 'walltime', 'expiry', 'out_of_memory', 'preemption', 'node_failure'];
const LONGEST_NAME = 120;

export const hasFailed = job => FAILURES.includes(job.outcome);

export const cell = (className, ...children) => el('td', {className}, ...children);

/** Names that differ mostly do so at their end, so a long one loses its middle. */
export function shortName({name}) {
  const letters = [...name];
  return letters.length <= LONGEST_NAME ? name : `${letters.slice(0, LONGEST_NAME / 2).join('')}…${letters.slice(-LONGEST_NAME / 2).join('')}`;
}

export const sizeCell = job => cell('wide', `${size(job)}, ${duration(job.walltime)}`);

export function when(job, now) {
  const ago = time => `${duration(Math.max(0, now - time))} ago`;
  const wait = time => duration(Math.max(0, time - now));
  if (job.ended_at) return `ended ${ago(job.ended_at)}`;
  if (job.started_at) return `started ${ago(job.started_at)}`;
  if (!job.likely_start) return job.expected_at ? `in ${wait(job.expected_at)}` : '';
  const [earliest, at, last] = ['earliest', 'at', 'latest'].map(key => wait(job.likely_start[key]));
  return el('span', {title: `Likely range: ${earliest} to ${last}`}, `likely in ${at}`);
}

export function status(job) {
  if (hasFailed(job)) return [el('b', {className: 'problem'}, 'Failed'), job.reason && `: ${job.reason}`];
  if (job.outcome === 'success') return 'Succeeded';
  const place = job.hosts.length > 2 ? `${job.hosts[0]} and ${job.hosts.length - 1} more` : job.hosts.join(', ');
  return job.reason ?? (job.started_at ? `${job.state} on ${place}` : job.state);
}

/** The page changes nothing, so it shows what to type. */
export function command(job) {
  const {counts, array_id: array} = job;
  const cancel = counts ? counts.running + counts.waiting + counts.held > 0 && `oardel --array ${array}` : !job.outcome && `oardel ${job.id}`;
  const retry = job.retryable && `oarsub --retry ${counts ? array : job.id}`;
  return [cancel, retry].filter(Boolean).map(text => el('div', {}, el('code', {}, text)));
}

/** Fills a section from a route, and returns the function that does so again. With no jobs, it says what `none` has for the choice. */
export function listing(section, path, pageSize, line, none) {
  const [search, show, box, body, count, earlier, later] = ['input', 'select', '.scroll', 'tbody', '.count', '.earlier', '.later']
    .map(selector => section.querySelector(selector));
  let offset = 0;
  let now = 0;

  const load = latest(() => get(path, {show: show.value, search: search.value, offset, limit: pageSize}), ({items, total, next}) => {
    if (!items.length && offset > 0) {
      turnTo(0);
      return;
    }
    update(body, items.map(job => el('tr', {}, line(job, now))));
    const range = total ? `${offset + 1} to ${offset + items.length} of ${number(total)}` : `Page ${offset / pageSize + 1}`;
    count.textContent = items.length ? range : search.value ? 'No job matches.' : none[show.value];
    earlier.disabled = offset === 0;
    later.disabled = !next;
  });

  async function turnTo(first) {
    offset = Math.max(0, first);
    await load();
    box.scrollTop = 0;
  }

  async function turnBy(pages) {
    await turnTo(offset + pages * pageSize);
    box.focus({preventScroll: true});
    box.scrollIntoView({block: 'nearest'});
  }

  search.addEventListener('input', () => turnTo(0));
  show.addEventListener('change', () => turnTo(0));
  earlier.addEventListener('click', () => turnBy(-1));
  later.addEventListener('click', () => turnBy(1));
  return time => {
    now = time;
    return load();
  };
}
