/** What the buttons, keys and commands do. An action that changes something returns the way to take it back. */
import { fileURLToPath } from "node:url";
import { isolateHistory } from "@codemirror/commands";
import type { ChangeSet } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { type App, MarkdownView, Notice, type TFile } from "obsidian";
import { spanOf } from "./editor/marks";
import { type Checked, editorOf, type Notes } from "./notes";
import { pathWithin } from "./server/program";
import type { Card, Evidence, Excerpt, Fix, Offers, Position, Range, TextEdit } from "./server/protocol";
import type { Server } from "./server/server";
import { showNote, tabShowing } from "./tabs";
import { SourceModal } from "./views/source";

export type Undo = () => Promise<void>;

export class Actions {
  constructor(
    private readonly app: App,
    private readonly server: Server,
    private readonly notes: Notes,
    private readonly vault: string,
  ) {}

  /** Returns all that can be done about a finding. What the server works out on request may fail to come. */
  offers({ page }: Checked, card: Card): Promise<Offers> {
    const known = { fixes: card.fixes, marks: [], canAsk: false };
    if (card.standing !== "open") return Promise.resolve({ ...known, fixes: [] });
    const about = { uri: page.uri, id: card.id, position: card.range.start };
    return this.server.request<Offers>("citewatch/offers", about).catch(() => known);
  }

  /** Makes a repair. What reaches beyond this note is the server's to make, and to take back. */
  async repair(checked: Checked, card: Card, { title, edits, rest }: Fix): Promise<Undo> {
    const { uri } = checked.page;
    const undoEdits = edits.length ? await this.edit(checked, card.id, edits) : null;
    if (rest) {
      new Notice(`${title}…`);
      await Promise.all(this.notes.views().map((view) => view.save()));
      await this.execute("repair", uri, rest).catch(async (error: unknown) => {
        await undoEdits?.();
        throw error;
      });
    }
    return async () => {
      await this.openPage(uri);
      if (rest) await this.execute("takeBack", uri, rest);
      await undoEdits?.();
    };
  }

  /** Applies edits as one undo step, and only if both the note and its sources are still what was checked. */
  async edit(checked: Checked, id: string, edits: TextEdit[]): Promise<Undo> {
    await this.editorFor(checked);
    const { uri } = checked.page;
    const stillOffered = await this.server.request<boolean>("citewatch/confirm", { uri, id, edits });
    const editor = await this.editorFor(checked);
    if (!stillOffered)
      throw new Error("A source has changed since this was offered, so nothing was written.");
    const { doc } = editor.state;
    const changes = editor.state.changes(
      edits.map(({ range, newText }) => ({ ...spanOf(range, doc), insert: newText })),
    );
    this.apply(editor, changes);
    const after = { path: checked.path, text: editor.state.doc.toString() };
    return async () => {
      await this.openPage(uri);
      this.apply(await this.editorFor(after), changes.invert(doc));
    };
  }

  async dismiss({ page }: Checked, card: Card): Promise<Undo> {
    await this.execute("dismiss", page.uri, card.id);
    return async () => {
      await this.openPage(page.uri);
      await this.execute("restore", page.uri, card.id);
    };
  }

  /** Dismisses a finding, and says so with a button that takes it back. */
  async dismissAloud(checked: Checked, card: Card): Promise<void> {
    const undo = await this.dismiss(checked, card);
    const words = createFragment();
    words.createSpan({ text: `Dismissed: ${card.title.toLowerCase()}.` });
    const button = words.createEl("button", { text: "Undo", cls: "citewatch-undo" });
    button.addEventListener("click", () => void undo().catch(report));
    new Notice(words, 8000);
  }

  restore({ page }: Checked, card: Card): Promise<void> {
    return this.execute("restore", page.uri, card.id);
  }

  /** Asks the large model about the claim of a card. Its verdict arrives as any other does. */
  ask({ page }: Checked, card: Card): Promise<void> {
    return this.execute("ask", page.uri, card.related[0] ?? card.range);
  }

  /** Scrolls to a range and selects it. Reading view stays Reading view. */
  reveal({ path, text }: Checked, range: Range): void {
    const view = this.viewOf(path);
    if (view?.getMode() === "preview") view.setEphemeralState({ line: range.start.line });
    else if (view && editorOf(view).state.doc.toString() === text) select(editorOf(view), range);
  }

