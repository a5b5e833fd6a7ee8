/** Shows cards over the text: on hover, or pinned by a command for those who use the keyboard. */
import { type Extension, Prec, StateEffect, StateField, type Transaction } from "@codemirror/state";
import {
  closeHoverTooltips,
  type EditorView,
  hoverTooltip,
  keymap,
  showTooltip,
  type Tooltip,
  tooltips,
} from "@codemirror/view";
import type { Actions } from "../actions";
import type { Card } from "../server/protocol";
import { renderButtons, renderCard } from "../views/card";
import { marks, setChecked, type Span } from "./marks";
import { tableRows } from "./rows";

const MOST_CARDS = 3;
/** The height of Obsidian's status bar, which floats over the foot of a tab. */
const STATUS_BAR = 32;

/** The cards that each tooltip shows. */
const cardsOf = new WeakMap<Tooltip, Card[]>();

const pin = StateEffect.define<Tooltip | null>();

const pinned = StateField.define<Tooltip | null>({
  create: () => null,
  update(value, change) {
    const pinning = change.effects.find((effect) => effect.is(pin));
    if (pinning) return pinning.value;
    return !value || change.docChanged || change.selection || outdates(change, value) ? null : value;
  },
  provide: (field) => showTooltip.from(field),
});

export function hoverCards(actions: Actions): Extension {
  const source = (editor: EditorView, at: number) =>
    editor.state.field(pinned)
      ? null
      : tooltipAt(editor, at, actions, editor.state.field(marks).evidenceMode);
  return [
    pinned,
    hoverTooltip(source, { hideOnChange: true, hideOn: outdates }),
    // Obsidian cuts off whatever reaches beyond a tab.
    tooltips({ tooltipSpace: roomOf }),
    tableRows((editor, at, row) => void pinCards(editor, actions, at, row), close),
    // It takes Escape only while a card is pinned, so that Vim mode keeps the key.
    Prec.high(
      keymap.of([{ key: "Escape", run: (editor) => editor.state.field(pinned) !== null && close(editor) }]),
    ),
  ];
}

/** Pins the cards for the text at the cursor, or for a table's row, and says whether there were any. */
export async function pinCards(
  editor: EditorView,
  actions: Actions,
  at = editor.state.selection.main.head,
  row?: HTMLElement,
): Promise<boolean> {
  const { doc } = editor.state;
  const tooltip = await tooltipAt(editor, at, actions, true, row);
  if (tooltip && editor.state.doc === doc)
    editor.dispatch({ effects: [closeHoverTooltips, pin.of(tooltip)] });
  return tooltip !== null;
}

/** Lists the findings whose marks hold an offset, the narrowest first. */
export function findingsAt(editor: EditorView, at: number) {
  return editor.state
    .field(marks)
    .findings.filter((span) => holds(span, at))
    .sort((a, b) => Number(a.related) - Number(b.related) || a.to - a.from - (b.to - b.from));
}

/** Returns the findings at an offset, or else asks the server for the evidence of the claim or citation there. */
export async function cardsAt(editor: EditorView, at: number, actions: Actions): Promise<Card[]> {
  const { checked, current } = editor.state.field(marks);
  const found = [...new Set(findingsAt(editor, at).map(({ card }) => card))];
  if (found.length || !checked || !current) return found;
  const line = editor.state.doc.lineAt(at);
  return actions.evidenceAt(checked, { line: line.number - 1, character: at - line.from });
}

async function tooltipAt(
  editor: EditorView,
  at: number,
  actions: Actions,
  claimsToo: boolean,
  row?: HTMLElement,
): Promise<Tooltip | null> {
  const { checked, claims } = editor.state.field(marks);
  const finding = findingsAt(editor, at)[0];
  const cards = finding || claimsToo ? (await cardsAt(editor, at, actions)).slice(0, MOST_CARDS) : [];
  if (!checked || !cards.length) return null;
  const span = finding ?? claims.find((claim) => holds(claim, at)) ?? { from: at, to: at };
  const dom = createDiv({ cls: "citewatch-popover", attr: { role: "dialog", "aria-label": "Evidence" } });
  dom.setCssProps({ "--citewatch-room": `${roomOf(editor).width}px` });
  for (const card of cards) {
    const offers = await actions.offers(checked, card);
    renderButtons(renderCard(dom, card), card, offers, checked, actions, () => close(editor));
  }
  const tooltip: Tooltip = {
    pos: span.from,
    end: span.to,
    create: () => ({
      dom,
      offset: { x: -12, y: 7 },
      // A claim may run over several lines, and the card belongs under the one that is pointed at.
      getCoords: () => {
        if (row) return row.getBoundingClientRect();
        const [here, start] = [editor.coordsAtPos(at), editor.coordsAtPos(span.from)];
        const sameLine = here && start && Math.abs(here.top - start.top) < 8;
        return (sameLine ? start : here) ?? editor.dom.getBoundingClientRect();
      },
      mount: () => dom.closest(".cm-tooltip")?.addClass("citewatch-tooltip"),
    }),
  };
  cardsOf.set(tooltip, cards);
  return tooltip;
}

/** Returns the tab's rectangle. A table's cell is an editor too, and far too small for a card. */
function roomOf({ dom }: EditorView): DOMRect {
  const { x, y, width, height } = (dom.closest(".view-content") ?? dom).getBoundingClientRect();
  return new DOMRect(x, y, width, height - STATUS_BAR);
}

/** A card goes when a new result no longer holds it, as when its source has changed or the server has stopped. */
function outdates({ effects }: Transaction, tooltip: Tooltip): boolean {
  const arrival = effects.find((effect) => effect.is(setChecked));
  if (!arrival) return false;
  const page = arrival.value?.page;
  const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);
  const stands = (card: Card) =>
    card.id
      ? [...(page?.findings ?? []), ...(page?.silenced ?? [])].some((other) => same(card, other))
      : page?.claims.some(({ range, status }) => same(range, card.range) && status === card.tone);
  return !cardsOf.get(tooltip)?.every(stands);
}

function close(editor: EditorView): boolean {
  editor.dispatch({ effects: [closeHoverTooltips, pin.of(null)] });
  return true;
}

function holds({ from, to }: Span, at: number): boolean {
  return from <= at && at <= to;
}
