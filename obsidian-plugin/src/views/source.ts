import { type App, Modal } from "obsidian";
import type { Evidence, Excerpt } from "../server/protocol";

/** Shows a passage in its surroundings, for the sources that Obsidian cannot open, such as text and captions. */
export class SourceModal extends Modal {
  constructor(
    app: App,
    private readonly evidence: Evidence,
    private readonly excerpt: Excerpt,
  ) {
    super(app);
  }

  override onOpen(): void {
    this.setTitle(`${this.evidence.source} ${this.evidence.place}`);
    const body = this.contentEl.createDiv({ cls: "citewatch-excerpt", attr: { dir: "auto" } });
    for (const [text, marked] of this.excerpt) body.createEl(marked ? "mark" : "span", { text });
    body.querySelector("mark")?.scrollIntoView({ block: "center" });
  }
}
