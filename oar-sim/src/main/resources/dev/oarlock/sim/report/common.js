"use strict";

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("data").textContent);
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#444444", "#8c6bb1", "#a6a000"];
const colour = (run) => COLOURS[run % COLOURS.length];

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function plot(id, option) {
  const chart = echarts.getInstanceByDom(byId(id)) ?? echarts.init(byId(id));
  chart.setOption({
    animation: false,
    aria: { enabled: true },
    legend: { type: "scroll", top: 6, icon: "roundRect" },
    grid: { left: 70, right: 24, top: 64, bottom: 48 },
    ...option,
    // Drawn on the canvas, so that names from a log are never read as HTML.
    tooltip: { trigger: "axis", renderMode: "richText", confine: true, ...option.tooltip },
  }, true);
}

const across = (name, more) => ({ type: "value", name, nameLocation: "middle", nameGap: 28, splitLine: { show: false }, ...more });
const upwards = (name, more) => ({ type: "value", name, nameTextStyle: { align: "left" }, ...more });
