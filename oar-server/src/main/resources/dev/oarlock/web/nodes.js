// The map of nodes and GPUs, and one node's panel.

import {byId, count, el, facts, jobLink, memory, meter, number, percent, table, update} from './parts.js';

const map = byId('map');

/** The part of its allocation below which a GPU counts as idle. */
const IDLE = 0.05;

const isIdle = gpu => gpu.allocated > 0 && gpu.busy != null && gpu.busy < IDLE * gpu.allocated;

/** Why no new job can have it, or empty. */
const drain = (node, gpu) => gpu.drained || node.reason;

function words(node) {
  const held = d3.sum(node.gpus, gpu => gpu.allocated);
  const idle = node.gpus.filter(isIdle).length;
  return [
    `${node.name}, ${node.reason || node.state}`,
    `${node.allocated_cores} of ${count(node.cores, 'core')} allocated`,
    node.gpus.length && `${number(held)} of ${count(node.gpus.length, 'GPU')} allocated`,
    idle && `${idle} idle`,
  ].filter(Boolean).join(', ');
}

function fill(tile, node) {
  tile.className = node.reason ? 'node down' : 'node';
  tile.title = tile.ariaLabel = words(node);
  const gpus = node.gpus.map(gpu => meter(gpu.allocated, gpu.busy, drain(node, gpu) && !gpu.allocated ? 'drained' : isIdle(gpu) ? 'idle' : ''));
  const trouble = node.state === 'Alive' ? 'Drained' : node.state;
  tile.replaceChildren(
    el('b', {}, node.name),
    el('span', {className: 'gpus'}, node.reason && !node.jobs.length ? trouble : gpus.length ? gpus : `${node.allocated_cores} of ${node.cores} cores`),
    meter(node.allocated_cores / node.cores, node.busy_cores / node.cores));
}

// A tile is filled only while it is in view, so a thousand nodes cost what thirty do.
const shown = new Map();
const inView = new Set();
const watcher = new IntersectionObserver(entries => entries.forEach(({target, isIntersecting}) => {
  if (isIntersecting && shown.has(target)) {
    inView.add(target);
    fill(target, shown.get(target));
  } else {
    inView.delete(target);
  }
}), {root: map, rootMargin: '200px'});

export function drawMap(nodes) {
  for (const tile of [...map.children].slice(nodes.length)) {
    watcher.unobserve(tile);
    shown.delete(tile);
    tile.remove();
  }
  nodes.forEach((node, at) => {
    const tile = map.children[at] ?? map.appendChild(el('button', {className: 'node', tabIndex: at ? -1 : 0}));
    if (!shown.has(tile)) watcher.observe(tile);
    shown.set(tile, node);
    if (inView.has(tile)) fill(tile, node);
  });
}

export function showNode(name, nodes) {
  const node = nodes.find(each => each.name === name);
  byId('panel-title').textContent = name;
  if (!node) {
    update(byId('panel'), [el('p', {className: 'problem'}, 'There is no such node.')]);
    return;
  }
  const links = ids => ids.flatMap(id => [jobLink(id), ' ']);
  const known = (value, text) => value == null ? '' : text(value);
  update(byId('panel'), [
    facts({
      State: node.state + (node.reason && `: ${node.reason}`),
      Cores: `${node.allocated_cores} of ${node.cores} allocated${known(node.busy_cores, busy => `, ${number(busy)} busy`)}`,
      Memory: `${memory(node.allocated_memory_mb)} of ${memory(node.memory_mb)} allocated${known(node.used_memory_mb, used => `, ${memory(used)} used`)}`,
      Jobs: links(node.jobs),
    }),
    el('div', {className: 'scroll', hidden: !node.gpus.length}, el('h3', {}, 'GPUs'), table(
      ['GPU', 'Allocated', 'Busy', 'Memory', 'Power', 'Jobs'],
      node.gpus.map(gpu => [
        `${gpu.index} ${gpu.model}`,
        percent(gpu.allocated),
        known(gpu.busy, percent),
        known(gpu.used_memory_mb, memory),
        known(gpu.watts, watts => `${Math.round(watts)} W`),
        [...links(gpu.jobs), drain(node, gpu) && (gpu.drained ? `drained: ${gpu.drained}` : 'takes no new job')],
      ]))),
  ]);
}

map.addEventListener('click', ({target}) => {
  const node = shown.get(target.closest('.node'));
  if (node) location.hash = new URLSearchParams({node: node.name});
});

// The map is one stop for Tab, and the arrows move within it.
map.addEventListener('keydown', event => {
  const tiles = [...map.children];
  const at = tiles.indexOf(event.target);
  const columns = getComputedStyle(map).gridTemplateColumns.split(' ').length;
  const step = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -at, End: tiles.length - 1 - at}[event.key];
  if (at >= 0 && tiles[at + step]) {
    event.preventDefault();
    event.target.tabIndex = -1;
    tiles[at + step].tabIndex = 0;
    tiles[at + step].focus();
  }
});
