// The parts of the exported story data that the page reads. docs/story-data.md defines them.

type Ranges = [number, number][];

type Expression =
  | { type: "constant"; value: number }
  | { type: "read"; variable: number }
  | { type: "location"; thing: Expression }
  | { type: "truth"; condition: Condition }
  | { type: "sum"; constant: number; plus: Expression[]; minus: Expression[] };

type Condition =
  | { type: "is"; variable: number; ranges: Ranges }
  | { type: "among"; value: Expression; ranges: Ranges }
  | { type: "same" | "within"; left: Expression; right: Expression; holds: boolean }
  | { type: "all" | "any"; parts: Condition[] };

type TextPart =
  | { type: "plain"; value: string }
  | { type: "number"; variable: number }
  | { type: "label"; variable: number; labels: string[] }
  | { type: "amount"; value: Expression }
  | { type: "cases"; cases: { condition: Condition; text: TextPart[] }[] }
  | { type: "cycle"; cycle: number; variants: { text: TextPart[] }[] }
  | { type: "typed" };

type Statement =
  | { type: "say"; text: TextPart[] }
  | { type: "set"; variable: number; value: Expression }
  | { type: "require" | "assert"; condition: Condition; text?: TextPart[] }
  | { type: "ensure"; condition: Condition; fault: string }
  | { type: "if"; arms: { condition: Condition; body: Statement[] }[]; otherwise: Statement[] }
  | { type: "chance"; times: number; out_of: number; then: Statement[]; otherwise: Statement[] }
  | { type: "call"; routine: number }
  | { type: "wake"; script: number }
  | { type: "settle" };

interface Action {
  rooms: Ranges;
  exists: Condition;
  room?: number;
  node?: number;
  replacers: number[];
  takes_time: boolean;
  spellings: string[];
  body: Statement[];
}

interface StoryData {
  outcome: number;
  letters?: number;
  things: { name: string; display: string; is_room: boolean }[];
  parser: ParserData;
  variables: { name: string; kind: string; initial: number; labels?: string[] }[];
  endings: { name: string; variable: number }[];
  graphs: { variable: number; nodes: { name: string }[] }[];
  verbs: { word: string; means: string }[];
  nouns: { word: string; means: string }[];
  commands: { key: string; actions: number[] }[];
  actions: Action[];
  scripts: { routine: number }[];
  start: Statement[];
  after_turn: Statement[];
  routines: { body: Statement[] }[];
}

type Groups = { name: string; words: string[] }[];

interface Term {
  thing?: number;
  label: string;
  words: string[];
  heads: string[];
}

interface ParserData {
  help: string;
  fillers: string[];
  senses: Groups;
  directions: Groups;
  links: Groups;
  names: Term[];
  forms: { command: string; terms: Term[] }[];
  reaches: { involves: number[]; destination?: number; has_own_refusal: boolean }[];
}

interface Clause {
  verb: string;
  senses: string[];
  links: string[];
  nouns: { word: string; link?: string }[];
}

interface Form {
  command: string;
  terms: Term[];
  clause: Clause;
}

interface Fit {
  form: Form;
  action: number;
  refusal?: string;
  missing: number;
  rank: number[];
}

type Pending = { options: { command: string; term: Term }[] } | { soFar: string[] };

type Meaning = { commands: string[] } | { says: string; pending?: Pending };

/** A command that was played for a player's words, or with none, what the parser says itself. */
interface Answer {
  command?: string;
  reply: Reply;
}

/** A command, and how its chances went or are to go: true for the first branch. */
interface Step {
  command: string;
  luck: boolean[];
}

interface Reply {
  response: "accepted" | "refused" | "fault" | "unknown";
  text: string[];
  luck: boolean[];
  brokenAsserts: number;
}

/** A play that is kept, with a mark of the story that it was played in. */
interface Play {
  transcript: string;
  edition: string;
}

interface PlayerOptions {
  isForWriters: boolean;
  edition: string;
  onChange?: () => void;
  /** Called after each thing that the reader does. */
  save?: () => void;
  /** Called before it. It is not done if this had to bring the play up to date. */
  catchUp?: () => boolean;
}

interface Save {
  format: "nfg-page-save";
  version: 1;
  current: Play;
  earlier: Play[];
  /** The save of the first release that has been taken in, if any. */
  plain: string | null;
}
