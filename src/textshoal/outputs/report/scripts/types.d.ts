// What the report's scripts are given of one question, as `script_data.py` writes it.

export interface Cluster {
  id: number;
  name: string;
  size: number;
  share: number;
  mark: "" | "mixed" | "suggested";
  group: number;
  groupName: string;
  at: [number, number];
}

/** A text, its themes, its flag, its row from 1, and a sign for each theme's tone. */
export type Text = [string, number[], number, number, string];
export type Cell = string | number | null;

export interface Impact {
  cluster: number;
  n_scored: number;
  mean_score: number;
  impact: number;
  impact_low: number;
  impact_high: number;
}

export interface Timeline {
  unit: string;
  periods: string[];
  counts: number[][];
  totals: number[];
  thin: boolean[];
  changed: number[];
}

export interface Data {
  title: string;
  isWeighted: boolean;
  clusters: Cluster[];
  codeframe: Cell[][];
  colours: string[];
  flags: string[];
  texts: Text[];
  /** Each is x, y and a place among the texts. */
  points: [number, number, number][];
  impacts: Impact[];
  timeline: Timeline | null;
}

export interface Figure {
  data: object[];
  layout: { height?: number; [name: string]: unknown };
}

interface Plot extends HTMLElement {
  layout: Record<"xaxis" | "yaxis", { range: number[] }>;
  on(name: string, listener: (event: { points: { pointIndex: number }[]; annotations?: object }) => void): void;
}

declare global {
  const Plotly: {
    react(element: HTMLElement, data: object[], layout: object, config: object): Promise<Plot>;
    relayout(element: Element, change: object): void;
    restyle(element: Element, change: object): void;
    toImage(figure: Figure, options: object): Promise<string>;
  };
}
