// The Gantt chart: which jobs are loaded, which stretch of time is in view, and what the pointer and the keys do.

import {get, latest} from './api.js';
import {layOut} from './lanes.js';
import {AXIS, NARROWEST, paint} from './paint.js';
import {byId, date, duration} from './parts.js';

const HOUR = 3600;
const frame = byId('gantt');
const [canvas, spacer] = frame.children;
const tip = byId('gantt-tip');
const chart = {rows: [], height: 0, maintenance: [], now: 0, selected: null};
const view = {};
let nodes = [];
let jobs = new Map();
let loaded = null;
let following = true;
let fitNodes = false;
let frameWanted = false;
let settling;
let fingerAt = null;

// With no zoom, a pixel is a second, counted from when the page opened.
const unzoomed = d3.scaleLinear();
const zoom = d3.zoom().scaleExtent([2e-5, 30])
  // One finger is left to the browser, which scrolls the page with it.
  .filter(event => event.type === 'wheel' ? event.ctrlKey || event.metaKey : event.touches ? event.touches.length > 1 : !event.button)
  .wheelDelta(event => -Math.max(-40, Math.min(40, event.deltaY)) / 100)
  .on('zoom', zoomed);
const surface = d3.select(canvas).call(zoom);
let lastZoom = d3.zoomIdentity;

const timesInView = () => [view.left, view.width].map(view.x.invert);

function zoomed({transform, sourceEvent}) {
  if (sourceEvent) {
    following = false;
    if (transform.k === lastZoom.k) frame.scrollTop -= transform.y - lastZoom.y;
    select(null);
  }
  lastZoom = transform;
  view.x = transform.rescaleX(unzoomed);
  redraw();
  clearTimeout(settling);
  settling = setTimeout(() => needsOthers() && load(), 200);
}

function showTimes(from, to) {
  const scale = (view.width - view.left) / (to - from);
  surface.call(zoom.transform, d3.zoomIdentity.translate(view.left - scale * unzoomed(from), 0).scale(scale));
}

/** Takes in most of the jobs around the present, be they seconds or days long. */
function showNow() {
  const all = [...jobs.values()];
  const within = (value, least, most) => Math.max(least, Math.min(most, value ?? most / 4));
  const ahead = within(d3.quantile(all.filter(job => job.end > chart.now), 0.85, job => job.end - chart.now), 120, 24 * HOUR);
  const behind = within(d3.quantile(all.filter(job => job.start <= chart.now), 0.9, job => chart.now - job.start), 30, 6 * HOUR);
  following = true;
  showTimes(chart.now - Math.max(behind, ahead / 5), chart.now + ahead);
}

function resize() {
  const room = Math.max(240, innerHeight * 0.52) - AXIS;
  view.lane = Math.min(22, Math.max(fitNodes ? 0 : 7, room / chart.height));
  view.left = Math.min(130, 16 + 6.5 * d3.max([4, ...nodes.map(node => node.name.length)]));
  view.height = Math.round(AXIS + Math.min(room, chart.height * view.lane));
  view.y = lanes => AXIS + lanes * view.lane - view.scrolled;
  frame.style.height = canvas.style.height = `${view.height}px`;
  spacer.style.height = `${Math.max(0, Math.floor(AXIS + chart.height * view.lane - view.height))}px`;
  view.width = frame.clientWidth;
  redraw();
}

