// What the server answers. scripts/page_types.py writes this file from app/answers.py.

export interface AdditionPreview {
  preview: Preview;
  reading: Reading;
  columns: Record<string, string | null>;
  problem: string | null;
  n_repeats: number;
  repeats_are_sure: boolean;
  by_id: boolean;
}

export interface Banner {
  columns: BannerColumn[];
  small: boolean[];
  rows: BannerRow[];
  method: string;
}

export interface BannerColumn {
  column: string;
  segment: string;
  letter: string;
  base: number;
  base_unweighted: number;
  base_effective: number;
}

export interface BannerRow {
  kind: string;
  number: number;
  name: string;
  is_in_a_net: boolean;
  total: number | null;
  shares: (number | null)[];
  higher_than: string[];
}

export interface Created {
  id: string;
}

export interface DescribedChange {
  cluster: number;
  kind: string;
  date: string;
  before: number;
  after: number;
  cluster_name: string;
  until: string;
  size_before: number;
  base_before: number;
  size_after: number;
  base_after: number;
  explained_by: string;
  text: string;
  since: string;
  through: string | null;
}

export interface Errand {
  task: "code" | "draft";
  name: string;
  prompt: string;
  n_answered: number;
  n_requests: number;
  n_tokens: number;
}

export interface Findings {
  summary: Said[];
  impacts: ThemeScore[] | null;
  changes: DescribedChange[] | null;
  n_changes: number;
  timeline: Timeline | null;
  differences: Record<string, Segment[]>;
  n_differences: Record<string, number>;
  sentiment: [number, number][];
  tones: [number, ThemeTones][];
  waves: Wave[];
  group_waves: Wave[];
  wave_scores: WaveScore[];
}

export interface Fit {
  question: number;
  questions: Question[];
  n_rows: number;
  base: number;
  described_base: string;
  is_weighted: boolean;
  n_without: number;
  n_silent: number;
  themes: Theme[];
  nets: Net[];
  group_sizes: number[];
  segments: Record<string, string[]>;
  n_coded: number;
  n_unlearnt: number;
  n_moved: number;
  sample: Sample;
}

export interface Guesses {
  text: string[];
  date: string | null;
  score: string | null;
  by: string[];
  id: string | null;
  wave: string | null;
  weight: string | null;
  other_texts: string[];
}

export interface Job {
  label: string;
  progress: string;
  error: string | null;
  is_running: boolean;
}

export interface Listed {
  id: string;
  changed: number;
  name: string;
  files: string[];
  text: string[] | null;
  n_themes: number;
  unfinished: string | null;
  error: string | null;
}

export interface Listing {
  folder: string;
  projects: Listed[];
  deleted: Listed[];
  most_bytes: number;
}

export interface Merger {
  into: number;
  themes: number[];
  named: number[];
}

export interface Net {
  group: number;
  group_name: string;
  size: number;
  share: number;
  clusters: number[];
  size_low: number | null;
  size_high: number | null;
}

export interface Page {
  total: number;
  counts: Record<number, number>;
  rows: Text[];
}

export interface Preview {
  columns: string[];
  fields: string[];
  titles: Record<string, string>;
  rows: string[][];
  n_rows: number;
  sheets: string[];
  guesses: Guesses;
  messages: string[];
}

export interface Project {
  name: string;
  revision: number;
  undo: string | null;
  redo: string | null;
  job: Job | null;
  interrupted: string | null;
  files: string[];
  setup: Setup | null;
  tried: Setup | null;
  first_codeframe: string | null;
  messages: string[];
  notes: string[];
  can_embed: boolean;
  can_write_deck: boolean;
  can_write_spss: boolean;
  fit: Fit | null;
}

export interface Question {
  name: string;
  title: string;
  shares_themes_with: string[];
}

export interface Reading {
  encoding: string | null;
  delimiter: string | null;
  header_row: number | null;
  sheet: string | null;
  quotes: boolean;
}

export interface Refusal {
  error: string;
  is_stale: boolean;
  sheets: string[] | null;
}

export interface Said {
  text: string;
  evidence: string;
}

export interface Sample {
  size: number;
  next: number;
  least: number;
  again: number;
  n_coded: number;
  n_skipped: number;
  n_used: number;
  is_check: boolean;
  can_check: boolean;
  verdict: string | null;
}

export interface Segment {
  column: string;
  segment: string;
  cluster: number;
  size: number;
  share: number;
  differs: string;
  cluster_name: string;
  base: number;
  share_elsewhere: number;
}

export interface Setup {
  text: string[];
  date: string | null;
  date_order: "dmy" | "mdy" | "ymd" | null;
  by: string[];
  score: string | null;
  score_best: "high" | "low";
  sentiment: boolean;
  weight: string | null;
  weight_kind: "count" | "survey";
  multi: boolean;
  embed: boolean;
  mask: boolean;
  n_clusters: number | null;
  reading: Reading;
  count_non_answers: boolean;
  questions: string[];
  same_themes: string[][];
  id: string | null;
  wave: string | null;
  missing: string[];
  labels: string[];
  label_kind: "picked" | "random";
  min_confidence: number;
}

export interface Text {
  row: number;
  number: number;
  parts: [string, number][];
  themes: number[];
  quotes: string[];
  sources: string[];
  tones: string[];
  is_coded: boolean;
  code_again: boolean;
  flag: string;
  facts: string[];
  before: number[] | null;
}

export interface Theme {
  cluster: number;
  name: string;
  size: number;
  share: number;
  keywords: string[];
  examples: string[];
  group: number;
  stability: number;
  group_name: string;
  rules: string[];
  is_new: boolean;
  is_outside: boolean;
  tones: ThemeTones | null;
  n_following: number;
  mixed: boolean;
  suggested: boolean;
  size_low: number | null;
  size_high: number | null;
  precision: number | null;
  recall: number | null;
  description: string;
  estimate: string;
  size_is_current: boolean;
  code: string;
}

export interface ThemeScore {
  cluster: number;
  mean_score: number | null;
  impact: number | null;
  impact_low: number | null;
  impact_high: number | null;
  n_scored: number;
  nps: number | null;
  verdict: string;
}

export interface ThemeTones {
  positive: number;
  neutral: number;
  negative: number;
}

export interface Timeline {
  unit: string;
  periods: string[];
  shares: Record<number, (number | null)[]>;
}

export interface Wave {
  cluster: number;
  cluster_name: string;
  wave: string;
  size: number;
  share: number | null;
  change: number | null;
  change_low: number | null;
  change_high: number | null;
  base: number;
  differs: string;
  wave_before: string;
}

export interface WaveScore {
  wave: string;
  n_scored: number;
  mean: number | null;
  change: number | null;
  change_low: number | null;
  change_high: number | null;
  nps: number | null;
  nps_change: number | null;
  nps_change_low: number | null;
  nps_change_high: number | null;
  differs: string;
}
