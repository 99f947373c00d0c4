// One job's panel: what it asked for, why it waits, and what it really uses.

import {get, latest} from './api.js';
import {command, hasFailed, status} from './listing.js';
import {byId, count, date, duration, el, facts, jobLink, memory, update, userLabel} from './parts.js';
import {plot} from './plot.js';

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
let wanted;
let parts;
let reader;
let now;

function likely({earliest, at, latest}) {
  return date(at) + (earliest < latest ? ` (${date(earliest)} to ${date(latest)})` : '');
}

function describe(job) {
  const held = [job.gpus > 0 && count(job.gpus, 'GPU'), count(job.cores, 'core'), memory(job.memory_mb)].filter(Boolean);
  return facts({
    'State': hasFailed(job) ? status(job) : job.state + (job.reason ? `: ${job.reason}` : ''),
    'User': [...userLabel(job.user), `, project ${job.project}, queue ${job.queue}`],
    'Command': job.command,
    'Request': [job.resources.join(' or '), job.property, ...job.types].filter(Boolean).join(', '),
    'Tried again as': job.replaced_by && jobLink(job.replaced_by),
    'After': job.after.flatMap(id => [jobLink(id), ' ']),
    'Given': job.started_at && `${held.join(', ')} on ${job.hosts.join(', ')}`,
    'Submitted': date(job.submitted_at),
    'Likely start': job.likely_start && likely(job.likely_start),
    'Expected': job.expected_at && date(job.expected_at) + (job.likely_start ? ', if every job uses its whole walltime' : ''),
    'Started': job.started_at && date(job.started_at),
    'Ended': job.ended_at && date(job.ended_at) + (job.started_at ? `, after ${duration(job.ended_at - job.started_at)}` : ''),
    'Directory': job.directory,
    'Output': job.stdout,
    'Errors': job.stderr,
    [job.outcome ? 'To retry' : 'To cancel']: job.user === reader ? command(job) : null,
  });
}

function drawCurves(job, usage) {
  const gigabytes = values => values.map(mb => mb == null ? null : mb / 1024);
  const curves = [
    ['GPUs', 'busy', usage.busy_gpus, job.gpus],
    ['Cores', 'busy', usage.busy_cores, job.cores],
    ['GPU memory (GB)', 'used', gigabytes(usage.gpu_memory_mb)],
    ['Memory (GB)', 'used', gigabytes(usage.memory_mb), job.memory_mb / 1024],
    ['GPU power (W)', 'drawn', usage.gpu_watts],
  ].filter(([, , values]) => values.some(value => value != null));
  // All have their place in the grid before the first is measured.
  curves.forEach(([title]) => parts.plots[title] ??= parts.curves.appendChild(el('div', {role: 'img', ariaLabel: `${title} over time`})));
  for (const [title, label, values, given] of curves) {
    const limit = given == null ? [] : [{label: 'allocated', colour: 'quiet', limit: true, values: values.map(() => given)}];
    plot(parts.plots[title], usage.times, [{label, colour: 'busy', values}, ...limit], {title, span: [job.started_at, job.ended_at ?? now]});
  }
}

function show([job, usage]) {
  byId('panel-title').textContent = `Job ${job.id} ${job.name}`;
  update(parts.head, [
    describe(job),
    el('pre', {hidden: !job.explanation}, job.explanation),
    el('h3', {hidden: !job.started_at}, usage.times.length ? 'Utilisation' : 'No samples of its utilisation'),
  ]);
  drawCurves(job, usage);
  update(parts.events, [
    el('h3', {}, 'Events'),
    ...job.events.map(event => el('div', {className: 'event'},
      el('span', {className: 'quiet'}, date(event.time)), el('b', {}, event.state ?? event.type), el('span', {}, event.description))),
  ]);
}

const load = latest(
  () => Promise.all([get(`jobs/${encodeURIComponent(wanted)}`, {zone: ZONE}), get(`jobs/${encodeURIComponent(wanted)}/usage`)]),
  answer => parts.head.isConnected && show(answer));

export function showJob(id, user, time) {
  [reader, now] = [user, time];
  if (id !== wanted || !parts.head.isConnected) {
    wanted = id;
    parts = {head: el('div', {}), curves: el('div', {className: 'halves'}), events: el('div', {}), plots: {}};
    byId('panel').replaceChildren(parts.head, parts.curves, parts.events);
  }
  return load();
}
