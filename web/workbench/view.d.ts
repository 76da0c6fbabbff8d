// What the server says. `src/shell/workbench` makes it.

export type Point = [number, number];

export interface Shape {
  within: string;
  is_start: boolean;
  contents: string[];
  arrivals?: string[];
}

export interface Line {
  ends: [string, string];
  labels: [string[], string[]];
  is_dashed: boolean;
}

export interface Offer {
  phrase: string;
  title: string;
  is_single?: boolean;
}

export interface Slot {
  kind: "name" | "choice" | "text" | "medium" | "number" | "words" | "flag" | "list";
  list: string | null;
  value: string;
  is_optional: boolean;
  items: Item[];
}

export interface Item {
  span: [number, number];
  text: string;
  file: string;
  line: number;
  path?: number[];
  comment?: string;
  node?: string;
  phrase?: string;
  wording?: string;
  slots?: Slot[];
}

export interface Panel {
  title: string;
  items: Item[];
  related?: Item[];
  sets?: { set: string; is_in: boolean; through: string | null }[];
  roles?: { thing: string; offers: Offer[]; takes_commands: boolean };
  offers?: Offer[];
}

export interface Finding {
  is_an_error: boolean;
  message: string;
  notes: string[];
  replay: string[] | null;
  room: string | null;
  subject: string | null;
  offset: number;
  file: string;
  line: number;
}

export interface View {
  revision: number;
  title: string;
  trouble: string | null;
  is_read_only: boolean;
  can_undo: boolean;
  can_redo: boolean;
  sheets: Record<string, { shapes: Record<string, Shape>; lines: Record<string, Line> }>;
  positions: Record<string, Point>;
  subjects: Record<string, { title: string; group: string }>;
  choices: { lists: Record<string, string[]>; wordings: Record<string, string>; media: Record<string, string> };
  menus: Record<string, Offer[]>;
  verdict: {
    tone: string;
    headline: string;
    findings: Finding[];
    proved: string[];
    assumed: string[];
    undecided: string[];
  };
  panel: Panel | null;
  play: { log: [string, string][]; choices: [string, string][]; lit: string[]; is_over: boolean } | null;
}

export interface Conflict {
  file: string;
  mine: string;
  theirs: string;
}

export interface Answer {
  changes: number;
  view: View | null;
  selected: string | null;
  main: string;
  stories: string[] | null;
  done: {
    key?: string;
    offset?: number;
    revision?: number;
    script?: string[];
    found?: string[];
    published?: string;
  } | null;
  refusal: { reason?: string; conflicts?: [number, Conflict[]] } | null;
}
