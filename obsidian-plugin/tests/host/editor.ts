/** Real CodeMirror, dressed like Obsidian's Live Preview. A table is a widget whose cells are editors. */
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { EditorState, type Extension, type Range } from "@codemirror/state";
import { Decoration, EditorView, keymap, WidgetType } from "@codemirror/view";

/** A pattern, the class of what it matches, and whether its first and last groups are hidden away from the cursor. */
const STYLES: [RegExp, string, boolean][] = [
  [/^(# ).*()$/gm, "cm-header-1", true],
  [/^(## ).*()$/gm, "cm-header-2", true],
  [/(\[\[)[^\]\n]+(\]\])/g, "cm-link", true],
  [/(\*\*)[^*\n]+(\*\*)/g, "cm-strong", true],
  [/\[\^\w+\](?!:)/g, "cm-footref", false],
  [/^\[\^\w+\]:/gm, "cm-footnote-label", false],
];

/** Live Preview lets no ordinary edit reach the text that it hides or draws as a widget. */
const guardHidden = EditorState.transactionFilter.of((change) => {
  const hidden = [...change.startState.doc.toString().matchAll(/^---\n[^]*?\n---\n|^\|.*(\n\|.*)+/gm)];
  return hidden.some(({ 0: text, index }) => change.changes.touchesRange(index + 1, index + text.length - 1))
    ? []
    : change;
});

export function createEditor(parent: HTMLElement, doc: string, plugins: Extension[]): EditorView {
  const preview = EditorView.decorations.compute(["doc", "selection"], (state) => decorate(state, plugins));
  const basics = [history(), keymap.of([...defaultKeymap, ...historyKeymap]), EditorView.lineWrapping];
  const editor = new EditorView({ parent, doc, extensions: [basics, preview, guardHidden, plugins] });
  editor.dispatch({ selection: { anchor: editor.state.doc.length } });
  return editor;
}

function decorate(state: EditorState, plugins: Extension[]) {
  const [text, cursor] = [state.doc.toString(), state.selection.main.head];
  const all: Range<Decoration>[] = [];
  for (const [pattern, name, hides] of STYLES) {
    for (const { 0: whole, 1: opening = "", 2: closing = "", index } of text.matchAll(pattern)) {
      const end = index + whole.length;
      all.push(Decoration.mark({ class: name }).range(index, end));
      if (!hides || (index <= cursor && cursor <= end)) continue;
      all.push(Decoration.replace({}).range(index, index + opening.length));
      if (closing) all.push(Decoration.replace({}).range(end - closing.length, end));
    }
  }
  for (const { index } of text.matchAll(/^\[\^\w+\]:/gm))
    all.push(Decoration.line({ class: "HyperMD-footnote" }).range(index));
  const properties = /^---\n[^]*?\n---\n/.exec(text);
  if (properties) all.push(Decoration.replace({ block: true }).range(0, properties[0].length));
  for (const { 0: table, index } of text.matchAll(/^\|.*(\n\|.*)+/gm)) {
    all.push(
      Decoration.replace({ block: true, widget: new Table(table, plugins) }).range(
        index,
        index + table.length,
      ),
    );
  }
  return Decoration.set(all, true);
}

class Table extends WidgetType {
  constructor(
    private readonly text: string,
    private readonly plugins: Extension[],
  ) {
    super();
  }

  override eq(other: Table): boolean {
    return other.text === this.text;
  }

  toDOM(): HTMLElement {
    const table = document.createElement("table");
    for (const line of this.text.split("\n").filter((row) => /\w/.test(row))) {
      const row = table.createEl("tr");
      // As in Obsidian, a cell's editor gets every plugin's extensions.
      for (const cell of line.split("|").slice(1, -1)) {
        new EditorView({ parent: row.createEl("td"), doc: cell.trim(), extensions: this.plugins });
      }
    }
    return table;
  }
}
