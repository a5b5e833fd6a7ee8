/** The pane's part about the note in front: its coverage, its findings wherever they stand, and its tables' rows. */
import { setIcon, ToggleComponent } from "obsidian";
import type Citewatch from "../../main";
import type { Checked } from "../../notes";
import { type Card, STATUSES, type Status } from "../../server/protocol";
import { renderButtons, renderCard } from "../card";
import { renderMeter } from "../meter";
import { button, clickable, foldingSection, note, section } from "../parts";
import { count, SIGNS, verdict } from "../wording";

const MOST_CARDS = 100;

export class NotePart {
  private checked: Checked | null = null;
  private cards = new Map<Card, HTMLElement>();

  constructor(
    private readonly root: HTMLElement,
    private readonly plugin: Citewatch,
    private readonly openSections: Set<string>,
  ) {}

  render(checked: Checked): void {
    const { findings, silenced, safeEdits } = checked.page;
    const ofTruth = findings.filter(({ isOfForm }) => !isOfForm);
    const ofForm = findings.filter(({ isOfForm }) => isOfForm);
    this.checked = checked;
    this.cards = new Map();
    this.renderSummary(checked);
    if (findings.length) {
      const heading = section(this.root, count(findings.length, "finding"));
      if (safeEdits.length)
        button(heading, "Apply the safe fixes", () => this.plugin.actions.edit(checked, "", safeEdits));
      this.renderCards(this.root, checked, ofTruth);
    }
    if (ofForm.length) {
      const list = foldingSection(this.root, "Links and matters of form", ofForm.length, this.openSections);
      // What the status bar counts must be in sight.
      if (ofForm.some(({ tone }) => tone !== "info")) list.setAttribute("open", "");
      this.renderCards(list, checked, ofForm);
    }
    this.renderRows(checked);
    if (silenced.length) {
      const list = foldingSection(this.root, "Dismissed or accepted", silenced.length, this.openSections);
      this.renderCards(list, checked, silenced);
    }
    this.unfold();
  }

  /** Follows a finding that was chosen outside the pane, as by going to the next one. */
  unfoldChosen(): void {
    const element = this.unfold();
    element?.closest("details")?.setAttribute("open", "");
    element?.scrollIntoView({ block: "nearest" });
  }

  /** Unfolds one finding alone, so that the list can be taken in at a glance. */
  private unfold(): HTMLElement | undefined {
    const { checked, plugin } = this;
    if (!checked) return undefined;
    const { findings } = checked.page;
    const chosen =
      plugin.chosenAmong([...this.cards.keys()]) ??
      findings.find(({ tone, isOfForm }) => tone === "error" && !isOfForm) ??
      findings.find(({ isOfForm }) => !isOfForm) ??
      findings[0];
    for (const [card, element] of this.cards) element.classList.toggle("citewatch-folded", card !== chosen);
    const element = chosen && this.cards.get(chosen);
    if (chosen && element) void this.addButtons(element, checked, chosen);
    return element;
  }

  private async addButtons(element: HTMLElement, checked: Checked, card: Card): Promise<void> {
    const { actions } = this.plugin;
    renderButtons(element, card, await actions.offers(checked, card), checked, actions);
  }

  private renderSummary(checked: Checked): void {
    const { page, path } = checked;
    const { coverage, problem } = page;
    const summary = this.root.createDiv("citewatch-summary");
    const head = summary.createDiv("citewatch-summary-head");
    head.createSpan({ cls: "citewatch-page-name", text: path.replace(/^.*\/|\.md$/g, "") });
    const { icon, tone, text } = verdict(page);
    const badge = head.createSpan(`citewatch-badge citewatch-${tone}`);
    setIcon(badge.createSpan("citewatch-icon"), icon);
    badge.createSpan({ text });

    if (problem) {
      const box = summary.createDiv({ cls: "citewatch-problem citewatch-warning", attr: { role: "alert" } });
      box.createDiv({ cls: "citewatch-card-title", text: problem.title });
      note(box, problem.cause);
      if (problem.canRetry) button(box, "Try again now", () => this.plugin.actions.retryJudge(checked));
    }
    if (coverage.claims) {
      renderMeter(summary, coverage);
      const legend = summary.createDiv("citewatch-legend");
      for (const status of STATUSES) {
        const entry = legend.createDiv(coverage[status] ? "" : "citewatch-none");
        renderSign(entry, status);
        entry.createSpan({ text: `${coverage[status]} ${status}` });
      }
      const row = summary.createDiv("citewatch-toggle");
      row.createSpan({ text: "Evidence mode" });
      new ToggleComponent(row)
        .setValue(this.plugin.evidenceMode)
        .onChange(() => this.plugin.toggleEvidenceMode());
    }
    for (const text of [page.waiting, ...page.notes].filter(Boolean)) note(summary, text);
  }

  private renderCards(parent: HTMLElement, checked: Checked, cards: Card[]): void {
    for (const card of cards.slice(0, MOST_CARDS)) {
      const element = renderCard(parent, card, `Line ${card.range.start.line + 1}`);
      this.cards.set(card, element);
      clickable(element.firstElementChild as HTMLElement, () => {
        this.plugin.choose(card);
        this.plugin.actions.reveal(checked, card.range);
        this.plugin.actions.focus(checked);
      });
    }
    if (cards.length > MOST_CARDS) note(parent, `And ${cards.length - MOST_CARDS} more.`);
  }

  /** Lists the verdict on each row of a table, which Reading view has no way to show. */
  private renderRows(checked: Checked): void {
    const rows = checked.page.claims.filter(({ row }) => row);
    if (!rows.length) return;
    const list = foldingSection(this.root, "Table rows", rows.length, this.openSections);
    const detail = createDiv();
    for (const { row, status, range } of rows) {
      const element = list.createDiv("citewatch-row");
      renderSign(element, status);
      element.createSpan({ cls: "citewatch-page-name", text: row });
      clickable(element, async () => {
        const cards = await this.plugin.actions.evidenceAt(checked, range.start);
        detail.empty();
        element.after(detail);
        await Promise.all(cards.map((card) => this.addButtons(renderCard(detail, card), checked, card)));
      });
    }
  }
}

function renderSign(parent: HTMLElement, status: Status): void {
  const attr = { "data-sign": SIGNS[status], role: "img", "aria-label": status };
  parent.createSpan({ cls: `citewatch-sign citewatch-${status}`, attr });
}
