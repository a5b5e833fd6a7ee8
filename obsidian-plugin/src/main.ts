/** A thin client of `citewatch lsp`: the server checks, and this shows what it found. */
import { EditorView } from "@codemirror/view";
import { debounce, Events, type FileSystemAdapter, MarkdownView, Notice, Plugin } from "obsidian";
import { Actions, report } from "./actions";
import { addCommands } from "./commands";
import { hoverCards } from "./editor/hover";
import { marks, setEvidenceMode } from "./editor/marks";
import { editorOf, type Note, Notes } from "./notes";
import { Queue } from "./queue";
import type { Card, QueueItem, VaultView } from "./server/protocol";
import { Server } from "./server/server";
import { Pane, PANE } from "./views/pane/pane";
import { SettingsTab } from "./views/settings";
import { renderStatus } from "./views/status";

// Both are kept on the device and not in the vault, so that a synced vault cannot name a program to run.
const PROGRAM_KEY = "citewatch-program";
const EVIDENCE_KEY = "citewatch-evidence-mode";
const [CREATED, CHANGED, DELETED] = [1, 2, 3];

export default class Citewatch extends Plugin {
  /**
   * Triggers `change` when there is something new about the server or a note, `survey` about the vault, and
   * `queue` about the review; `choice` when a finding is chosen, and `files` when closed pages may be outdated.
   */
  readonly events = new Events();
  server!: Server;
  notes!: Notes;
  actions!: Actions;
  vaultView: VaultView | null = null;
  surveying = false;
  queue: Queue | null = null;
  private chosen: Card | null = null;
  private warned = false;
  private unloaded = false;

  override onload(): void {
    const { workspace, vault } = this.app;
    const folder = (vault.adapter as FileSystemAdapter).getBasePath();
    this.server = new Server({
      vault: folder,
      chosenProgram: () => this.chosenProgram,
      onState: () => this.onServerState(),
      onPage: (page) => {
        this.notes.receive(page);
        this.events.trigger("change");
      },
      onMessage: (text) => new Notice(text),
    });
    this.notes = new Notes(workspace, this.server, folder);
    this.actions = new Actions(this.app, this.server, this.notes, folder);

    const syncSoon = debounce(() => this.sync(), 30);
    this.registerEditorExtension([
      marks.init(() => ({
        checked: null,
        current: false,
        evidenceMode: this.evidenceMode,
        findings: [],
        claims: [],
      })),
      hoverCards(this.actions),
      EditorView.updateListener.of(({ docChanged }) => docChanged && syncSoon()),
    ]);
    this.registerView(PANE, (leaf) => new Pane(leaf, this));
    this.addSettingTab(new SettingsTab(this.app, this));
    addCommands(this);
    const status = this.addStatusBarItem();
    this.registerDomEvent(status, "click", () => void this.openPane());
    this.registerEvent(this.events.on("change", () => renderStatus(status, this.server, this.activeNote)));
    this.registerEvent(this.events.on("change", () => void this.queue?.follow()));

    // Nothing is started or read until Obsidian itself is ready.
    workspace.onLayoutReady(() => {
      if (this.unloaded) return;
      const tell = (path: string, type: number) => {
        this.server.notify("workspace/didChangeWatchedFiles", {
          changes: [{ uri: this.notes.uriOf(path), type }],
        });
        // A page that is open is checked as it is typed, and Obsidian saves it every two seconds.
        const state = this.notes.get(path)?.result?.page.state;
        if (type !== CHANGED || !state || state === "skipped") this.events.trigger("files");
        syncSoon();
      };
      this.registerEvent(workspace.on("layout-change", syncSoon));
      this.registerEvent(workspace.on("file-open", syncSoon));
      this.registerEvent(workspace.on("active-leaf-change", syncSoon));
      this.registerEvent(vault.on("create", ({ path }) => tell(path, CREATED)));
      this.registerEvent(vault.on("modify", ({ path }) => tell(path, CHANGED)));
      this.registerEvent(vault.on("delete", ({ path }) => tell(path, DELETED)));
      this.registerEvent(vault.on("rename", ({ path }, old) => (tell(old, DELETED), tell(path, CREATED))));
      this.server.restart();
    });
  }

  override onunload(): void {
    this.unloaded = true;
    this.server.stop();
  }

  /** The note in front. It stays so while the pane has the focus. */
  get activeNote(): Note | undefined {
    const view = this.app.workspace.getMostRecentLeaf()?.view;
    return view instanceof MarkdownView ? this.notes.get(view.file?.path) : undefined;
  }

  get chosenProgram(): string {
    const stored: unknown = this.app.loadLocalStorage(PROGRAM_KEY);
    return typeof stored === "string" ? stored : "";
  }

  chooseProgram(path: string): void {
    this.app.saveLocalStorage(PROGRAM_KEY, path.trim().replace(/^"(.*)"$/, "$1") || null);
    this.server.restart();
  }

  get evidenceMode(): boolean {
    return Boolean(this.app.loadLocalStorage(EVIDENCE_KEY));
  }

  toggleEvidenceMode(): void {
    const on = !this.evidenceMode;
    this.app.saveLocalStorage(EVIDENCE_KEY, on || null);
    for (const view of this.notes.views()) editorOf(view).dispatch({ effects: setEvidenceMode.of(on) });
    this.events.trigger("change");
  }

  async openPane(): Promise<void> {
    await this.app.workspace.ensureSideLeaf(PANE, "right", { reveal: true });
  }

  /** Has the pane unfold a finding. */
  choose(card: Card): void {
    this.chosen = card;
    this.events.trigger("choice");
  }

  /** Finds the chosen finding again in a newer result. A fault that is made twice has one id. */
  chosenAmong(cards: Card[]): Card | undefined {
    const same = cards.filter(({ id }) => id === this.chosen?.id);
    return same.find(({ range }) => range.start.line === this.chosen?.range.start.line) ?? same[0];
  }

  /**
   * Fetches the vault's worst pages. Those that are out of date are checked first with `all`, and with
   * `changed` if the vault has been checked before.
   */
  async survey(check: "all" | "changed" | "none"): Promise<void> {
    const isAsked = check === "all";
    if (this.surveying) return;
    if (isAsked) {
      this.surveying = true;
      this.events.trigger("survey");
    }
    try {
      const uri = this.activeNote?.uri ?? null;
      this.vaultView = await this.server.request<VaultView>("citewatch/vault", { uri, check });
    } catch (error) {
      if (isAsked) report(error);
    }
    if (isAsked) this.surveying = false;
    this.events.trigger("survey");
  }

  async review(): Promise<void> {
    await this.openPane();
    await this.survey("all");
    const uri = this.activeNote?.uri ?? null;
    const items = await this.server.request<QueueItem[]>("citewatch/queue", { uri });
    this.queue = new Queue(items, this.actions, this.notes, () => this.events.trigger("queue"));
    await this.queue.open();
  }

  endReview(): void {
    this.queue = null;
    this.events.trigger("queue");
  }

  private sync(): void {
    if (this.notes.sync()) this.events.trigger("files");
    this.events.trigger("change");
  }

  private onServerState(): void {
    const { state, trouble } = this.server;
    // One crash heals by itself, so the user is told only if the restart fails too, and only once.
    const lasting = state.kind === "missing" || (state.kind === "stopped" && state.retryIn > 1);
    if (trouble && lasting && !this.warned)
      new Notice(`${trouble.title}. Click its item in the status bar for help.`);
    this.warned ||= lasting;
    this.sync();
    for (const name of ["files", "survey", "queue"]) this.events.trigger(name);
  }
}
