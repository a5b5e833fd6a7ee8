/** The review: one finding at a time, with its claim, its passage and its repairs, and a key for each step. */
import { Notice } from "obsidian";
import { report } from "../../actions";
import type Citewatch from "../../main";
import type { Queue, Turn } from "../../queue";
import { renderCard } from "../card";
import { button, note } from "../parts";

const CANNOT_ASK = "No large model is your judge, or this is not for one to decide.";
const MOST_PREVIEWS = 3;

export class QueuePart {
  /** Whether the user has clicked elsewhere, after which the focus is never taken from them. */
  private wasLeft = false;
  private wasBusy = false;
  private keys = new Map<string, () => unknown>();

  constructor(
    private readonly root: HTMLElement,
    private readonly plugin: Citewatch,
  ) {
    root.addClass("citewatch-queue");
    root.setAttrs({ tabindex: -1, role: "group", "aria-label": "Review" });
    plugin.registerDomEvent(
      root.doc,
      "pointerdown",
      ({ target }) => (this.wasLeft = !root.contains(target as Node)),
    );
    root.addEventListener("keydown", (event) => {
      const run = this.keys.get(event.key.toLowerCase());
      // A key that is held down would run through findings that nobody has seen.
      if (!run || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
      event.preventDefault();
      Promise.resolve(run()).catch(report);
    });
  }

  render(): void {
    const { root, plugin } = this;
    const { queue } = plugin;
    if (root.hidden) this.wasLeft = false;
    // Opening a note may move the focus there, where the next key would be typed into it.
    const wantsFocus =
      root.contains(root.doc.activeElement) || (!this.wasLeft && (this.wasBusy || root.hidden));
    this.wasBusy = Boolean(queue?.doing);
    root.empty();
    root.hidden = !queue;
    this.keys = new Map();
    if (!queue) return;

    const head = root.createDiv("citewatch-summary-head");
    head.createSpan({ cls: "citewatch-page-name", text: queue.item?.name ?? "Review" });
    if (queue.item)
      head.createSpan({ cls: "citewatch-aside", text: `${queue.at + 1} of ${queue.items.length}` });
    const footer = createDiv("citewatch-footer");
    if (queue.turn) this.renderTurn(queue, queue.turn, footer);
    else this.renderPause(queue);
    root.append(footer);

    const last = queue.steps.at(-1);
    const row = footer.createDiv("citewatch-keys");
    if (queue.item) this.key(row, "S", "Skip", () => queue.skip());
    if (last) this.key(row, "U", `Undo “${last.outcome}”`, () => queue.takeBack());
    this.key(row, "Q", "Close", () => plugin.endReview());
    if (queue.doing) note(footer, queue.doing).setAttr("role", "status");
    root.setAttr("aria-busy", Boolean(queue.doing));
    if (queue.doing) root.parentElement?.scrollTo(0, 0);
    if (wantsFocus) root.focus({ preventScroll: true });
  }

  private renderTurn(queue: Queue, { checked, card, offers }: Turn, footer: HTMLElement): void {
    const { actions } = this.plugin;
    if (card.citing)
      this.root.createDiv({ cls: "citewatch-words", text: card.citing, attr: { dir: "auto" } });
    renderCard(this.root, card, `Line ${card.range.start.line + 1}`);
    offers.fixes.slice(0, 9).forEach((fix, index) => {
      const box = this.root.createDiv("citewatch-repair");
      this.key(box, index ? String(index + 1) : "F", fix.title, () => queue.fix(fix), index ? "" : "mod-cta");
      for (const pieces of fix.previews?.slice(0, MOST_PREVIEWS) ?? []) {
        const preview = box.createDiv({ cls: "citewatch-message", attr: { dir: "auto" } });
        for (const [text, element] of pieces) preview.createEl(element, { text });
      }
    });
    if (!offers.fixes.length)
      this.keys.set("f", () => new Notice("This finding has no repair. Edit the note by hand."));

    const row = footer.createDiv("citewatch-keys");
    const [sentence, ...wider] = offers.marks;
    if (sentence) this.key(row, "M", "This is mine", () => queue.mark(sentence));
    if (card.id) this.key(row, "D", "Dismiss", () => queue.dismiss());
    if (offers.canAsk) this.key(row, "A", "Ask the large model", () => queue.ask());
    else this.keys.set("a", () => new Notice(CANNOT_ASK));
    const { evidence } = card;
    if (evidence) this.key(row, "O", "In context", () => actions.showExcerpt(checked, evidence));
    for (const mark of wider) button(row, mark.title, () => queue.mark(mark), "citewatch-quiet");
  }

  /** Says why there is no finding to show. */
  private renderPause(queue: Queue): void {
    const box = this.root.createDiv("citewatch-empty");
    if (!queue.item) {
      box.createDiv({
        cls: "citewatch-card-title",
        text: queue.items.length ? "That was the last one" : "Nothing to review",
      });
      box.createDiv({ text: summary(queue) });
    } else if (this.plugin.server.trouble) box.setText(this.plugin.server.trouble.title);
    else if (queue.isGone) box.setText("This finding is no longer on the page.");
    else if (queue.isAway && !queue.doing) this.key(box, "O", "Open its note", () => queue.open());
    else box.setText("Checking…");
  }

  private key(parent: HTMLElement, key: string, text: string, run: () => unknown, cls = ""): void {
    const element = button(parent, text, run, cls);
    element.setAttr("aria-keyshortcuts", key);
    element.prepend(element.createEl("kbd", { text: key, attr: { "aria-hidden": "true" } }));
    this.keys.set(key.toLowerCase(), run);
  }
}

function summary({ steps }: Queue): string {
  const counts = new Map<string, number>();
  for (const { outcome } of steps) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  return [...counts].map(([outcome, number]) => `${number} ${outcome}`).join(", ");
}
