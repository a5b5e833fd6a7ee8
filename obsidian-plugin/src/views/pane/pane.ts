/** The side pane: this note and the vault's worst pages or, during a review, the queue. */
import { debounce, ItemView, type WorkspaceLeaf } from "obsidian";
import type Citewatch from "../../main";
import { NotePart } from "./note";
import { QueuePart } from "./queue";
import { renderTrouble } from "./trouble";
import { renderVault } from "./vault";

export const PANE = "citewatch-findings";
/** Obsidian tells of no change to a source that lies outside its vault, so the pane also looks by itself. */
const LOOK_EVERY = 60_000;

export class Pane extends ItemView {
  private readonly noteEl = createDiv();
  private readonly vaultEl = createDiv();
  private readonly queueEl = createDiv();
  private readonly note: NotePart;
  /** What `noteEl` was drawn from. Drawing it again for nothing would take the focus from its buttons. */
  private drawn: unknown[] = [];
  private readonly unfolded = new Set<string>();

  constructor(
    leaf: WorkspaceLeaf,
    private readonly plugin: Citewatch,
  ) {
    super(leaf);
    this.note = new NotePart(this.noteEl, plugin, this.unfolded);
  }

  getViewType(): string {
    return PANE;
  }

  getDisplayText(): string {
    return "Citewatch";
  }

  override getIcon(): string {
    return "book-check";
  }

  override async onOpen(): Promise<void> {
    const { plugin } = this;
    const { events } = plugin;
    this.contentEl.addClass("citewatch-pane");
    this.contentEl.append(this.noteEl, this.vaultEl, this.queueEl);
    const queue = new QueuePart(this.queueEl, plugin);
    const listSoon = debounce(() => plugin.survey("none"), 300);
    const catchUpSoon = debounce(() => plugin.survey("changed"), 1000);
    const drawVault = () => renderVault(this.vaultEl, plugin, this.unfolded);
    const drawQueue = () => {
      this.noteEl.hidden = this.vaultEl.hidden = plugin.queue !== null;
      queue.render();
    };
    const update = () => {
      if (this.renderNote()) listSoon();
      if (plugin.server.state.kind !== "running") drawVault();
    };
    this.registerEvent(events.on("change", update));
    this.registerEvent(events.on("survey", drawVault));
    this.registerEvent(events.on("files", catchUpSoon));
    this.registerEvent(events.on("queue", drawQueue));
    this.registerEvent(events.on("choice", () => this.note.unfoldChosen()));
    this.registerInterval(window.setInterval(catchUpSoon, LOOK_EVERY));
    update();
    drawQueue();
    catchUpSoon();
  }

  /** Draws the part about the note, and says whether there was anything new. */
  private renderNote(): boolean {
    const { server, activeNote, evidenceMode } = this.plugin;
    const { state } = server;
    const inputs = [
      state.kind,
      "reason" in state && state.reason,
      server.isSilent,
      activeNote,
      activeNote?.result,
      evidenceMode,
    ];
    if (inputs.every((input, index) => input === this.drawn[index])) return false;
    this.drawn = inputs;
    this.noteEl.empty();
    const waiting = (text: string) => this.noteEl.createDiv({ cls: "citewatch-empty", text });
    if (server.trouble) renderTrouble(this.noteEl, this.plugin, server.trouble);
    else if (activeNote?.result) this.note.render(activeNote.result);
    else if (state.kind === "starting") waiting("Starting…");
    else waiting(activeNote ? "Checking…" : "Open a note to check it.");
    return true;
  }
}
