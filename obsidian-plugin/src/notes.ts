/** Keeps the server's copy of each open note current, and gives its results to the editors that show it. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { EditorView } from "@codemirror/view";
import { MarkdownView, type Workspace } from "obsidian";
import { showPage } from "./editor/marks";
import type { PageView } from "./server/protocol";
import type { Server } from "./server/server";

export interface Note {
  path: string;
  uri: string;
  text: string;
  version: number;
  /** The newest result, which may be for an earlier version. */
  result: Checked | null;
}

/** A result together with the text that it is about. */
export interface Checked {
  path: string;
  text: string;
  page: PageView;
}

export function editorOf(view: MarkdownView): EditorView {
  return (view.editor as unknown as { cm: EditorView }).cm;
}

export class Notes {
  private readonly open = new Map<string, Note>();
  private version = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly server: Server,
    private readonly vault: string,
  ) {}

  get(path: string | undefined): Note | undefined {
    return path === undefined ? undefined : this.open.get(path);
  }

  uriOf(path: string): string {
    return pathToFileURL(join(this.vault, path)).href;
  }

  /**
   * Lists the loaded Markdown views. Text is read from these alone and fixes go only to them, because a
   * table cell that is being edited is an editor of its own which claims to be the whole note.
   */
  views(): MarkdownView[] {
    return this.workspace
      .getLeavesOfType("markdown")
      .flatMap(({ view }) => (view instanceof MarkdownView && view.file ? [view] : []));
  }

  /** Tells the server which notes were opened, changed or closed, and says whether any was closed. */
  sync(): boolean {
    const texts = new Map<string, string>();
    const active = this.workspace.getActiveViewOfType(MarkdownView);
    // Another pane on the same note may lag behind the one that is typed in.
    for (const view of this.server.state.kind === "running" ? this.views() : []) {
      if (view.file && (view === active || !texts.has(view.file.path)))
        texts.set(view.file.path, textOf(view));
    }
    const closed = [...this.open.values()].filter(({ path }) => !texts.has(path));
    for (const { path, uri } of closed) {
      this.open.delete(path);
      this.server.notify("textDocument/didClose", { textDocument: { uri } });
    }
    for (const [path, text] of texts) this.send(path, text);
    this.decorate();
    return closed.length > 0;
  }

  receive(page: PageView): void {
    const note = [...this.open.values()].find(({ uri }) => uri === page.uri);
    if (note?.version !== page.version) return;
    note.result = { path: note.path, text: note.text, page };
    this.decorate();
  }

  private send(path: string, text: string): void {
    const note = this.open.get(path);
    if (note?.text === text) return;
    const [uri, version] = [this.uriOf(path), ++this.version];
    if (note) {
      [note.text, note.version] = [text, version];
      this.server.notify("textDocument/didChange", {
        textDocument: { uri, version },
        contentChanges: [{ text }],
      });
    } else {
      this.open.set(path, { path, uri, text, version, result: null });
      this.server.notify("textDocument/didOpen", {
        textDocument: { uri, version, languageId: "markdown", text },
      });
    }
  }

  private decorate(): void {
    for (const view of this.views()) showPage(editorOf(view), this.get(view.file?.path)?.result ?? null);
  }
}

function textOf(view: MarkdownView): string {
  // CodeMirror turns every line end into LF, so the text of Reading view gets the same.
  return view.getMode() === "source"
    ? editorOf(view).state.doc.toString()
    : view.getViewData().replace(/\r\n?/g, "\n");
}
