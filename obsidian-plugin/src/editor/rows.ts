/** Tints the rows of a table by their verdicts. Live Preview draws a table as a widget, which takes no marks. */
import { type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { SIGNS } from "../views/wording";
import { marks } from "./marks";

const HOVER_AFTER = 300;

/** `onRest` is given the claim of a tinted row that the pointer rests on, and `onLeave` is called as it goes. */
export function tableRows(
  onRest: (editor: EditorView, at: number, row: HTMLElement) => void,
  onLeave: (editor: EditorView) => void,
) {
  return ViewPlugin.fromClass(
    class {
      /** Where the claim of each tinted row begins. */
      private claims = new Map<Element, number>();
      private pointed: Element | null = null;
      private timer = 0;

      // CodeMirror passes on no event from within a widget, so this listens by itself.
      constructor(private readonly editor: EditorView) {
        editor.dom.addEventListener("mouseover", this.point);
        editor.dom.addEventListener("mouseleave", this.point);
      }

      update({ state, startState, viewportChanged, geometryChanged, selectionSet }: ViewUpdate): void {
        const isNew = state.field(marks) !== startState.field(marks);
        // A window in the background measures nothing, and must not go on showing withdrawn verdicts.
        if (isNew && !state.field(marks).checked) this.clear();
        if (isNew || viewportChanged || geometryChanged || selectionSet)
          this.editor.requestMeasure({ key: this, read: () => null, write: () => this.tint() });
      }

      destroy(): void {
        window.clearTimeout(this.timer);
        this.editor.dom.removeEventListener("mouseover", this.point);
        this.editor.dom.removeEventListener("mouseleave", this.point);
        this.clear();
      }

      private readonly point = ({ target }: MouseEvent): void => {
        const element = target as Element;
        const row = element.closest(".citewatch-tooltip") ? this.pointed : element.closest("tr");
        window.clearTimeout(this.timer);
        if (row === this.pointed) return;
        this.timer = window.setTimeout(() => {
          if (this.pointed) onLeave(this.editor);
          const at = row ? this.claims.get(row) : undefined;
          this.pointed = at === undefined ? null : row;
          if (at !== undefined) onRest(this.editor, at, row as HTMLElement);
        }, HOVER_AFTER);
      };

      private tint(): void {
        const { editor } = this;
        const { doc } = editor.state;
        const { claims, evidenceMode } = editor.state.field(marks);
        const shown = claims.filter(({ status, isRow }) => isRow && (evidenceMode || status === "flagged"));
        const byLine = new Map(shown.map((claim) => [doc.lineAt(claim.from).number, claim]));
        this.clear();
        for (const table of shown.length ? editor.contentDOM.querySelectorAll("table") : []) {
          const first = doc.lineAt(editor.posAtDOM(table)).number;
          // A table in an embed or a callout has a widget that does not begin with its header.
          if (first === doc.lines || !/^[\s|:-]*-[\s|:-]*$/.test(doc.line(first + 1).text)) continue;
          [...table.rows].forEach((row, index) => {
            const claim = index ? byLine.get(first + 1 + index) : undefined;
            if (!claim) return;
            row.dataset.citewatch = claim.status;
            row.lastElementChild?.setAttribute("data-citewatch-sign", SIGNS[claim.status]);
            this.claims.set(row, claim.from);
          });
        }
      }

      private clear(): void {
        for (const row of this.claims.keys()) {
          row.removeAttribute("data-citewatch");
          row.lastElementChild?.removeAttribute("data-citewatch-sign");
        }
        this.claims = new Map();
      }
    },
  );
}
