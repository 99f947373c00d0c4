byId("notes").textContent = page.notes.join(" ");
page.footnotes.forEach((text) => add(byId("footnotes"), "p", text));

const curve = (name, loss, more) => ({
  type: "line", name, data: page.curve.map((point) => [point.round, Number(loss(point.losses).toFixed(3))]), ...more,
});

plot("curves", {
  xAxis: across("round"),
  yAxis: upwards("loss", { scale: true }),
  series: [
    curve("mean", (losses) => losses.reduce((sum, loss) => sum + loss) / losses.length, {
      color: "#1c2530",
      lineStyle: { width: 3 },
      markLine: { symbol: "none", label: { formatter: "chosen" }, data: [{ xAxis: page.chosen }] },
    }),
    ...(page.sources.length < 2 ? [] : page.sources).map((name, index) =>
      curve(name, (losses) => losses[index], { color: colour(index), lineStyle: { width: 1.5 } })),
  ],
});

for (const verdict of page.verdicts) {
  add(byId("verdicts"), "h2", verdict.title);
  add(byId("verdicts"), "p", verdict.findings.join(" "));
  const frame = add(byId("verdicts"), "div");
  frame.className = "scrolls";
  const table = add(frame, "table");
  const [names, ...rows] = verdict.table;
  const head = add(add(table, "thead"), "tr");
  names.forEach((name) => add(head, "th", name));
  const body = add(table, "tbody");
  for (const cells of rows) {
    const row = add(body, "tr");
    cells.forEach((text, column) => add(row, column === 0 ? "th" : "td", text));
  }
}
