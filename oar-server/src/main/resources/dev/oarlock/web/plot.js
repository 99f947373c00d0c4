// Charts over time, in the page's colours.

import {number, themeColour} from './parts.js';

const DAY = 86400;
const STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, DAY, 2 * DAY, 7 * DAY, 14 * DAY, 30 * DAY, 90 * DAY, 180 * DAY];
const plots = new WeakMap();
const ranges = new WeakMap();
const resizing = new ResizeObserver(entries => entries.forEach(({target}) => {
  const chart = plots.get(target);
  if (!target.isConnected) {
    resizing.unobserve(target);
    chart.destroy();
  } else if (target.clientWidth) {
    chart.setSize({width: target.clientWidth, height: chart.height});
  }
}));

/** Draws into an element, or updates what it drew there before. A series has a label, a colour and values. Bars are days. */
export function plot(element, times, series, {title, bars = false, span = []} = {}) {
  const data = [times, ...series.map(one => one.values)];
  const [first, last] = d3.extent([...times, ...span]);
  // Left to itself, uPlot stretches a single sample over days.
  ranges.set(element, bars ? [first - DAY / 2, last + DAY / 2] : [first, Math.max(last, first + 5)]);
  if (plots.has(element)) {
    plots.get(element).setData(data);
    return;
  }
  const line = {stroke: () => themeColour('line'), width: 1};
  const axis = {stroke: () => themeColour('quiet'), grid: line, ticks: line, font: '11px system-ui, sans-serif'};
  const clock = (chart, splits, index, space, step) => splits.map(time => bars
    ? d3.utcFormat('%-d %b')(time * 1000)
    : d3.timeFormat(step < 60 ? '%H:%M:%S' : step < 6 * 3600 ? '%H:%M' : '%a %H:%M')(time * 1000));
  plots.set(element, new uPlot({
    title,
    width: element.clientWidth,
    height: 160,
    tzDate: bars ? time => uPlot.tzDate(new Date(time * 1000), 'Etc/UTC') : undefined,
    scales: {
      x: {range: () => ranges.get(element)},
      y: {range: (chart, least, most) => [0, most * 1.1 || 1]},
    },
    axes: [{...axis, size: 28, space: bars ? 44 : 70, incrs: STEPS.filter(step => !bars || step >= DAY), values: clock}, axis],
    cursor: {drag: {x: false}},
    series: [{label: bars ? 'Day' : 'Time', value: bars ? '{YYYY}-{MM}-{DD}' : '{HH}:{mm}:{ss}'}, ...series.map(({label, colour, limit}) => ({
      label,
      stroke: () => themeColour(colour),
      fill: limit ? undefined : () => d3.color(themeColour(colour).trim()).copy({opacity: bars ? 1 : 0.15}).toString(),
      dash: limit ? [4, 4] : undefined,
      paths: bars ? uPlot.paths.bars({size: [0.8, 48]}) : undefined,
      points: {show: chart => !bars && !limit && chart.data[0].length < 4},
      value: (chart, value) => value == null ? '–' : number(value),
    }))],
  }, data, element));
  resizing.observe(element);
}
