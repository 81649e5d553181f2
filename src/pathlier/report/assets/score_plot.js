// A pathway's score against the outcome. report/score_plots.py describes the data.

const PLOT = { left: 54, top: 6, bottom: 200 };

// `points` has { sample, score, isHigh } for each sample with a score.
function scorePlot(outcome, points, { width, title, scoreName }) {
  const draw = outcome.time ? survivalCurves : outcome.value ? scatter : boxes;
  const { parts, height, caption } = draw(outcome, points, width, scoreName);
  return { svg: drawing(width, height, title, parts), caption };
}

function scoreAxis(points) {
  return scale(
    points.map(({ score }) => score),
    PLOT.bottom - 6,
    PLOT.top,
  );
}

function dot(cx, cy, fill) {
  return shape("circle", { cx, cy, r: 2.2, fill, "fill-opacity": 0.5 });
}

function boxes(outcome, points, width, scoreName) {
  const y = scoreAxis(points);
  const room = (width - PLOT.left) / outcome.groups.length;
  const half = Math.min(room * 0.32, 40);
  const groups = outcome.groups.map(({ name, colour: fill }, group) => {
    const middle = PLOT.left + room * (group + 0.5);
    const scores = points.filter(({ sample }) => outcome.group[sample] === group).map(({ score }) => score);
    const sorted = [...scores].sort((a, b) => a - b);
    const [low, median, high] = [0.25, 0.5, 0.75].map((share) => y(quantile(sorted, share)));
    const outline = `M${middle - half} ${low}V${high}h${2 * half}V${low}zV${median}h${2 * half}`;
    return [
      // Steps of the golden ratio spread the points evenly, and the same way each time.
      scores.map((score, at) => dot(middle + half * 1.7 * (((at * 0.618034) % 1) - 0.5), y(score), fill)),
      scores.length > 0 && shape("path", { d: outline, fill: "none", stroke: colour("ink") }),
      label(middle, PLOT.bottom + 10, shortened(name, room)),
      label(middle, PLOT.bottom + 24, `n = ${scores.length}`, "middle", { fill: colour("muted") }),
    ];
  });
  const caption = "A point is a sample. A box marks the median and the quartiles.";
  return { parts: [leftAxis(y, PLOT.left, scoreName), groups], height: PLOT.bottom + 34, caption };
}

function quantile(sorted, share) {
  const place = share * (sorted.length - 1);
  const below = sorted[Math.floor(place)];
  return below + (place % 1) * (sorted[Math.ceil(place)] - below);
}

function scatter(outcome, points, width, scoreName) {
  const [x, y] = [scale(outcome.value, PLOT.left + 6, width - 16), scoreAxis(points)];
  const dots = points.map(({ sample, score }) => dot(x(outcome.value[sample]), y(score), colour("accent")));
  const axes = [leftAxis(y, PLOT.left, scoreName), bottomAxis(x, PLOT.bottom, outcome.axis)];
  return { parts: [axes, dots], height: PLOT.bottom + 38, caption: "A point is a sample." };
}

function survivalCurves(outcome, points, width) {
  const left = PLOT.left + 20;
  const [x, y] = [scale([0, ...outcome.time], left, width - 16), scale([0, 1], PLOT.bottom, PLOT.top)];
  const curves = [true, false].map((isHigh, place) => {
    const samples = points.filter((point) => point.isHigh === isHigh).map(({ sample }) => sample);
    const fill = colour(isHigh ? "case" : "control");
    const curve = kaplanMeier(outcome, samples);
    const tick = "m0 -2.5v5m0 -2.5";
    const steps = curve.map(({ time, share, isEvent }) => `H${x(time)}${isEvent ? `V${y(share)}` : tick}`);
    const atRisk = (time) => samples.filter((sample) => outcome.time[sample] >= time).length;
    const row = PLOT.bottom + 58 + 14 * place;
    return [
      shape("path", {
        d: `M${x(0)} ${y(1)}${steps.join("")}`,
        fill: "none",
        stroke: fill,
        "stroke-width": 1.6,
      }),
      label(0, row, isHigh ? "High score" : "Low score", "start", { fill }),
      x.ticks.map((time) => label(x(time), row, `${atRisk(time)}`, "middle", { fill })),
    ];
  });
  const axes = [leftAxis(y, left, "Share without the event"), bottomAxis(x, PLOT.bottom, outcome.axis)];
  return {
    parts: [axes, label(0, PLOT.bottom + 44, "At risk", "start"), curves],
    height: PLOT.bottom + 82,
    caption:
      "Kaplan-Meier curves of the samples above the median score, and of the rest. A tick is a censoring.",
  };
}

// The share still without the event after each sample. At a tied time, events come first.
function kaplanMeier({ time, event }, samples) {
  const ordered = [...samples].sort((a, b) => time[a] - time[b] || event[b] - event[a]);
  let share = 1;
  return ordered.map((sample, gone) => {
    share *= 1 - event[sample] / (ordered.length - gone);
    return { time: time[sample], share, isEvent: event[sample] > 0 };
  });
}
