// Draws one frame of the Gantt chart. Only what is in view costs anything.

import {themeColour, userColour} from './parts.js';

export const AXIS = 22;

/** In pixels, so that a job of seconds can be seen and pointed at. */
export const NARROWEST = 5;

function tickLabel(time) {
  const pattern = time.getSeconds() ? '%H:%M:%S' : time.getHours() || time.getMinutes() ? '%H:%M' : '%a %-d %b';
  return d3.timeFormat(pattern)(time);
}

/** The view has its size in pixels, the width of the names on its left, x for a time and y for a number of lanes. */
export function paint(pen, view, {rows, maintenance, now, selected}) {
  const theme = Object.fromEntries(['card', 'page', 'line', 'quiet', 'ink', 'bad'].map(name => [name, themeColour(name)]));
  const shown = rows.filter(row => view.y(row.top + row.height) > AXIS && view.y(row.top) < view.height);
  const ticks = d3.scaleTime([view.left, view.width].map(x => view.x.invert(x) * 1000), [0, 1]).ticks(view.width / 110);
  const fill = (colour, x, y, width, height) => {
    pen.fillStyle = colour;
    pen.fillRect(x, y, width, height);
  };
  const span = (start, end) => {
    const left = Math.max(view.left - 2, view.x(start));
    return [left, Math.min(view.width + 2, view.x(end)) - left];
  };
  pen.font = '11px system-ui, sans-serif';
  pen.textBaseline = 'middle';
  fill(theme.card, 0, 0, view.width, view.height);
  shown.forEach(row => fill(theme.page, view.left, view.y(row.top), view.width, row.height * view.lane));
  ticks.forEach(tick => fill(theme.line, Math.round(view.x(tick / 1000)), AXIS, 1, view.height));

  pen.globalAlpha = 0.14;
  for (const row of shown) {
    const closed = maintenance.filter(({nodes}) => !nodes.length || nodes.includes(row.node.name));
    for (const {start, end} of row.node.reason ? [{start: now, end: view.x.invert(view.width)}] : closed) {
      const [left, width] = span(start, end);
      fill(theme.bad, left, view.y(row.top), Math.max(0, width), row.height * view.lane);
    }
  }

  const nowX = view.x(now);
  for (const row of shown) {
    for (const piece of row.pieces) {
      // Where lanes are thinner than pixels, each line of pixels shows the lane at its middle, and the rest is skipped.
      const top = Math.round(view.y(piece.top));
      const height = Math.round(view.y(piece.top + piece.height)) - top;
      const [left, width] = span(piece.job.start, piece.job.end);
      if (height > 0 && width >= 0) paintPiece(pen, theme, piece, left, top, width, height, nowX, selected);
    }
  }

  pen.globalAlpha = 1;
  fill(theme.card, 0, 0, view.left, view.height);
  let free = AXIS;
  for (const row of shown) {
    const middle = view.y(row.top + row.height / 2);
    if (middle - 6 >= free) {
      pen.fillStyle = row.node.reason ? theme.bad : theme.ink;
      pen.fillText(row.node.name, 0, middle, view.left - 6);
      free = middle + 6;
    }
  }
  fill(theme.card, 0, 0, view.width, AXIS);
  pen.textAlign = 'center';
  pen.fillStyle = theme.quiet;
  ticks.filter(tick => Math.abs(view.x(tick / 1000) - nowX) > 44 && view.x(tick / 1000) < view.width - 28)
    .forEach(tick => pen.fillText(tickLabel(tick), view.x(tick / 1000), AXIS / 2));
  if (nowX >= view.left) {
    fill(theme.ink, nowX - 0.75, AXIS - 3, 1.5, view.height);
    pen.fillText('now', nowX, AXIS / 2);
  }
  pen.textAlign = 'left';
}

function paintPiece(pen, theme, {job, minor}, x, y, whole, tall, nowX, selected) {
  const width = Math.max(NARROWEST, whole - 1);
  const height = tall > 3 ? tall - 1 : tall;
  const planned = job.phase === 'planned';
  const solid = job.phase === 'running' ? Math.max(0, Math.min(width, nowX - x)) : 0;
  const strength = minor ? 0.55 : 1;
  pen.fillStyle = pen.strokeStyle = userColour(job.user);
  pen.globalAlpha = strength * (planned ? 0.16 : job.phase === 'running' ? 0.62 : 0.42);
  pen.fillRect(x, y, width, height);
  pen.globalAlpha = strength;
  if (solid) pen.fillRect(x, y, solid, height);
  if (planned && height > 3 && !minor) pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
  pen.globalAlpha = 1;
  if (job.phase === 'failed' && !minor) {
    pen.fillStyle = theme.bad;
    pen.fillRect(x + width - Math.min(3, width), y, Math.min(3, width), height);
  }
  if (job.id === selected) {
    pen.strokeStyle = theme.ink;
    pen.strokeRect(x, y, width, height);
  }
  if (!minor && height >= 9 && width > 34) {
    // The label lies on the part that has run or on the rest, whichever is wider.
    const light = solid > width / 2;
    const [left, room] = light ? [x, solid - 8] : [x + solid, width - solid - 8];
    pen.fillStyle = light ? '#fff' : theme.ink;
    const label = [`${job.id} ${job.user} ${job.name}`, `${job.id} ${job.user}`, `${job.id}`].find(text => text.length * 6.2 <= room);
    if (label) pen.fillText(label, left + 5, y + height / 2 + 0.5, room);
  }
}
