// Signs in, and keeps every section up to date.

import {get, Refused, token, Unauthorised, Unreachable} from './api.js';
import * as gantt from './gantt.js';
import {showJob} from './job.js';
import * as liveness from './liveness.js';
import {refreshMine, showArray} from './mine.js';
import {drawMap, showNode} from './nodes.js';
import {byId, el, focusLink, meter, number, update} from './parts.js';
import {refreshQueue} from './queue.js';
import {refreshUsage} from './usage.js';

const SHORTEST_REST = 2000;
const dialog = document.querySelector('dialog');
let nodes = [];
let me = null;
let now = 0;
let opener = null;
let timer;

function drawTotals({totals}) {
  const tile = (name, figure, words, bar) => el('div', {}, el('dt', {}, name), el('dd', {}, el('b', {}, number(figure)), words, bar));
  const use = (name, all, held, busy) => tile(
    name, held, `of ${number(all)} allocated${busy == null ? '' : `, ${number(busy < 100 ? busy : Math.round(busy))} busy`}`, meter(held / all, busy / all));
  update(byId('totals'), [
    use('GPUs', totals.gpus, totals.allocated_gpus, totals.busy_gpus),
    use('Cores', totals.cores, totals.allocated_cores, totals.busy_cores),
    tile('Jobs', totals.running, `running, ${number(totals.waiting)} waiting`),
    tile('Nodes', totals.nodes_up, `of ${number(totals.nodes)} up${totals.nodes_drained ? `, ${number(totals.nodes_drained)} drained` : ''}`),
  ]);
}

const PANELS = {job: id => showJob(id, me.user, now), array: showArray, node: name => showNode(name, nodes)};

let shownHash;

/** The address names what the panel shows, so that a job can be linked to. */
async function refreshPanel() {
  const [kind, name] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  if (!me || !Object.hasOwn(PANELS, kind)) {
    dialog.close();
    return;
  }
  if (!dialog.open || location.hash !== shownHash) {
    shownHash = location.hash;
    byId('panel-title').textContent = `${kind[0].toUpperCase()}${kind.slice(1)} ${name}`;
    byId('panel').replaceChildren();
  }
  if (!dialog.open) dialog.showModal();
  try {
    await PANELS[kind](name);
  } catch (problem) {
    if (!(problem instanceof Refused) || problem instanceof Unauthorised) throw problem;
    update(byId('panel'), [el('p', {className: 'problem'}, problem.message)]);
  }
}

function showSignedIn(user, problem = '') {
  me = user;
  document.querySelectorAll('main, nav, #who, #sign-out').forEach(part => part.hidden = !user);
  byId('who').textContent = user?.user ?? '';
  byId('sign-in').hidden = Boolean(user);
  byId('sign-in-problem').textContent = problem;
  if (!user) {
    token.forget();
    dialog.close();
    liveness.forget();
    byId('token').focus();
  }
}

function report(problem) {
  if (problem instanceof Unauthorised) showSignedIn(null, problem.message);
  else if (token.get()) liveness.failed(problem);
}

async function refresh() {
  liveness.asking();
  const [user, cluster, page] = await Promise.all([get('me'), get('cluster'), get('nodes', {limit: 10_000})]);
  if (!token.get()) return;
  showSignedIn(user);
  nodes = page.items;
  now = cluster.now;
  drawTotals(cluster);
  drawMap(nodes);
  await Promise.all([gantt.refresh(nodes, now), refreshMine(now), refreshQueue(now), refreshUsage(cluster), refreshPanel()]);
  if (token.get()) liveness.answered();
}

/** A large cluster is asked less often, so that a room full of open pages costs the server little. */
async function tick() {
  const began = performance.now();
  if (!token.get()) {
    showSignedIn(null);
    return;
  }
  if (!document.hidden) await refresh().catch(report);
  clearTimeout(timer);
  if (token.get()) timer = setTimeout(tick, Math.min(15_000, Math.max(SHORTEST_REST, 4 * (performance.now() - began))));
}

/** Takes a token, or a whole link with one. One that has run out does not replace one that may still work. */
async function signIn(typed) {
  const secret = /[#&]token=([^&\s]+)/.exec(typed)?.[1] ?? typed.trim();
  const refused = token.get() && await get('me', {}, secret).then(() => false, problem => problem instanceof Unauthorised);
  if (!refused) token.set(secret);
  await tick();
}

function followLink() {
  const link = location.hash;
  if (!link.startsWith('#token=')) return me ? refreshPanel() : tick();
  history.replaceState(null, '', location.pathname);
  return signIn(link);
}

byId('sign-in').addEventListener('submit', event => {
  event.preventDefault();
  signIn(byId('token').value);
  byId('token').value = '';
});
byId('sign-out').addEventListener('click', () => showSignedIn(null));
byId('close').addEventListener('click', () => dialog.close());
// By the time that a panel opens or closes, its link may have been redrawn.
document.querySelector('main').addEventListener('click', ({target}) => {
  opener = {list: target.closest('tbody'), href: target.closest('a')?.getAttribute('href')};
});
dialog.addEventListener('close', () => {
  if (dialog.open || !me) return;
  if (/^#(job|array|node)=/.test(location.hash)) history.replaceState(null, '', location.pathname);
  if (opener?.list && opener.href) focusLink(opener.list, opener.href);
  opener = null;
});
addEventListener('hashchange', followLink);
addEventListener('unhandledrejection', event => {
  if (event.reason instanceof Unreachable) event.preventDefault();
  report(event.reason);
});
document.addEventListener('visibilitychange', () => me && tick());
followLink();
