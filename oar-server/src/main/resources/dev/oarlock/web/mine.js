// The signed-in user's own work, share and budgets, and the panel of one array.

import {get, latest, Refused} from './api.js';
import {cell, command, hasFailed, listing, shortName, sizeCell, status, when} from './listing.js';
import {byId, date, el, jobLink, meter, number, percent, table, update} from './parts.js';

const MOST_IN_PANEL = 1000;

function tally({ended, failed, deleted, running, waiting, held}) {
  return Object.entries({succeeded: ended - failed, failed: failed - deleted, deleted, running, waiting, 'on hold': held})
    .filter(([, jobs]) => jobs > 0)
    .flatMap(([word, jobs], at) => [at ? ', ' : '', el(word === 'failed' ? 'b' : 'span', {className: word === 'failed' ? 'problem' : ''}, `${number(jobs)} ${word}`)]);
}

const line = (job, now) => [
  cell('', job.counts ? el('a', {href: `#array=${job.array_id}`}, `${job.array_id} ${shortName(job)} (array)`) : jobLink(job.id, `${job.id} ${shortName(job)}`)),
  sizeCell(job),
  cell('wide', when(job, now)),
  cell('status', job.counts ? [...tally(job.counts), job.outcome !== 'success' && !job.replaced_by && job.reason ? el('div', {className: 'quiet'}, jobLink(job.id), `: ${job.reason}`) : ''] : status(job)),
  cell('wide', command(job)),
];

const refreshJobs = listing(byId('mine'), 'me/work', 20, line, {all: 'You have submitted no job yet.', failed: 'None of your jobs has failed.'});

const refreshShare = latest(() => get('me/share'), ({weight, recent_use: used, budgets}) => update(byId('share'), [
  el('p', {}, `Share: you have had ${percent(used)} of all recent use${weight === 1 ? '' : `, with a weight of ${weight}`}.`),
  ...budgets.map(budget => el('p', {title: `Until ${date(budget.ends_at)}`},
    `Budget of ${budget.holder}: ${number(Math.max(0, budget.left))} left of ${budget.budget}${budget.held > 0 ? `, with ${number(budget.held)} held for running jobs` : ''}`,
    meter((budget.used + budget.held) / budget.gpu_hours, budget.used / budget.gpu_hours))),
]));

export const refreshMine = now => Promise.all([refreshJobs(now), refreshShare()]);

export async function showArray(id) {
  const {items, next} = await get('jobs', {array: id, state: 'all', limit: MOST_IN_PANEL});
  if (new URLSearchParams(location.hash.slice(1)).get('array') !== id) return;
  const lastTries = [...d3.rollup(items, tries => tries.at(-1), job => job.array_index).values()];
  if (!items.length) throw new Refused(`There is no array ${id}.`);
  const counts = {running: d3.sum(lastTries, job => !job.outcome), waiting: 0, held: 0};
  byId('panel-title').textContent = `Array ${id} ${items[0].name}`;
  update(byId('panel'), [
    el('div', {}, command({counts, array_id: id, retryable: lastTries.some(job => job.retryable)})),
    table(['Job', 'Index', 'Status'], d3.sort(lastTries, job => !hasFailed(job)).map(job => [jobLink(job.id), job.array_index, status(job)])),
    el('p', {className: 'quiet', hidden: !next}, `These are its first ${number(MOST_IN_PANEL)} jobs. For all that failed: oarstat --array ${id} --failed`),
  ]);
}
