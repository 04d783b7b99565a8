// What the server says of a project, as `app/views.py` gives it.

export type Tone = "positive" | "neutral" | "negative";
export type ThemeTones = Record<Tone, number>;

export interface Text {
  row: number;
  themes: number[];
  tones: (Tone | "")[];
}

export interface Theme {
  cluster: number;
  name: string;
  size: number;
  size_low: number | null;
  size_high: number | null;
  precision: number | null;
  recall: number | null;
  estimate: "" | "current" | "out of date" | "not coded for";
  is_outside: boolean;
  n_following: number;
}

export interface Errand {
  task: "draft" | "code";
  name: string;
  prompt: string;
  n_answered: number;
  n_requests: number;
  n_tokens: number;
}

export interface Sample {
  size: number;
  next: number;
  least: number;
  again: number;
}

export interface Fit {
  themes: Theme[];
  n_unlearnt: number;
  sample: Sample;
}

export interface Project {
  revision: number;
  job: { is_running: boolean } | null;
  messages: string[];
  first_codeframe: string | null;
  fit: Fit | null;
}
