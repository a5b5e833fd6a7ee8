/** A finding or a verdict, with the page's words against the source's. A vault's text is only ever set as text. */
import { Notice, setIcon } from "obsidian";
import type { Actions } from "../actions";
import type { Checked } from "../notes";
import type { Card, Evidence, Fix, Offers, Words } from "../server/protocol";
import { button } from "./parts";
import { ICONS } from "./wording";

/** Draws what the card says. `aside` stands at the end of its heading. */
export function renderCard(parent: HTMLElement, card: Card, aside = card.judge): HTMLElement {
  const root = parent.createDiv(`citewatch-card citewatch-${card.tone} citewatch-${card.standing}`);
  const head = root.createDiv("citewatch-card-head");
  setIcon(head.createSpan("citewatch-icon"), ICONS[card.tone]);
  const title = card.standing === "open" ? card.title : `${card.title} (${card.standing})`;
  head.createSpan({ cls: "citewatch-card-title", text: title });
  head.createSpan({ cls: "citewatch-aside", text: aside });
  if (card.message.length) {
    const message = root.createDiv("citewatch-message");
    for (const [text, element] of card.message) message.createEl(element, { text });
  }
  if (!card.words.length && !card.evidence) return root;
  const comparison = root.createDiv("citewatch-comparison");
  if (card.words.length) {
    const side = comparison.createDiv("citewatch-page-words");
    side.createDiv("citewatch-caption").createSpan({ cls: "citewatch-label", text: "Page" });
    renderWords(side, card.words);
  }
  if (card.evidence) renderEvidence(comparison.createDiv("citewatch-source-words"), card.evidence);
  return root;
}

/** Adds the card's buttons. `onPress` is called before any one's action. */
export function renderButtons(
  root: HTMLElement,
  card: Card,
  offers: Offers,
  checked: Checked,
  actions: Actions,
  onPress = () => {},
): void {
  root.querySelector(".citewatch-buttons")?.remove();
  const buttons = root.createDiv("citewatch-buttons");
  const add = (row: HTMLElement, text: string, cls: string, run: () => unknown) =>
    button(row, text, () => (onPress(), run()), cls);
  const repair = (fix: Fix) => actions.repair(checked, card, fix).then(() => actions.focus(checked));
  offers.fixes.forEach((fix, index) => add(buttons, fix.title, index ? "" : "mod-cta", () => repair(fix)));
  const others = buttons.createDiv("citewatch-others");
  const { evidence } = card;
  if (evidence) add(others, "Open source", "", () => actions.openSource(checked, evidence));
  // Obsidian opens a PDF at a page, and marks nothing on it.
  if (evidence?.page) add(others, "In context", "", () => actions.showExcerpt(checked, evidence));
  const [mark] = offers.marks;
  if (mark) add(others, "This is mine", "", () => repair(mark));
  if (offers.canAsk) {
    add(others, "Ask the large model", "", () => {
      new Notice("Asking the large model…");
      return actions.ask(checked, card);
    });
  }
  if (card.standing !== "open")
    add(others, "Restore", "citewatch-last", () => actions.restore(checked, card));
  else if (card.id)
    add(others, "Dismiss", "citewatch-last citewatch-quiet", () => actions.dismissAloud(checked, card));
}

function renderEvidence(side: HTMLElement, { source, place, heading, words }: Evidence): void {
  const caption = side.createDiv("citewatch-caption");
  caption.createSpan({ cls: "citewatch-label", text: "Source" });
  // The way to a file outside the vault is long, and its own folder tells it from any other.
  const name = source.startsWith("../") ? `…/${source.split("/").slice(-2).join("/")}` : source;
  caption.createSpan({ cls: "citewatch-where", text: `${name} ${place}` });
  if (heading) side.createDiv({ cls: "citewatch-heading", text: heading, attr: { dir: "auto" } });
  renderWords(side, words);
}

function renderWords(side: HTMLElement, words: Words): void {
  const body = side.createDiv({ cls: "citewatch-words", attr: { dir: "auto" } });
  for (const [text, marked] of words) body.createEl(marked ? "mark" : "span", { text });
}
