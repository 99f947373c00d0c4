// Signs in, and keeps every section up to date.

import {get, token, Unauthorised} from './api.js';
import * as gantt from './gantt.js';
import {showJob} from './job.js';
import {drawMap, showNode} from './nodes.js';
import {byId, el, meter, number, update} from './parts.js';
import {refreshQueue} from './queue.js';
import {refreshUsage} from './usage.js';

const SHORTEST_REST = 2000;
const dialog = document.querySelector('dialog');
let nodes = [];
let signedIn = false;
let timer;

function drawTotals({totals}) {
  const tile = (name, figure, words, bar) => el('div', {}, el('dt', {}, name), el('dd', {}, el('b', {}, number(figure)), words, bar));
  const use = (name, all, held, busy) => tile(
    name, held, `of ${number(all)} allocated${busy == null ? '' : `, ${number(busy < 100 ? busy : Math.round(busy))} busy`}`, meter(held / all, busy / all));
  update(byId('totals'), [
    use('GPUs', totals.gpus, totals.allocated_gpus, totals.busy_gpus),
    use('Cores', totals.cores, totals.allocated_cores, totals.busy_cores),
    tile('Jobs', totals.running, `running, ${number(totals.waiting)} waiting`),
    tile('Nodes', totals.nodes_up, `of ${number(totals.nodes)} up`),
  ]);
}

/** The address names what the panel shows, so that a job can be linked to. */
async function refreshPanel() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  if (!signedIn || !(wanted.has('job') || wanted.has('node'))) {
    dialog.close();
    return;
  }
  if (!dialog.open) dialog.showModal();
  if (wanted.has('job')) await showJob(wanted.get('job'));
  else showNode(wanted.get('node'), nodes);
}

function showSignedIn(yes, problem = '') {
  signedIn = yes;
  document.querySelectorAll('main, nav, #sign-out').forEach(part => part.hidden = !yes);
  byId('sign-in').hidden = yes;
  byId('sign-in-problem').textContent = problem;
  if (!yes) {
    token.forget();
    dialog.close();
    say('');
    byId('token').focus();
  }
}

function say(text, className = '') {
  if (byId('status').textContent !== text) Object.assign(byId('status'), {textContent: text, className});
}

function report(problem) {
  if (problem instanceof Unauthorised) showSignedIn(false, problem.message);
  else say(`Not live: ${problem instanceof TypeError ? 'the server does not answer' : problem.message}`, 'problem');
}

async function refresh() {
  const [cluster, page] = await Promise.all([get('cluster'), get('nodes', {limit: 10_000})]);
  if (!token.get()) return;
  showSignedIn(true);
  nodes = page.items;
  drawTotals(cluster);
  drawMap(nodes);
  await Promise.all([gantt.refresh(nodes, cluster.now), refreshQueue(cluster.now), refreshUsage(cluster), refreshPanel()]);
  say('Live');
}

/** A large cluster is asked less often, so that a room full of open pages costs the server little. */
async function tick() {
  const began = performance.now();
  if (!token.get()) {
    showSignedIn(false);
    return;
  }
  if (!document.hidden) await refresh().catch(report);
  clearTimeout(timer);
  if (token.get()) timer = setTimeout(tick, Math.min(15_000, Math.max(SHORTEST_REST, 4 * (performance.now() - began))));
}

function takeTokenFromLink() {
  const secret = new URLSearchParams(location.hash.slice(1)).get('token');
  if (secret) {
    token.set(secret);
    history.replaceState(null, '', location.pathname);
  }
  return Boolean(secret);
}

byId('sign-in').addEventListener('submit', event => {
  event.preventDefault();
  token.set(byId('token').value.trim());
  byId('token').value = '';
  tick();
});
byId('sign-out').addEventListener('click', () => showSignedIn(false));
byId('close').addEventListener('click', () => dialog.close());
dialog.addEventListener('close', () => {
  if (!dialog.open && signedIn && /^#(job|node)=/.test(location.hash)) history.replaceState(null, '', location.pathname);
});
addEventListener('hashchange', () => takeTokenFromLink() ? tick() : refreshPanel());
addEventListener('unhandledrejection', event => report(event.reason));
document.addEventListener('visibilitychange', () => signedIn && tick());
takeTokenFromLink();
tick();
