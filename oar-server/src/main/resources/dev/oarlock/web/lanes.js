// Where each job lies in the Gantt chart. A node has a lane for each GPU, and one for all its cores.

const GAP = 0.35;
const WHOLE_GPU = 1000;

/** The rows of the nodes, each with its pieces of jobs. Tops and heights are in lanes. */
export function layOut(nodes, jobs) {
  let top = 0;
  const rows = new Map(nodes.map(node => {
    const height = node.gpus.length + (node.gpus.length ? 1 : 2);
    const row = {node, top, height, pieces: [], lanes: new Map()};
    top += height + GAP;
    return [node.name, row];
  }));
  for (const job of [...jobs].sort((one, other) => one.start - other.start || one.id - other.id)) {
    const hasGpus = job.parts.some(part => part.gpu >= 0);
    for (const part of job.parts.toSorted((one, other) => one.gpu - other.gpu)) {
      const row = rows.get(part.node);
      if (row && part.gpu < row.node.gpus.length) place(row, job, part, hasGpus && part.gpu < 0);
    }
  }
  return {rows: [...rows.values()], height: top};
}

function place(row, job, {gpu, amount}, minor) {
  const gpus = row.node.gpus.length;
  const [first, height, capacity] = gpu < 0 ? [gpus, row.height - gpus, row.node.cores] : [gpu, 1, WHOLE_GPU];
  const taken = (row.lanes.get(gpu) ?? []).filter(stretch => stretch.until > job.start);
  for (const [low, high] of freeStretches(taken, Math.min(amount, capacity), capacity)) {
    taken.push({low, high, until: job.end});
    const piece = {job, minor, top: row.top + first + height * low / capacity, height: height * (high - low) / capacity};
    const last = row.pieces.at(-1);
    if (last?.job === job && last.minor === minor && Math.abs(last.top + last.height - piece.top) < 1e-6) last.height += piece.height;
    else row.pieces.push(piece);
  }
  row.lanes.set(gpu, taken);
}

/** Jobs that share what they hold, as a container's do, find no room and are drawn over each other. */
function freeStretches(taken, amount, capacity) {
  const found = [];
  let low = 0;
  let left = amount;
  for (const next of [...taken.sort((one, other) => one.low - other.low), {low: capacity, high: capacity}]) {
    const room = Math.min(left, next.low - low);
    if (room > 0) {
      found.push([low, low + room]);
      left -= room;
    }
    low = Math.max(low, next.high);
  }
  return left > 0 ? [[0, amount]] : found;
}
