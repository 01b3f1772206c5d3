// What the C++ writes into the page, and what the scripts hand each other.

type Numbers = (number | null)[]; // null for an empty cell
type Range2 = [number, number];

interface Page {
  overlay: boolean;
  commonTime?: number | null; // the last that all the runs of an overlay report, if not 0
  runs: Run[];
  densities: Densities | null;
}

interface Run {
  name: string;
  verdict: Verdict;
  result: Result;
  reportedTimes: number;
  times: number[]; // all of those, or some
  best: number; // an index into times
  divergedBy: number | null;
  columns: Column[];
}

interface Column {
  name: string;
  values: Numbers;
  errors: Numbers | null;
}

interface Verdict {
  certificate: number | null;
  sentence: string;
  figure: string;
  caveat: string;
  divergence: string;
  isErrorRate: boolean;
  refuted: boolean;
}

interface Result {
  version: string;
  commit: string;
  command: string;
  settings: Record<string, unknown>;
  problem: string; // equal for runs that bound the same risk on the same data
  certified_rows: number;
  independent_draws: number;
  findings: { kind: string; text: string }[];
  hold_out: boolean;
  model_card: string[];
  prior_rows: number;
  test_rows: number;
  classes: string[];
  dimension: number;
  chains: number;
  delta: number;
  candidates: number;
  kinds: Record<string, string>;
  conditions: Record<string, string>;
  not_given: Record<string, string>;
  leading_kl: string;
  kl_estimates: string[];
  slack: {
    t: number;
    bound: string;
    estimate: string;
    bound_value: number;
    estimate_value: number;
  } | null;
  device_name: string;
  chain_steps: number;
  seconds: number;
  diverged: number;
}

interface Densities {
  axes: string[];
  pairs: Range2[];
  priors: Numbers[];
  frames: Frame[];
}

interface Frame {
  t: number;
  marginals: Marginal[];
  pairs: number[][]; // square, the pair's first axis outermost
}

interface Marginal {
  range: Range2;
  counts: number[];
  outside: Range2; // chains below and above the range
  priorMass: number; // an index into priors
  priorRange: Range2;
  priorCurve: number; // likewise
}

// "approximate" is an estimate of the true KL, which bounds nothing from above.
type Kind = "certified" | "estimated" | "conditional" | "approximate" | "measured";

interface KeyEntry {
  label: string;
  color: string;
  kind: Kind;
  condition: string;
  filled?: boolean; // an area, not a line
}

interface Series extends KeyEntry {
  x: number[];
  y: Numbers;
  errors: Numbers | null;
  id?: string; // shared by all that the overlay draws of one run
  detail?: string;
  minor?: boolean; // a lone point is drawn small
}

interface ChartSpec {
  series: Series[];
  xLabel: string;
  yLabel: string;
  logX: boolean;
  logY: boolean;
  percent: boolean;
  xName?: string; // in the tooltip, if not t
  xNames?: string[]; // of the categories 0, 1, ...
  best?: { x: number; y: number; label: string; color: string };
  divergedBy?: number | null;
  focus?: string; // the label of the series that a linear axis is fitted to
  nearestOnly?: boolean;
  crowded?: boolean; // thin lines, and no bands
}

interface Scale {
  at(value: number): number;
  valueAt(pixel: number): number;
  ticks: number[];
  from: number; // in pixels
  to: number;
}

interface Plot {
  svg: SVGElement;
  area: SVGElement; // clipped to the axes
  x: Scale;
  y: Scale;
}

interface Reading {
  x: number;
  heading: string;
  rows: { color: string; label: string; value: string }[];
  marks: SVGElement[];
  id?: string;
}

interface Drawing {
  svg: SVGElement;
  stops: number[]; // where the arrow keys go, in pixels
  read(x: number, y: number): Reading | null;
}

interface FigureSpec {
  name: string; // of the saved file
  title: string;
  caption?: string;
  controls?: HTMLElement[];
  legend?: HTMLElement;
  paperWidth?: number;
  draw(width: number): Drawing;
  key(): KeyEntry[];
  onRead?(reading: Reading | null): void;
}

interface Figure {
  element: HTMLElement;
  redraw(): void;
}
