/** Every action as a command, for the palette and for hotkeys. None has a hotkey by default. */
import { EditorView } from "@codemirror/view";
import { MarkdownView, Notice } from "obsidian";
import { report } from "./actions";
import { cardsAt, findingsAt, pinCards } from "./editor/hover";
import { marks } from "./editor/marks";
import type Citewatch from "./main";
import { type Checked, editorOf } from "./notes";

export function addCommands(plugin: Citewatch): void {
  const { actions } = plugin;
  const cursor = (editor: EditorView) => editor.state.selection.main.head;

  /** Adds a command on the checked note. `run` gives false if it found nothing to act on. */
  function onNote(
    id: string,
    name: string,
    nothing: string,
    run: (editor: EditorView, checked: Checked) => Promise<unknown>,
  ) {
    plugin.addCommand({
      id,
      name,
      checkCallback: (checking) => {
        const view = plugin.app.workspace.getActiveViewOfType(MarkdownView);
        const checked = view?.getMode() === "source" && editorOf(view).state.field(marks, false)?.checked;
        if (view && checked && !checking)
          run(editorOf(view), checked).then((done) => done === false && new Notice(nothing), report);
        return Boolean(checked);
      },
    });
  }

  /** Goes on from the cursor or, in Reading view, which has none, from the finding that was chosen last. */
  async function step(view: MarkdownView, checked: Checked, forwards: boolean): Promise<void> {
    const editor = editorOf(view);
    const isReading = view.getMode() === "preview";
    const all = isReading
      ? checked.page.findings.map((card, from) => ({ card, from }))
      : editor.state.field(marks).findings.filter(({ related }) => !related);
    const chosen = plugin.chosenAmong(checked.page.findings);
    const here = isReading ? all.find(({ card }) => card === chosen)?.from : cursor(editor);
    all.sort((a, b) => (forwards ? a.from - b.from : b.from - a.from));
    const next =
      all.find(({ from }) => here !== undefined && (forwards ? from > here : from < here)) ?? all[0];
    if (!next) return void new Notice("This note has no findings.");
    if (isReading) {
      actions.reveal(checked, next.card.range);
      await plugin.openPane();
      return plugin.choose(next.card);
    }
    plugin.choose(next.card);
    editor.dispatch({
      selection: { anchor: next.from },
      effects: EditorView.scrollIntoView(next.from, { y: "center" }),
    });
    editor.focus();
    await pinCards(editor, actions);
  }

  for (const way of ["next", "previous"]) {
    plugin.addCommand({
      id: `${way}-finding`,
      name: `Go to the ${way} finding`,
      checkCallback: (checking) => {
        const view = plugin.app.workspace.getMostRecentLeaf()?.view;
        const checked = plugin.activeNote?.result;
        if (view instanceof MarkdownView && checked && !checking)
          step(view, checked, way === "next").catch(report);
        return Boolean(checked);
      },
    });
  }
  onNote("show-evidence", "Show the evidence at the cursor", "There is no claim at the cursor.", (editor) =>
    pinCards(editor, actions),
  );
  onNote(
    "fix",
    "Fix the finding at the cursor",
    "There is nothing to fix at the cursor.",
    async (editor, checked) => {
      for (const { card } of findingsAt(editor, cursor(editor))) {
        const [fix] = (await actions.offers(checked, card)).fixes;
        if (fix) return actions.repair(checked, card, fix);
      }
      return false;
    },
  );
  onNote(
    "mine",
    "Mark the sentence at the cursor as mine",
    "There is no claim to mark at the cursor.",
    async (editor, checked) => {
      const [card] = await cardsAt(editor, cursor(editor), actions);
      const mark = card && (await actions.offers(checked, card)).marks[0];
      return card && mark ? actions.repair(checked, card, mark) : false;
    },
  );
  onNote(
    "ask",
    "Ask the large model about the claim at the cursor",
    "There is no claim at the cursor.",
    async (editor, checked) => {
      const [card] = await cardsAt(editor, cursor(editor), actions);
      return card ? actions.ask(checked, card) : false;
    },
  );
  onNote("fix-safe", "Apply the safe fixes", "This note has no safe fixes.", async (_, checked) =>
    checked.page.safeEdits.length ? actions.edit(checked, "", checked.page.safeEdits) : false,
  );
  onNote(
    "dismiss",
    "Dismiss the finding at the cursor",
    "There is no finding at the cursor.",
    async (editor, checked) => {
      const finding = findingsAt(editor, cursor(editor))[0];
      return finding ? actions.dismissAloud(checked, finding.card) : false;
    },
  );
  onNote(
    "open-source",
    "Open the source at the cursor",
    "No passage is known for the text at the cursor.",
    async (editor, checked) => {
      const evidence = (await cardsAt(editor, cursor(editor), actions)).find(
        (card) => card.evidence,
      )?.evidence;
      return evidence ? actions.openSource(checked, evidence) : false;
    },
  );

  plugin.addCommand({
    id: "toggle-evidence",
    name: "Toggle evidence mode",
    callback: () => plugin.toggleEvidenceMode(),
  });
  plugin.addCommand({ id: "open-pane", name: "Open the findings pane", callback: () => plugin.openPane() });
  plugin.addCommand({
    id: "check-vault",
    name: "Check the whole vault",
    callback: () => plugin.openPane().then(() => plugin.survey("all")),
  });
  plugin.addCommand({
    id: "review",
    name: "Review the vault's findings",
    callback: () => plugin.review().catch(report),
  });
  plugin.addCommand({ id: "restart", name: "Restart the checker", callback: () => plugin.server.restart() });
}
