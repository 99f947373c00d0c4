// The queue, a page at a time, with why each job waits.

import {get, latest} from './api.js';
import {byId, duration, el, jobLink, number, row, size, update, userLabel} from './parts.js';

const PAGE = 50;
let offset = 0;
let now = 0;

function start(job) {
  if (job.started_at) return `${duration(Math.max(0, now - job.started_at))} ago`;
  const wait = time => duration(Math.max(0, time - now));
  if (!job.likely_start) return job.expected_at ? `in ${wait(job.expected_at)}` : '';
  const [earliest, at, latest] = ['earliest', 'at', 'latest'].map(key => wait(job.likely_start[key]));
  return el('span', {title: `Likely range: ${earliest} to ${latest}`}, `likely in ${at}`);
}

function status(job) {
  const place = job.hosts.length > 2 ? `${job.hosts[0]} and ${job.hosts.length - 1} more` : job.hosts.join(', ');
  return job.reason ?? (job.started_at ? `${job.state} on ${place}` : job.state);
}

function line(job) {
  const made = row([
    jobLink(job.id, `${job.id} ${job.name}`),
    userLabel(job.user),
    `${size(job)}, ${duration(job.walltime)}`,
    start(job),
    status(job),
  ]);
  made.cells[2].className = made.cells[3].className = 'wide';
  return made;
}

const load = latest(
  () => get('queue', {show: byId('show').value, search: byId('search').value, offset, limit: PAGE}),
  ({items, total, next}) => {
    if (!items.length && offset > 0) {
      turnTo(0);
      return;
    }
    update(byId('jobs'), items.map(line));
    const none = byId('search').value ? 'No job matches.' : {waiting: 'No job waits.', running: 'No job runs.', all: 'There are no jobs.'}[byId('show').value];
    byId('queue-count').textContent = total ? `${offset + 1} to ${offset + items.length} of ${number(total)}` : none;
    byId('earlier').disabled = offset === 0;
    byId('later').disabled = !next;
  });

function turnTo(first) {
  offset = Math.max(0, first);
  load();
}

export function refreshQueue(time) {
  now = time;
  return load();
}

byId('search').addEventListener('input', () => turnTo(0));
byId('show').addEventListener('change', () => turnTo(0));
byId('earlier').addEventListener('click', () => turnTo(offset - PAGE));
byId('later').addEventListener('click', () => turnTo(offset + PAGE));