function redraw() {
  if (frameWanted || !view.x) return;
  frameWanted = true;
  requestAnimationFrame(() => {
    frameWanted = false;
    const [width, height] = [view.width, view.height].map(length => Math.round(length * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
    const pen = canvas.getContext('2d', {alpha: false});
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    view.scrolled = frame.scrollTop;
    paint(pen, view, chart);
    const [from, to] = timesInView();
    byId('gantt-note').textContent = `${duration(to - from)} from ${date(from).slice(0, -3)}${loaded?.truncated ? '. Zoom in to see every job' : ''}`;
  });
}

function needsOthers() {
  if (!loaded) return true;
  const [from, to] = timesInView();
  return Math.max(0, from) < loaded.from || to > loaded.to || (loaded.truncated && to - from < (loaded.to - loaded.from) / 3);
}

/** What has ended does not change, so after the first time only the rest is asked for. */
const load = latest(async () => {
  const asOf = chart.now;
  if (!needsOthers()) {
    const from = Math.max(loaded.from, Math.min(loaded.to - 1, loaded.asOf - 30));
    return {...await get('schedule', {from, to: loaded.to}), range: {...loaded, asOf}, partial: true};
  }
  const [first, last] = view.x ? timesInView() : [asOf, asOf + 12 * HOUR];
  const margin = view.x ? (last - first) / 2 : 12 * HOUR;
  const [from, to] = [Math.max(0, Math.floor(first - margin)), Math.max(1, Math.ceil(last + margin))];
  const answer = await get('schedule', {from, to});
  return {...answer, range: {from, to, asOf, truncated: answer.truncated}};
}, answer => {
  const kept = answer.partial ? [...jobs.values()].filter(job => job.phase === 'done' || job.phase === 'failed') : [];
  jobs = new Map([...kept, ...answer.jobs].map(job => [job.id, job]));
  loaded = answer.range;
  Object.assign(chart, layOut(nodes, jobs.values()), {maintenance: answer.maintenance});
  resize();
});

export async function refresh(present, now) {
  nodes = present;
  if (view.x && following) surface.call(zoom.translateBy, chart.now - now, 0);
  chart.now = now;
  const hadJobs = jobs.size > 0;
  await load();
  if (!view.x) unzoomed.domain([now, now + 1]);
  if (!view.x || (following && !hadJobs && jobs.size)) showNow();
}

function select(job, x, y) {
  chart.selected = job?.id;
  canvas.style.cursor = job ? 'pointer' : '';
  tip.textContent = job
    ? `Job ${job.id} ${job.name}\n${job.user}, ${job.phase}\n${date(job.start)}, for ${duration(job.end - job.start)}`
    : '';
  tip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${y + 14}px`;
  redraw();
}

function jobAt({offsetX, offsetY}) {
  const lanes = (offsetY - AXIS + frame.scrollTop) / view.lane;
  const row = offsetX >= view.left && offsetY >= AXIS ? chart.rows.findLast(each => each.top <= lanes) : null;
  return row?.pieces.findLast(({job, top, height}) => lanes >= top && lanes < top + height
    && offsetX >= view.x(job.start) - 1 && offsetX <= Math.max(view.x(job.end), view.x(job.start) + NARROWEST) + 1)?.job;
}

/** Moves through the jobs in view, node by node. */
function selectNext(step) {
  const [from, to] = timesInView();
  const pieces = new Map();
  chart.rows.flatMap(row => row.pieces)
    .filter(({job, minor}) => !minor && job.end >= from && job.start <= to)
    .forEach(piece => pieces.has(piece.job.id) || pieces.set(piece.job.id, piece));
  const ids = [...pieces.keys()];
  const at = ids.indexOf(chart.selected);
  const piece = pieces.get(ids.at(at < 0 ? Math.min(0, step) : (at + step) % ids.length));
  if (!piece) return;
  frame.scrollTop = piece.top * view.lane - view.height / 3;
  view.scrolled = frame.scrollTop;
  const box = canvas.getBoundingClientRect();
  select(piece.job, box.left + Math.max(view.left, view.x(piece.job.start)), box.top + view.y(piece.top));
}

function pan(pixels) {
  following = false;
  surface.call(zoom.translateBy, pixels / lastZoom.k, 0);
}

const magnify = factor => surface.call(zoom.scaleBy, factor, [following ? view.x(chart.now) : view.width / 2, 0]);

function open(id) {
  if (id) location.hash = `job=${id}`;
  tip.textContent = '';
}

const KEYS = {
  'ArrowLeft': () => pan(view.width / 8),
  'ArrowRight': () => pan(-view.width / 8),
  '+': () => magnify(1.6),
  '=': () => magnify(1.6),
  '-': () => magnify(1 / 1.6),
  '0': showNow,
  'n': () => selectNext(1),
  'p': () => selectNext(-1),
  'Enter': () => open(chart.selected),
  'Escape': () => select(null),
};

frame.addEventListener('keydown', event => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (action && view.x && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    action();
  }
});
frame.addEventListener('scroll', redraw);
frame.addEventListener('blur', () => tip.textContent = '');
canvas.addEventListener('wheel', event => {
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    event.preventDefault();
    pan(-event.deltaX);
  }
}, {passive: false});
canvas.addEventListener('pointermove', event => view.x && !event.buttons && select(jobAt(event), event.clientX, event.clientY));
canvas.addEventListener('touchstart', ({touches}) => fingerAt = touches.length === 1 ? touches[0].clientX : null, {passive: true, capture: true});
canvas.addEventListener('pointermove', ({pointerType, clientX}) => {
  if (pointerType === 'touch' && fingerAt != null && view.x && Math.abs(clientX - fingerAt) > 4) {
    pan(clientX - fingerAt);
    fingerAt = clientX;
  }
});
canvas.addEventListener('pointerleave', () => select(null));
canvas.addEventListener('click', event => open(jobAt(event)?.id));
byId('zoom-in').addEventListener('click', KEYS['+']);
byId('zoom-out').addEventListener('click', KEYS['-']);
byId('zoom-now').addEventListener('click', showNow);
byId('fit-nodes').addEventListener('click', ({target}) => {
  fitNodes = !fitNodes;
  target.setAttribute('aria-pressed', fitNodes);
  resize();
});
addEventListener('resize', () => {
  if (!view.x || !frame.clientWidth) return;
  const [from, to] = timesInView();
  resize();
  showTimes(from, to);
});
