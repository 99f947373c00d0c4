// What ended jobs add up to, by day, user and project.

import {get, latest} from './api.js';
import {byId, duration, el, meter, number, percent, table, update} from './parts.js';
import {plot} from './plot.js';

const DAY = 86400;
const SECONDS_BETWEEN = 20;
let cluster;
let loadedAt = -Infinity;

// A cluster with no GPU is told about its cores.
const GPUS = {name: 'GPU-hours', held: total => total.gpu_hours, busy: total => total.busy_gpu_hours, measured: total => total.measured_gpu_hours};
const CORES = {name: 'Core-hours', held: total => total.core_hours, busy: total => total.busy_core_hours, measured: total => total.core_hours};

function ranking(heading, totals, unit) {
  const most = d3.max(totals, unit.held);
  return table(
    [heading, '', unit.name, 'Busy', 'Jobs', 'Mean wait'],
    d3.sort(totals, total => -unit.held(total)).slice(0, 200).map(total => [
      total.name,
      meter(unit.held(total) / most, unit.busy(total) / most),
      number(unit.held(total)),
      unit.measured(total) ? percent(unit.busy(total) / unit.measured(total)) : '–',
      number(total.jobs),
      total.jobs ? duration(total.wait_seconds / total.jobs) : '–',
    ]));
}

/** The days of the period, up to the server's today, each as its midnight in UTC. */
function period() {
  const last = Date.parse(cluster.today) / 1000;
  return d3.range(last - (byId('period').value - 1) * DAY, last + 1, DAY);
}

const load = latest(
  () => Promise.all(['day', 'user', 'project'].map(by => get('usage', {by, from: d3.utcFormat('%Y-%m-%d')(period()[0] * 1000)}))),
  ([days, users, projects]) => {
    const unit = cluster.totals.gpus > 0 || d3.sum(days.items, GPUS.held) > 0 ? GPUS : CORES;
    const byDay = d3.index(days.items, total => Date.parse(total.name) / 1000);
    const times = period();
    const values = measure => times.map(time => byDay.has(time) ? measure(byDay.get(time)) || null : null);
    if (byId('by-day').firstChild?.ariaLabel !== unit.name) byId('by-day').replaceChildren(el('div', {role: 'img', ariaLabel: unit.name}));
    plot(byId('by-day').firstChild, times, [
      {label: `${unit.name} allocated`, colour: 'held', values: values(unit.held)},
      {label: 'busy', colour: 'busy', values: values(unit.busy)},
    ], {bars: true});
    update(byId('by-user'), [ranking('User', users.items, unit)]);
    update(byId('by-project'), [ranking('Project', projects.items, unit)]);
    loadedAt = cluster.now;
  });

export async function refreshUsage(present) {
  cluster = present;
  if (Math.abs(cluster.now - loadedAt) >= SECONDS_BETWEEN) await load();
}

byId('period').addEventListener('change', load);
