// Everyone's jobs, with why each waits or how it ended.

import {cell, listing, shortName, sizeCell, status, when} from './listing.js';
import {byId, jobLink, userLabel} from './parts.js';

const line = (job, now) => [
  cell('', jobLink(job.id, `${job.id} ${shortName(job)}`)),
  cell('user', userLabel(job.user)),
  sizeCell(job),
  cell('wide', when(job, now)),
  cell('status', status(job)),
];

export const refreshQueue = listing(byId('queue'), 'queue', 50, line, {waiting: 'No job waits.', running: 'No job runs.', ended_too: 'There are no jobs.'});
