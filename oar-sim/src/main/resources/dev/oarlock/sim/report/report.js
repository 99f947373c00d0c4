const UNITS = [["days", 86400], ["hours", 3600], ["minutes", 60], ["seconds", 1]];

function length(seconds) {
  const [name, size] = UNITS.find(([, unit]) => Math.abs(seconds) >= unit) ?? UNITS[3];
  return `${Number((seconds / size).toPrecision(3))} ${name === "minutes" ? "min" : name[0]}`;
}

/** The largest unit that goes into the time a few times, so that an axis has round ticks. */
function unitFor(seconds) {
  return UNITS.find(([, unit]) => seconds >= 4 * unit) ?? UNITS[3];
}

function lines(points, more) {
  return page.runs.map((run, index) => ({
    type: "line", name: run.label, color: colour(index), showSymbol: false, lineStyle: { width: 1.5 }, data: points(run), ...more,
  }));
}

function drawText() {
  document.title = byId("title").textContent = page.title;
  byId("notes").textContent = page.notes.join(" ");
  page.warnings.forEach((text) => add(byId("warnings"), "p", text));
  page.footnotes.forEach((text) => add(byId("footnotes"), "p", text));
  const table = byId("figures");
  if (page.runs.length > 1) add(table, "caption", "The best of each row is in bold.");
  const head = add(add(table, "thead"), "tr");
  add(head, "td");
  page.runs.forEach((run, index) => { add(head, "th", run.label).style.borderBottomColor = colour(index); });
  const body = add(table, "tbody");
  for (const { label, cells } of page.table) {
    const row = add(body, "tr");
    add(row, "th", label);
    cells.forEach((cell) => add(row, "td", cell.text).classList.toggle("best", cell.best));
  }
}

function drawUsers() {
  const table = byId("userFigures");
  table.replaceChildren();
  add(table, "caption", page.userCaption);
  const head = add(add(table, "thead"), "tr");
  page.userHeadings.forEach((heading) => add(head, "th", heading));
  const body = add(table, "tbody");
  for (const cells of page.runs[byId("userRun").selectedIndex].users) {
    const row = add(body, "tr");
    cells.forEach((text, column) => add(row, column === 0 ? "th" : "td", text));
  }
}

function drawOverTime(id, key, yAxis) {
  const span = page.step * Math.max(...page.runs.map((run) => run.overTime.cores.length));
  const [unit, size] = unitFor(span);
  plot(id, {
    xAxis: across(`${unit} from the first submission`, { max: span / size, axisLabel: { showMaxLabel: false } }),
    yAxis,
    series: lines((run) => run.overTime[key].map((value, slice) => [((slice + 0.5) * page.step) / size, value])),
  });
}

function drawWaits() {
  plot("waits", {
    xAxis: across("wait", { type: "log", logBase: 60, min: 1, axisLabel: { formatter: length }, minorTick: { show: false },
      axisPointer: { label: { formatter: ({ value }) => length(value) } } }),
    yAxis: upwards("jobs", { max: 100, axisLabel: { formatter: "{value}%" } }),
    series: lines((run) => run.waits.map(([wait, percent]) => [Math.max(1, wait), percent]), { step: "end" }),
  });
}

function drawGains(id, { kinds, jobs, meanWaits }) {
  const reference = byId("reference").selectedIndex;
  const alone = page.runs.length === 1;
  const changes = meanWaits.map((waits) => waits.map((wait, kind) => (alone ? wait : wait - meanWaits[reference][kind])));
  const [unit, size] = unitFor(Math.max(...changes.flat().map(Math.abs)));
  const room = (byId(id).clientWidth - 100) / kinds.length;
  const upright = room < 7 * Math.max(10, ...kinds.map((kind) => kind.length));
  plot(id, {
    grid: { left: 12, right: 24, top: 64, bottom: 8, containLabel: true },
    xAxis: {
      type: "category",
      data: kinds.map((kind, index) => `${kind}${upright ? ", " : "\n"}${jobs[index].toLocaleString("en")} jobs`),
      // ECharts would leave out every other name, and takes a line's height from a glyph that a machine may lack.
      axisLabel: { interval: 0, lineHeight: 15, rotate: upright ? 90 : 0, width: upright ? 150 : room, overflow: "truncate" },
    },
    yAxis: upwards(`${alone ? "mean wait" : "change in mean wait"}, ${unit}`),
    tooltip: { valueFormatter: (value) => length(value * size) },
    series: page.runs
      .map((run, index) => ({ type: "bar", name: run.label, color: colour(index), barMaxWidth: 48, data: changes[index].map((change) => change / size) }))
      .filter((series, index) => alone || index !== reference),
  });
}

