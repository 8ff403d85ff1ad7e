// One chart for all: x runs from 0 to 1, and y is a share unless the chart is `plain`.

function yRange(chart) {
  if (chart.diagonal) return [0, 1];
  const values = chart.series.flatMap((series) => series.points.map((point) => point.y));
  const most = Math.max(...values);
  if (chart.ends) return [Math.min(Math.floor(Math.min(...values) * 5) / 5, 0.8), 1];
  const unit = 10 ** Math.floor(Math.log10(most || 0.04));
  const top = [1, 2, 4, 6, 8, 10].find((step) => step * unit >= (most || 0.04)) * unit;
  return [0, top];
}

function drawChart(suite, chart) {
  const [width, height] = chart.ends ? [1280, 210] : [560, 270];
  const [left, right, top, bottom] = [58, 18, 12, 44];
  const [least, most] = yRange(chart);
  const x = (value) => left + value * (width - left - right);
  const y = (value) => height - bottom - ((value - least) / (most - least)) * (height - top - bottom);
  const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
  const text = (words, at, anchor) => svg("text", { ...at, "text-anchor": anchor }, words);
  const tick = (value, plain) => (plain ? `${+value.toPrecision(3)}` : `${+(value * 100).toPrecision(3)}%`);
  const quarters = [0, 0.25, 0.5, 0.75, 1];
  const under = height - bottom + 18;

  const axes = [
    quarters.map((part) => {
      const value = least + part * (most - least);
      const label = text(tick(value, chart.plain), { x: left - 8, y: y(value) + 4 }, "end");
      return [line("rule", x(0), y(value), x(1), y(value)), label];
    }),
    chart.ends
      ? chart.ends.map((time, end) => text(`${time} UTC`, { x: x(end), y: under }, end ? "end" : "start"))
      : quarters.map((part) => text(tick(part), { x: x(part), y: under }, "middle")),
    text(chart.x, { x: x(0.5), y: height - 6 }, "middle"),
    text(chart.y, { transform: `translate(12 ${y((least + most) / 2)}) rotate(-90)` }, "middle"),
    chart.diagonal && line("diagonal", x(0), y(0), x(1), y(1)),
  ];

  function dot(point) {
    const at = { cx: x(point.x), cy: y(point.y), r: 4.5, class: point.hollow ? "hollow" : null };
    const circle = svg("circle", at, svg("title", {}, point.label));
    const link = point.to && { href: listAddress(suite, point.to), "aria-label": point.label };
    return link ? svg("a", link, circle) : circle;
  }

  const series = chart.series.map(({ arm, points, line: joined }) =>
    svg(
      "g",
      { style: armColour(suite, arm) },
      points.map((p) => p.range && line("luck", x(p.x), y(p.range[0]), x(p.x), y(p.range[1]))),
      joined && svg("polyline", { points: points.map((p) => `${x(p.x)},${y(p.y)}`).join(" ") }),
      points.map(dot),
    ),
  );
  const frame = { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": `${chart.y} by ${chart.x}` };
  return el(
    "figure",
    el("div.legend", chart.series.map(({ arm }) => armLabel(suite, arm, chart.title))),
    svg("svg", frame, axes, series),
    chart.note && el("figcaption", chart.note),
  );
}