  /** Gives the keyboard back to the note, so that typing and the editor's own undo go there. */
  focus({ path }: Checked): void {
    const view = this.viewOf(path);
    if (view?.getMode() === "source") editorOf(view).focus();
  }

  /** Opens a note at the passage and a PDF at its page. Obsidian opens no other source, so those get a dialog. */
  async openSource(checked: Checked, evidence: Evidence): Promise<void> {
    const file = this.fileAt(evidence.uri);
    if (file?.extension !== "md" && file?.extension !== "pdf") return this.showExcerpt(checked, evidence);
    const { workspace } = this.app;
    const leaf = tabShowing(workspace, file.path) ?? workspace.getLeaf("tab");
    const eState =
      file.extension === "pdf"
        ? { subpath: `#page=${evidence.page ?? 1}` }
        : { line: evidence.range.start.line };
    await leaf.openFile(file, { active: true, eState });
    if (leaf.view instanceof MarkdownView && leaf.view.getMode() === "source")
      select(editorOf(leaf.view), evidence.range);
  }

  async showExcerpt({ page }: Checked, evidence: Evidence): Promise<void> {
    const { source, spans } = evidence;
    const excerpt = await this.server.request<Excerpt>("citewatch/excerpt", { uri: page.uri, source, spans });
    new SourceModal(this.app, evidence, excerpt).open();
  }

  /** Brings a page to the front, and returns its path in Obsidian's vault. */
  async openPage(uri: string): Promise<string> {
    const file = this.fileAt(uri);
    if (!file) throw new Error(`Obsidian has no note at ${fileURLToPath(uri)}.`);
    await showNote(this.app.workspace, file);
    this.notes.sync();
    return file.path;
  }

  evidenceAt({ page }: Checked, position: Position): Promise<Card[]> {
    return this.server.request<Card[]>("citewatch/cards", { uri: page.uri, position }).catch(() => []);
  }

  retryJudge({ page }: Checked): Promise<void> {
    return this.execute("retry", page.uri);
  }

  private execute(name: string, ...values: unknown[]): Promise<void> {
    const command = { command: `citewatch.${name}`, arguments: values };
    return this.server.request<void>("workspace/executeCommand", command);
  }

  /** Live Preview filters edits, and drops or alters those near hidden text, so these go round the filters. */
  private apply(editor: EditorView, changes: ChangeSet): void {
    const expected = changes.apply(editor.state.doc);
    const annotations = isolateHistory.of("full");
    editor.dispatch({ changes, annotations, userEvent: "input.citewatch", filter: false });
    this.notes.sync();
    if (!editor.state.doc.eq(expected))
      throw new Error("Another plugin changed the note along with this edit. Look it over, or undo it.");
  }

  private fileAt(uri: string): TFile | null {
    const path = pathWithin(this.vault, fileURLToPath(uri));
    return path ? this.app.vault.getFileByPath(path.normalize()) : null;
  }

  private viewOf(path: string): MarkdownView | undefined {
    const views = this.notes.views().filter((view) => view.file?.path === path);
    return views.find(({ leaf }) => leaf === this.app.workspace.getMostRecentLeaf()) ?? views[0];
  }

  /** Returns the note's main editor, leaving Reading view if need be, unless the text has changed. */
  private async editorFor({ path, text }: { path: string; text: string }): Promise<EditorView> {
    const view = this.viewOf(path);
    if (view?.getMode() === "preview") {
      const viewState = view.leaf.getViewState();
      await view.leaf.setViewState({ ...viewState, state: { ...viewState.state, mode: "source" } });
    }
    if (view?.file?.path === path && editorOf(view).state.doc.toString() === text) return editorOf(view);
    throw new Error("The note has changed meanwhile, so nothing was written.");
  }
}

export function report(error: unknown): void {
  new Notice(error instanceof Error ? error.message : String(error));
}

function select(editor: EditorView, range: Range): void {
  const { from, to } = spanOf(range, editor.state.doc);
  editor.dispatch({
    selection: { anchor: from, head: to },
    effects: EditorView.scrollIntoView(from, { y: "center" }),
  });
}
