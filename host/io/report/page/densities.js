// The densities' figures, and the slider that moves them all through time.
import { toggle } from "./controls.js";
import { CHAINS_COLOR, PRIOR_COLOR, chainDensities, isRange } from "./density_charts.js";
import { marginalChart, occupiedRange, pairChart, priorPoints } from "./density_charts.js";
import { html, section } from "./dom.js";
import { figure } from "./figure.js";
import { timeText, withCommas } from "./format.js";
import { extent } from "./scale.js";
import { plainKey } from "./strokes.js";

/** @typedef {{frame: number, zoomed: boolean}} DensityView */

const FRAME_MILLISECONDS = 180;
// Axes stand still, so that motion shows, unless that would shrink a frame by more than this.
const MOST_SHRINKING = 3;

/**
 * @param {Densities} densities
 * @param {DensityView} view
 * @param {number} axis
 * @returns {import("./density_charts.js").AxisView}
 */
function axisView({ axes, frames, priors }, view, axis) {
  const marginal = frames[view.frame].marginals[axis];
  /** @type {(at: Marginal) => number[]} */
  const ends = (at) =>
    [occupiedRange(at), ...(view.zoomed ? [] : [at.priorRange])].filter(isRange).flat();
  const own = extent(ends(marginal));
  const all = extent(frames.flatMap((frame) => ends(frame.marginals[axis])));
  const still = !view.zoomed && all[1] - all[0] <= MOST_SHRINKING * (own[1] - own[0]);
  return { name: axes[axis], marginal, priors, domain: still ? all : own };
}

/**
 * @param {Densities} densities
 * @param {DensityView} view
 * @param {number} axis
 */
function densityTop({ frames, priors }, view, axis) {
  const peaks = frames.map(({ marginals }) => {
    const prior = priorPoints(marginals[axis], priors).map((point) => point[1]);
    return Math.max(0, ...chainDensities(marginals[axis]), ...prior);
  });
  const [own, all] = [peaks[view.frame], extent(peaks)[1]];
  return 1.04 * (!view.zoomed && all <= MOST_SHRINKING * own ? all : own);
}

/**
 * @param {string} chains
 * @param {string} prior empty where it is not known
 * @returns {KeyEntry[]}
 */
function densityKey(chains, prior) {
  /** @type {KeyEntry} */
  const entry = { label: chains, color: CHAINS_COLOR, kind: "measured", condition: "" };
  const second = prior ? [{ ...entry, label: prior, color: PRIOR_COLOR }] : [];
  return [{ ...entry, filled: true }, ...second];
}

/**
 * @param {Densities} densities
 * @param {DensityView} view
 */
function densityFigures(densities, view) {
  const { axes, pairs, frames, priors } = densities;
  const now = () => frames[view.frame];
  const chains = () => `chains at t = ${timeText(now().t)}`;
  const known = (/** @type {number} */ axis) => priorPoints(now().marginals[axis], priors).length;
  const marginals = axes.map((title, axis) =>
    figure({
      name: `density-${axis + 1}`,
      title,
      paperWidth: 420,
      draw: (width) =>
        marginalChart(axisView(densities, view, axis), densityTop(densities, view, axis), width),
      key: () => densityKey(chains(), known(axis) ? "prior" : ""),
    }),
  );
  const planes = pairs.map((pair, index) =>
    figure({
      name: `density-${pair[0] + 1}-${pair[1] + 1}`,
      title: `${axes[pair[1]]} against ${axes[pair[0]]}`,
      paperWidth: 420,
      draw: (width) =>
        pairChart(pair.map((axis) => axisView(densities, view, axis)), now().pairs[index], width),
      key: () =>
        densityKey(
          `${chains()}, shaded by their count`,
          pair.every(known) ? "middle 95 % of the prior along each axis" : "",
        ),
    }),
  );
  return { marginals, planes };
}

/**
 * @param {Frame[]} frames
 * @param {DensityView} view
 * @param {() => void} redraw
 */
function timeSlider(frames, view, redraw) {
  const last = frames.length - 1;
  const slider = html("input", { type: "range", min: 0, max: last, "aria-label": "time" });
  const readout = html("output");
  const go = (/** @type {number} */ frame) => {
    view.frame = frame;
    slider.value = `${frame}`;
    readout.textContent = `t = ${timeText(frames[frame].t)}`;
    slider.setAttribute("aria-valuetext", readout.textContent);
    redraw();
  };
  let timer = 0;
  const advance = () => (view.frame < last ? go(view.frame + 1) : play.click());
  const play = toggle("Play", false, (playing) => {
    clearInterval(timer);
    if (playing && view.frame === last) go(0);
    timer = playing ? setInterval(advance, FRAME_MILLISECONDS) : 0;
  });
  slider.addEventListener("input", () => {
    if (timer) play.click();
    go(Number(slider.value));
  });
  go(view.frame);
  return [play, slider, readout];
}

/**
 * @param {Run} run
 * @param {Densities | null} densities
 */
export function densitySection(run, densities) {
  if (!densities) return null;
  const { frames, priors } = densities;
  const best = frames.findIndex((frame) => frame.t === run.times[run.best]);
  const view = { frame: Math.max(best, 0), zoomed: false };
  const { marginals, planes } = densityFigures(densities, view);
  const outside = html("p", { class: "note" });
  const redraw = () => {
    for (const card of [...marginals, ...planes]) card.redraw();
    const now = frames[view.frame];
    const most = Math.max(...now.marginals.map((m) => m.outside[0] + m.outside[1]));
    const diverged = run.divergedBy !== null && now.t >= run.divergedBy;
    outside.textContent =
      (diverged ? "Chains had diverged by this time. " : "") +
      `Chains outside an axis's bins at this time: ${most > 0 ? "up to " : ""}${withCommas(most)}.`;
  };
  const zoom = toggle("Zoom", false, (zoomed) => {
    view.zoomed = zoomed;
    redraw();
  });
  zoom.title = "Fit the axes to the chains, not to the prior";

  const known = frames.some((f) => f.marginals.some((m) => priorPoints(m, priors).length > 0));
  const boxed = planes.length > 0 ? " (as a box: its middle 95 % along each axis)" : "";
  const key = plainKey(densityKey("chains", known ? `prior${boxed}` : ""));
  /** @type {(cards: Figure[], size: string) => HTMLElement} */
  const grid = (cards, size) =>
    html("div", { class: `grid ${size}` }, ...cards.map((card) => card.element));
  return section(
    "Where the chains are",
    html("div", { class: "card slider" }, ...timeSlider(frames, view, redraw), zoom),
    html("div", { class: "key" }, ...key, known ? null : "This prior's density is not known."),
    grid(planes, "wide"),
    grid(marginals, "small"),
    outside,
  );
}