function drawBox(context, api) {
  const [left, top] = api.coord([api.value(0), api.value(3)]);
  const [right, bottom] = api.coord([api.value(1), api.value(2)]);
  const box = { x: left, y: top, width: Math.max(0.5, right - left), height: bottom - top };
  const shape = echarts.graphic.clipRectByRect(box, context.coordSys);
  const edge = box.width > 3 && box.height > 3 ? 0.5 : 0;
  return shape && { type: "rect", shape, style: { fill: api.visual("color"), stroke: "#fff", lineWidth: edge } };
}

function drawGantt() {
  const resource = byId("ganttResource").value;
  const { gantt, window: { from, to } } = page.runs[byId("ganttRun").selectedIndex];
  const { height, nodes, jobs, boxes } = gantt[resource];
  const narrow = byId("gantt").clientWidth < 600;
  const [unit, size] = unitFor(to - from);
  const named = nodes.length > 1 && nodes.length <= 32;
  const describe = ({ value: [start, end, , , job] }) => {
    const [name, user, wait, cores, gpus] = jobs[job];
    return [`Job ${name}${user && ` of ${user}`}`, `cores: ${cores}, GPUs: ${gpus}`, `waited ${length(wait)}, ran ${length((end - start) * size)}`].join("\n");
  };
  plot("gantt", {
    legend: { show: false },
    grid: { left: named && !narrow ? 130 : 70, right: 24, top: narrow ? 150 : 64, bottom: 84 },
    tooltip: { trigger: "item", formatter: describe },
    xAxis: across(`${unit} from the first submission`, { min: from / size, max: to / size, axisLabel: { showMinLabel: false, showMaxLabel: false } }),
    yAxis: upwards(resource, { min: 0, max: height, splitLine: { show: false }, axisLabel: { show: !named }, axisTick: { show: !named } }),
    dataZoom: [{ type: "slider", filterMode: "none", showDataShadow: false, showDetail: false, height: 18, bottom: 10 }],
    visualMap: {
      type: "piecewise", dimension: 5, orient: narrow ? "vertical" : "horizontal", left: "center", top: 6, itemGap: narrow ? 4 : 10,
      pieces: [
        { lt: 60, label: "under 1 min", color: "#b7d4e8" },
        { gte: 60, lt: 600, label: "to 10 min", color: "#6aa5cd" },
        { gte: 600, lt: 3600, label: "to 1 h", color: "#2b6ca3" },
        { gte: 3600, lt: 21600, label: "to 6 h", color: "#f2c05a" },
        { gte: 21600, lt: 86400, label: "to 1 day", color: "#e07b28" },
        { gte: 86400, label: "longer", color: "#a02c1d" },
      ],
    },
    series: {
      type: "custom", renderItem: drawBox, progressive: 0, encode: { x: [0, 1], y: [2, 3] },
      data: boxes.map(([start, end, bottom, top, job]) => [start / size, end / size, bottom, top, job, jobs[job][2]]),
      markLine: {
        silent: true, symbol: "none", lineStyle: { color: "#1c2530", type: "solid", width: 0.7 },
        label: { position: "start", formatter: "{b}", verticalAlign: "bottom", width: narrow ? 64 : 120, overflow: narrow ? "breakAll" : "truncate" },
        data: named ? nodes.map((node) => ({ name: node.name, yAxis: node.bottom })) : [],
      },
    },
  });
}

/** Fills a menu, and draws now and at every change. */
function menu(id, names, selected, draw) {
  names.forEach((name) => add(byId(id), "option", name));
  byId(id).selectedIndex = selected;
  byId(id).addEventListener("change", draw);
  return draw;
}

const labels = page.runs.map((run) => run.label);
const resources = Object.keys(page.runs[0].gantt).filter((name) => page.runs.every((run) => name in run.gantt));
byId("fared").hidden = byId("users").hidden = page.byUser.kinds.length < 2;
drawText();
menu("userRun", labels, 0, drawUsers)();
menu("resource", resources, 0, () =>
  drawOverTime("utilisation", byId("resource").value.toLowerCase(), upwards("allocated", { max: 100, axisLabel: { formatter: "{value}%" } })))();
drawOverTime("queue", "waiting", upwards("waiting jobs"));
drawWaits();
const drawAllGains = menu("reference", labels, page.reference, () => {
  drawGains("sizes", page.bySize);
  if (!byId("users").hidden) drawGains("users", page.byUser);
});
drawAllGains();
menu("ganttResource", resources, 0, drawGantt);
menu("ganttRun", labels, page.reference, drawGantt)();
window.addEventListener("resize", () => {
  document.querySelectorAll(".plot").forEach((box) => echarts.getInstanceByDom(box)?.resize());
  drawAllGains();
});
