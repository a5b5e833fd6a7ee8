/** What `citewatch lsp` sends beyond the standard protocol. citewatch/lsp/plugin/ writes these. */

/** The plugin refuses a server that announces another number. */
export const PROTOCOL = 2;

/** Lines count from 0, and characters are UTF-16 units, as in CodeMirror. */
export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface TextEdit {
  range: Range;
  newText: string;
}

export interface Fix {
  title: string;
  edits: TextEdit[];
  /** Names the part of it that the server makes: changes to other notes, or getting a source. */
  rest?: string;
  /** For each edit, the words that it changes and a few around them. */
  previews?: Pieces[];
}

/** What can be done about a card. */
export interface Offers {
  fixes: Fix[];
  /** The ways to mark its claim as the owner's: the sentence first, and then its section and its page. */
  marks: Fix[];
  canAsk: boolean;
}

/** A text in pieces, each with the element that shows it. */
export type Pieces = [text: string, element: "span" | "code" | "del" | "ins"][];

export type Severity = "error" | "warning" | "info";
export const STATUSES = ["supported", "flagged", "unchecked", "uncited"] as const;
export type Status = (typeof STATUSES)[number];
export type Coverage = Record<Status | "claims", number>;

/** A text in pieces. A piece is `true` where the page and its source differ or, for a claim, agree. */
export type Words = [text: string, marked: boolean][];

export interface Evidence {
  source: string;
  uri: string;
  /** As a citation would give it, such as `L3-4` or `p.2`. */
  place: string;
  heading: string;
  /** Where it stands in the file, if that is text. */
  range: Range;
  /** Where it stands in the source's text, which is for the server to know. */
  spans: [number, number][];
  page: number | null;
  words: Words;
}

/** A finding, or the verdict on a claim. */
export interface Card {
  /** Empty for a claim, which cannot be dismissed. */
  id: string;
  tone: Severity | Status;
  title: string;
  standing: "open" | "dismissed" | "accepted";
  /** It is about a link, a place or markup, or is only `info`, and so says nothing against a claim. */
  isOfForm: boolean;
  message: Pieces;
  /** Who decided, as a phrase. Empty if nobody did. */
  judge: string;
  range: Range;
  /** The claims that rest on the citation at fault. */
  related: Range[];
  /** The words of the first of them. */
  citing: string;
  words: Words;
  evidence: Evidence | null;
  fixes: Fix[];
}

export interface PageView {
  uri: string;
  version: number;
  state: "error" | "warning" | "accepted" | "unchecked" | "clean" | "empty" | "skipped" | "failed";
  /** Why a page was skipped or failed, or what did not run. */
  notes: string[];
  /** What the judge is doing, while its answers are still to come. */
  waiting: string;
  /** What keeps the result from being whole or current: a judge that has failed, or broken settings. */
  problem: { title: string; cause: string; canRetry: boolean } | null;
  coverage: Coverage;
  findings: Card[];
  silenced: Card[];
  /** A row of a table comes with its words. */
  claims: { range: Range; status: Status; row?: string }[];
  safeEdits: TextEdit[];
}

export interface PageRow {
  uri: string;
  name: string;
  errors: number;
  warnings: number;
  dismissed: number;
  accepted: number;
}

export interface VaultView {
  /** How many pages have no result, and how many have one without the judge's. */
  unchecked: number;
  unjudged: number;
  worst: PageRow[];
  silenced: PageRow[];
}

export interface QueueItem {
  uri: string;
  name: string;
  id: string;
  /** Where its claim is. The plugin notes that when a new verdict may take the finding away. */
  position?: Position;
}

/** A passage with the source's text around it. The passage's own pieces are marked. */
export type Excerpt = Words;
