/** Obsidian's tabs: each is clipped to its box, and one that is not in front may be deferred and have no view. */
import type { Extension } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { createEditor } from "./editor";

export const part = (selector: string) => document.querySelector<HTMLElement>(selector)!;

export class Events {
  private readonly listeners: [string, (...args: unknown[]) => void][] = [];

  on(name: string, listener: (...args: unknown[]) => void) {
    this.listeners.push([name, listener]);
  }

  trigger(name: string, ...args: unknown[]) {
    for (const [own, listener] of this.listeners) if (own === name) listener(...args);
  }
}

export interface File {
  path: string;
  extension: string;
}

export const fileAt = (path: string): File => ({ path, extension: path.replace(/.*\./, "") });

export class MarkdownView {
  readonly editor: { cm: EditorView };
  private mode = "source";
  private saved: string;
  private readonly source: HTMLElement;
  private readonly reading: HTMLElement;

  constructor(
    readonly leaf: Leaf,
    readonly file: File,
    text: string,
  ) {
    this.source = leaf.content.createDiv("markdown-source-view");
    this.reading = leaf.content.createDiv("markdown-reading-view");
    this.editor = { cm: createEditor(this.source, text, leaf.workspace.extensions) };
    this.saved = this.getViewData();
    this.setMode("source");
  }

  getMode = () => this.mode;
  getViewData = () => this.editor.cm.state.doc.toString();
  setEphemeralState = (place: object) => (this.leaf.opened = { path: this.file.path, ...place });

  setMode(mode: string) {
    this.mode = mode;
    this.source.hidden = mode !== "source";
    this.reading.hidden = mode === "source";
    this.reading.setText(mode === "source" ? "" : this.getViewData());
  }

  async save() {
    if (this.saved === this.getViewData()) return;
    this.saved = this.getViewData();
    await window.bridge("save", this.file.path, this.saved);
    this.leaf.workspace.vault.trigger("modify", this.file);
  }

  async reload() {
    const { cm } = this.editor;
    this.saved = await window.bridge("read", this.file.path);
    cm.dispatch({ changes: { from: 0, to: cm.state.doc.length, insert: this.saved }, filter: false });
  }
}

class Leaf {
  readonly box = part(".main").createDiv("workspace-leaf");
  readonly content = this.box.createDiv("view-content");
  readonly tab = part(".main .tabs").createDiv("tab");
  file: File | null = null;
  /** Null for a PDF, and while the tab is deferred. */
  view: MarkdownView | null = null;
  /** What was last opened, and at which place. */
  opened: unknown = null;

  constructor(readonly workspace: Workspace) {}

  async openFile(file: File, { eState = {}, active = true } = {}) {
    if (file.path !== this.view?.file.path) {
      await this.defer();
      this.file = file;
      await this.load();
    }
    this.opened = { path: file.path, ...eState };
    this.tab.setText(file.path.replace(/^.*\/|\.md$/g, ""));
    if (active) this.workspace.setActiveLeaf(this);
    this.workspace.trigger("file-open");
  }

  /** Drops the view, as a tab is after Obsidian has started and until it is shown. */
  async defer() {
    await this.view?.save();
    this.view?.editor.cm.destroy();
    this.view = null;
    this.content.empty();
  }

  async load() {
    const { file } = this;
    if (!this.view && file?.extension === "md")
      this.view = new MarkdownView(this, file, await window.bridge("read", file.path));
  }

  getViewState = () => ({
    type: this.file?.extension === "pdf" ? "pdf" : "markdown",
    state: { file: this.file?.path, mode: this.view?.getMode() },
  });

  setViewState({ state }: { state: { mode: string } }) {
    this.view?.setMode(state.mode);
    this.workspace.trigger("layout-change");
  }
}

export class Workspace extends Events {
  readonly leaves = [new Leaf(this)];
  active = this.leaves[0]!;
  createPane: (() => { onOpen(): Promise<void> }) | null = null;

  constructor(
    readonly extensions: Extension[],
    readonly vault: Events,
  ) {
    super();
  }

  /** The view in front, for a test that knows it to be a note's. */
  get note(): MarkdownView {
    return this.active.view!;
  }

  onLayoutReady = (run: () => void) => this.on("ready", run);
  getMostRecentLeaf = () => this.active;
  getLeavesOfType = (type: string) => this.leaves.filter((leaf) => leaf.getViewState().type === type);
  getActiveViewOfType = () => this.active.view;
  iterateAllLeaves = (visit: (leaf: Leaf) => void) => this.leaves.forEach(visit);

  getLeaf(kind: "tab" | false) {
    if (!kind) return this.active;
    const leaf = new Leaf(this);
    this.leaves.push(leaf);
    return leaf;
  }

  setActiveLeaf(chosen: Leaf) {
    this.active = chosen;
    for (const leaf of this.leaves) {
      leaf.box.hidden = leaf !== chosen;
      leaf.tab.classList.toggle("is-active", leaf === chosen);
    }
    this.trigger("active-leaf-change");
  }

  async revealLeaf(leaf: Leaf) {
    await leaf.load();
    this.setActiveLeaf(leaf);
  }

  async ensureSideLeaf() {
    if (!part(".sidebar").hidden) return;
    part(".sidebar").hidden = false;
    await this.createPane?.().onOpen();
  }

  /** A file that is renamed stays open, and is the same object under its new path. */
  moved(old: string, path?: string) {
    for (const { file } of this.leaves) if (path && file?.path === old) file.path = path;
    if (path) this.vault.trigger("rename", fileAt(path), old);
    else this.vault.trigger("delete", fileAt(old));
  }

  async modified(path: string) {
    for (const { view } of this.leaves) if (view?.file.path === path) await view.reload();
    this.vault.trigger("modify", fileAt(path));
  }
}
