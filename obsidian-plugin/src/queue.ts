/** Walks the vault's findings, worst first. Each one's note is opened, so what is shown and mended is live. */
import { type Actions, report, type Undo } from "./actions";
import type { Checked, Notes } from "./notes";
import type { Card, Fix, Offers, QueueItem } from "./server/protocol";

export type Outcome = "fixed" | "marked as yours" | "dismissed" | "skipped" | "asked about";

/** The finding whose turn it is. After the large model has cleared it, the card is that of its verdict. */
export interface Turn {
  checked: Checked;
  card: Card;
  offers: Offers;
}

interface Step {
  outcome: Outcome;
  at: number;
  undo: Undo | null;
}

export class Queue {
  at = 0;
  turn: Turn | null = null;
  /** What is being done. No key is taken meanwhile. */
  doing = "";
  readonly steps: Step[] = [];
  private path = "";
  /** Whether the item has been in sight, after which it is not passed over in silence if its finding goes. */
  private seen = false;
  private read: Checked | null = null;

  constructor(
    readonly items: QueueItem[],
    private readonly actions: Actions,
    private readonly notes: Notes,
    private readonly onChange: () => void,
  ) {}

  get item(): QueueItem | undefined {
    return this.items[this.at];
  }

  /** Whether the item's note has been closed, or left for another in its tab. */
  get isAway(): boolean {
    return !this.notes.get(this.path);
  }

  open(): Promise<void> {
    return this.work("Opening the note…", () => this.goTo(this.at));
  }

  fix(fix: Fix | undefined): Promise<void> {
    return this.repair("fixed", fix);
  }

  mark(mark: Fix | undefined): Promise<void> {
    return this.repair("marked as yours", mark);
  }

  async dismiss(): Promise<void> {
    const { turn } = this;
    if (turn?.card.id)
      await this.step("dismissed", "Dismissing…", () => this.actions.dismiss(turn.checked, turn.card));
  }

  skip(): Promise<void> {
    return this.step("skipped", "", () => Promise.resolve(null));
  }

  async ask(): Promise<void> {
    const { turn, item, at } = this;
    if (!turn || !item) return;
    await this.work("Asking the large model…", async () => {
      await this.actions.ask(turn.checked, turn.card);
      // It changed nothing in the vault, and an answer that was paid for is kept.
      this.steps.push({ outcome: "asked about", at, undo: null });
      this.items[at] = { ...item, position: (turn.card.related[0] ?? turn.card.range).start };
      this.read = null;
    });
  }

  takeBack(): Promise<void> {
    return this.work("Taking it back…", async () => {
      const step = this.steps.pop();
      if (!step) return;
      await step.undo?.().catch(report);
      await this.goTo(step.at);
      this.seen = true;
    });
  }

  /** Looks for the item in its note's newest result. Call it whenever a result may have come. */
  async follow(): Promise<void> {
    const { item } = this;
    const note = this.notes.get(this.path);
    const checked = note?.result?.page.version === note?.version ? note?.result : null;
    if (!item || this.doing || checked === this.read) return;
    this.read = checked ?? null;
    const card = checked && (await this.cardOf(item, checked));
    const offers = checked && card && (await this.actions.offers(checked, card));
    if (item !== this.item || (checked ?? null) !== this.read) return;
    if (checked && !card && !checked.page.waiting && !this.seen) {
      // An earlier repair, or an edit, has mended this one too.
      return this.work("Opening the note…", () => this.goTo(this.at + 1));
    }
    this.turn = checked && card && offers ? { checked, card, offers } : null;
    if (this.turn && !this.seen) this.actions.reveal(this.turn.checked, this.turn.card.range);
    this.seen ||= this.turn !== null;
    this.onChange();
  }

  /** Whether the item's note has its whole result, and the finding is not in it. */
  get isGone(): boolean {
    return !this.turn && this.seen && this.read !== null && !this.read.page.waiting;
  }

  private async cardOf({ id, position }: QueueItem, checked: Checked): Promise<Card | undefined> {
    const card = checked.page.findings.find((finding) => finding.id === id);
    if (card || !position) return card;
    return (await this.actions.evidenceAt(checked, position))[0];
  }

  private async repair(outcome: Outcome, fix: Fix | undefined): Promise<void> {
    const { turn } = this;
    if (turn && fix)
      await this.step(outcome, "Writing…", () => this.actions.repair(turn.checked, turn.card, fix));
  }

  private step(outcome: Outcome, doing: string, act: () => Promise<Undo | null>): Promise<void> {
    return this.work(doing || "Opening the note…", async () => {
      const { item, at } = this;
      if (!item) return;
      this.steps.push({ outcome, at, undo: await act() });
      await this.goTo(at + 1);
    });
  }

  private async goTo(at: number): Promise<void> {
    [this.at, this.turn, this.read, this.seen, this.path] = [at, null, null, false, ""];
    if (this.item) this.path = await this.actions.openPage(this.item.uri);
  }

  private async work(doing: string, run: () => Promise<void>): Promise<void> {
    if (this.doing) return;
    this.doing = doing;
    this.onChange();
    await run().catch(report);
    this.doing = "";
    this.onChange();
    await this.follow();
  }
}
