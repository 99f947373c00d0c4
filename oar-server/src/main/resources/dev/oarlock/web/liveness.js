// Says when what the page shows is no longer the present, and how old it is.

import {byId, duration} from './parts.js';

/** How long an answer may take before the page stops calling itself live. */
const PATIENCE = 3000;
let answeredAt = null;
let askedAt = null;
let trouble = '';

function show() {
  const overdue = askedAt != null && Date.now() - askedAt > PATIENCE;
  const cause = trouble || (overdue ? 'the server is not answering' : '');
  const age = answeredAt == null ? '' : ` What you see is ${duration((Date.now() - answeredAt) / 1000)} old.`;
  const status = cause ? 'Not live' : answeredAt == null ? '' : 'Live';
  document.body.classList.toggle('stale', Boolean(cause));
  if (byId('status').textContent !== status) byId('status').textContent = status;
  document.querySelectorAll('.notice').forEach(notice => Object.assign(notice, {hidden: !cause, textContent: `Not live: ${cause}.${age}`}));
}

export function asking() {
  askedAt ??= Date.now();
}

export function answered() {
  [answeredAt, askedAt, trouble] = [Date.now(), null, ''];
  show();
}

export function failed(problem) {
  trouble = problem.message;
  show();
}

export function forget() {
  [answeredAt, askedAt, trouble] = [null, null, ''];
  show();
}

setInterval(show, 1000);
