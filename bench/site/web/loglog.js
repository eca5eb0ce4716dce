// A log-log plot of cases, for scaling and for the roofline.

import { dotted, h, replace, svg } from "dom.js";
import { area, axes, legend, lineKey, logTicks, marker, onWidth, placeTip, styleOf } from "frame.js";
import { seriesHref } from "route.js";

const padded = (values, margin) => [d3.min(values) / margin, d3.max(values) * margin];

/**
 * `lines` have a `name` and `dots` of `{ x, y, item, facts }`; `across` and `up` have a `text` for ticks.
 * `backdrop(x, y)` draws behind the dots, and `reach` lists more places that must be in view.
 */
export function loglog({ title, lines, across, up, joined, backdrop, reach = [] }) {
  const plot = h("div", { class: "plot", role: "group", "aria-label": title });
  const tip = h("div", { class: "tip", hidden: true });
  const places = [...lines.flatMap((line) => line.dots), ...reach];
  const x = d3.scale.log().domain(
    padded(
      places.map((place) => place.x),
      1.5,
    ),
  );
  const y = d3.scale.log().domain(
    padded(
      places.map((place) => place.y),
      1.6,
    ),
  );

  function dotLink({ item, facts, ...dot }, shape) {
    const details = [h("strong", null, item.name), h("div", { class: "detail" }, dotted(...facts))];
    const show = () => placeTip(replace(tip, details), x(dot.x), y(dot.y));
    const hide = () => (tip.hidden = true);
    const label = [item.name, ...facts].filter(Boolean).join(", ");
    const events = { onpointerenter: show, onfocus: show, onpointerleave: hide, onblur: hide };
    return svg(
      "a",
      { href: seriesHref(item), "aria-label": label, ...events },
      marker(shape, x(dot.x), y(dot.y), 56, { class: dot.hollow ? "stray" : "dot" }),
    );
  }

  function lineShapes({ dots }, index) {
    const { shape, colour } = styleOf(index);
    const path = d3.svg
      .line()
      .x((dot) => x(dot.x))
      .y((dot) => y(dot.y));
    const line = joined && svg("path", { class: "line", d: path(dots) });
    return svg(
      "g",
      { class: colour },
      line,
      dots.map((dot) => dotLink(dot, shape)),
    );
  }

  onWidth(plot, (width) => {
    const height = plot.clientHeight;
    const yTicks = logTicks(y.domain(), 8);
    const box = area(width, height, yTicks.map(up.text), { bottom: 46 });
    x.range([box.left, box.right]);
    y.range([box.bottom, box.top]);
    const xTicks = (across.ticks ?? logTicks)(
      x.domain(),
      Math.max(3, Math.floor((box.right - box.left) / 56)),
    );
    const caption = svg(
      "text",
      { class: "caption", x: (box.left + box.right) / 2, y: height - 6 },
      across.title,
    );
    const frame = axes(box, x, xTicks, across.text, y, yTicks, up.text);
    replace(
      plot,
      svg("svg", { width, height }, frame, caption, backdrop?.(x, y), lines.map(lineShapes)),
      tip,
    );
  });
  return h("figure", null, plot, lines.some((line) => line.name) && legend(lines.map(lineKey)));
}
