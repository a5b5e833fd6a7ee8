/** The underlines and the evidence tints. They have their own state, since CodeMirror's lint list is shared. */
import {
  type ChangeSet,
  type Range as Decorated,
  StateEffect,
  StateField,
  type Text,
} from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { Checked } from "../notes";
import type { Card, Position, Range, Status } from "../server/protocol";
import { SIGNS } from "../views/wording";

export interface Span {
  from: number;
  to: number;
}

interface Marks {
  checked: Checked | null;
  /** Whether the text is still what was checked. */
  current: boolean;
  evidenceMode: boolean;
  /** A finding has a mark on the words at fault, and a `related` one on each claim that rests on them. */
  findings: (Span & { card: Card; related: boolean })[];
  claims: (Span & { status: Status; isRow: boolean })[];
}

export const setChecked = StateEffect.define<Checked | null>();
export const setEvidenceMode = StateEffect.define<boolean>();

export const marks = StateField.define<Marks>({
  create: () => ({ checked: null, current: false, evidenceMode: false, findings: [], claims: [] }),
  update(value, { changes, docChanged, effects, newDoc }) {
    if (docChanged) {
      value = {
        ...value,
        current: false,
        findings: follow(value.findings, changes),
        claims: follow(value.claims, changes),
      };
    }
    for (const effect of effects) {
      if (effect.is(setChecked)) value = { ...value, ...place(effect.value, newDoc) };
      if (effect.is(setEvidenceMode)) value = { ...value, evidenceMode: effect.value };
    }
    return value;
  },
  provide: (field) => EditorView.decorations.compute([field], (state) => decorations(state.field(field))),
});

/** Shows a result if it is about this editor's text. Otherwise the old marks stay, unless they are another note's. */
export function showPage(editor: EditorView, checked: Checked | null): void {
  const shown = editor.state.field(marks, false);
  if (!shown || (shown.checked === checked && (shown.current || !checked))) return;
  if (checked && checked.text === editor.state.doc.toString())
    editor.dispatch({ effects: setChecked.of(checked) });
  else if (shown.checked && shown.checked.path !== checked?.path)
    editor.dispatch({ effects: setChecked.of(null) });
}

export function spanOf({ start, end }: Range, doc: Text): Span {
  return { from: offsetOf(start, doc), to: offsetOf(end, doc) };
}

/** A source that is open may have been edited since it was read, so a position may lie past its end. */
function offsetOf({ line, character }: Position, doc: Text): number {
  if (line >= doc.lines) return doc.length;
  const { from, to } = doc.line(line + 1);
  return Math.min(from + character, to);
}

function place(checked: Checked | null, doc: Text): Omit<Marks, "evidenceMode"> {
  const findings = (checked?.page.findings ?? []).flatMap((card) =>
    [card.range, ...card.related].map((range) => ({
      ...spanOf(range, doc),
      card,
      related: range !== card.range,
    })),
  );
  const claims = (checked?.page.claims ?? []).map(({ range, status, row }) => ({
    ...spanOf(range, doc),
    status,
    isRow: Boolean(row),
  }));
  return { checked, current: checked !== null, findings, claims };
}

/** Moves spans with an edit. One whose own words were edited is dropped, as its verdict no longer holds. */
function follow<T extends Span>(spans: T[], changes: ChangeSet): T[] {
  return spans
    .filter(({ from, to }) => !changes.touchesRange(from, to))
    .map((span) => ({ ...span, from: changes.mapPos(span.from), to: changes.mapPos(span.to) }));
}

function decorations({ findings, claims, evidenceMode }: Marks): DecorationSet {
  const all: Decorated<Decoration>[] = [];
  const mark = ({ from, to }: Span, classes: string) =>
    from < to && all.push(Decoration.mark({ class: classes }).range(from, to));
  for (const claim of evidenceMode ? claims : []) {
    mark(claim, `citewatch-claim citewatch-${claim.status}`);
    all.push(Decoration.widget({ widget: new Sign(claim.status), side: -1 }).range(claim.to));
  }
  for (const finding of findings) {
    // In evidence mode the tint already says that a claim is flagged.
    if (finding.related && evidenceMode) continue;
    mark(finding, `citewatch-${finding.related ? "related" : "finding"} citewatch-${finding.card.tone}`);
  }
  return Decoration.set(all, true);
}

/** The sign after a claim, so that colour is never the only difference. */
class Sign extends WidgetType {
  constructor(private readonly status: Status) {
    super();
  }

  override eq(other: Sign): boolean {
    return other.status === this.status;
  }

  toDOM(): HTMLElement {
    const attr = { "data-sign": SIGNS[this.status], role: "img", "aria-label": this.status };
    return createSpan({ cls: `citewatch-sign citewatch-${this.status}`, attr });
  }
}
