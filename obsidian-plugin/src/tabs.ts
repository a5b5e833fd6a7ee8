/** Opens files in Obsidian's tabs, and uses the tab that already shows a file if there is one. */
import type { TFile, Workspace, WorkspaceLeaf } from "obsidian";

/** A PDF's tab is no Markdown view, and one that is deferred has no view yet, so this goes by the state. */
export function tabShowing(workspace: Workspace, path: string): WorkspaceLeaf | undefined {
  const showing: WorkspaceLeaf[] = [];
  workspace.iterateAllLeaves((leaf) => {
    const { type, state } = leaf.getViewState();
    // Panes such as the outline and the backlinks name a file too.
    if (state?.file === path && (type === "markdown" || type === "pdf")) showing.push(leaf);
  });
  return showing.find((leaf) => leaf === workspace.getMostRecentLeaf()) ?? showing[0];
}

/** Brings a note to the front, in place of the one that is there, and leaves the focus where it is. */
export async function showNote(workspace: Workspace, file: TFile): Promise<void> {
  let leaf = tabShowing(workspace, file.path);
  if (!leaf) {
    leaf = workspace.getLeaf(false);
    await leaf.openFile(file, { active: false });
  }
  await workspace.revealLeaf(leaf);
  workspace.setActiveLeaf(leaf, { focus: false });
}
