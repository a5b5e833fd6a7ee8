/** What Obsidian itself does to a plugin: it clips, defers, renames, and has a Reading view. */
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./fixture";

const NOTE = "wiki/pages/note.md";
const SOURCE = "# Lid\n\nIt is red. The lid weighs 12 kg. The hinge holds 30 kg.\n";
const TWO_FAULTS = "The lid weighs 21 kg.^[raw/lid.md]\n\nThe hinge holds 35 kg.^[raw/lid.md]\n";

test.beforeEach(({ host }) => {
  host.clear();
  host.put("raw/lid.md", SOURCE);
  host.install();
});

test("a card stays within its tab, and goes when its source changes", async ({ host, page }) => {
  host.put(NOTE, `${"So it goes. ".repeat(6)}The lid weighs 21 kg.^[raw/lid.md]\n`);
  await host.start(NOTE);
  await host.status.click();
  for (const width of [1180, 700]) {
    await page.setViewportSize({ width, height: 760 });
    await page.mouse.move(5, 5);
    await expect(host.card).toBeHidden();
    await host.hover(".citewatch-finding", "21");
    const [card, tab] = [
      (await host.card.boundingBox())!,
      (await page.locator(".workspace-leaf").boundingBox())!,
    ];
    expect(card.x).toBeGreaterThanOrEqual(tab.x);
    expect(card.x + card.width).toBeLessThanOrEqual(tab.x + tab.width);
  }

  await test.step("its button never writes the old figure", async () => {
    await page.evaluate(
      async (text) => {
        const button = document.querySelector<HTMLElement>(".citewatch-popover .mod-cta")!;
        await window.bridge("save", "raw/lid.md", text);
        button.click();
      },
      SOURCE.replace("12 kg", "14 kg"),
    );
    await expect(page.locator(".notice")).toContainText("A source has changed");
    expect(await host.text()).toContain("21 kg");
  });

  await host.hover(".citewatch-finding", "21");
  await expect(host.card).toContainText("Write 14");
  host.put("raw/lid.md", SOURCE.replace("12 kg", "21 kg"));
  await expect(host.card).toBeHidden();
});

test("a source opens in the tab that has it, and the pane follows next and previous", async ({
  host,
  page,
}) => {
  host.put(NOTE, `${TWO_FAULTS}\nIn all, 77 tiles crazed.^[raw/glaze-survey.pdf]\n`);
  await host.start(NOTE);
  await host.status.click();
  const unfolded = host.pane.locator(".citewatch-card:not(.citewatch-folded)");
  const back = () => page.evaluate(() => window.host.workspace.revealLeaf(window.host.workspace.leaves[0]!));
  await host.checked();
  await host.command("previous-finding");
  await expect(unfolded).toContainText("Line 5");
  await page.keyboard.press("Escape");

  for (let times = 0; times < 2; times++) {
    await unfolded.getByRole("button", { name: "Open source" }).click();
    await expect(page.locator(".tab.is-active")).toHaveText("glaze-survey.pdf");
    await back();
  }
  await page.evaluate(() => window.host.workspace.active.setViewState({ state: { mode: "preview" } }));
  for (const line of [1, 3]) {
    await host.command("next-finding");
    await expect(unfolded).toContainText(`Line ${line}`);
    expect(await host.opened()).toEqual({ path: NOTE, line: line - 1 });
  }
  for (let times = 0; times < 2; times++) {
    await unfolded.getByRole("button", { name: "Open source" }).click();
    await expect(page.locator(".tab.is-active")).toHaveText("lid");
    await expect.poll(() => host.selected()).toMatch(/^The hinge holds 30 kg\.?$/);
    await back();
    await page.evaluate(() => window.host.workspace.leaves[2]!.defer());
  }
  await expect(page.locator(".tab")).toHaveCount(3);
});

test("the pane lists what is false first, and folds matters of form until one is chosen", async ({
  host,
}) => {
  host.put(NOTE, "It is red.[^1]\n\n[^1]: raw/lid.md L3\n\nThe lid weighs 21 kg.^[raw/lid.md]\n");
  await host.start(NOTE);
  await host.status.click();
  const titles = host.pane.locator(".citewatch-card-title").filter({ visible: true });
  await expect(titles).toHaveText(["Figure not in source"]);
  await expect(host.pane).toContainText("Links and matters of form (1)");
  await host.checked();
  await host.select("It is");
  await host.command("next-finding");
  await expect(titles).toHaveText(["Figure not in source", "No quote"]);
});

test("a table's rows show their verdicts", async ({ host, page }) => {
  const rows = [
    "| Lid | The lid weighs 21 kg.^[raw/lid.md] |",
    "| Hinge | It squeaks in winter.^[raw/lid.md] |",
  ];
  host.put(NOTE, `# Parts\n\n| Part | Fact |\n|---|---|\n${rows.join("\n")}\n\nEnd.\n`);
  await host.start(NOTE);
  await expect(page.locator("tr[data-citewatch=flagged]")).toContainText("21 kg");
  await expect(page.locator("tr[data-citewatch]")).toHaveCount(1);
  await host.command("toggle-evidence");
  await expect(page.locator("tr[data-citewatch=unchecked]")).toContainText("squeaks");

  await host.status.click();
  await host.pane.getByText("Table rows (2)").click();
  await host.pane.getByRole("button", { name: /unchecked.*Hinge/ }).click();
  await expect(host.pane.locator("details .citewatch-card")).toContainText("Not checked");

  await host.hover("tr", "21 kg");
  await host.card.getByRole("button", { name: "Write 12" }).click();
  await expect.poll(() => host.text()).toContain("weighs 12 kg");
});

test("the worst pages follow renames, deletions and changed sources", async ({ host }) => {
  host.put(NOTE, "Nothing yet.\n");
  host.put("wiki/pages/bad.md", TWO_FAULTS);
  host.put("wiki/pages/good.md", "It is red. The lid weighs 12 kg.^[raw/lid.md]\n");
  await host.start(NOTE);
  await host.status.click();
  await host.pane.getByRole("button", { name: "Check the vault" }).click();
  const names = host.pane.locator(".citewatch-row .citewatch-page-name");
  await expect(names).toHaveText(["bad"]);
  await host.move("wiki/pages/bad.md", "wiki/pages/worse.md");
  await expect(names).toHaveText(["worse"]);
  await host.open("wiki/pages/worse.md");
  await host.checked();
  await host.move("wiki/pages/worse.md", "wiki/pages/worst.md");
  await expect(names).toHaveText(["worst"]);
  await expect(host.status).toContainText("2 warnings");
  await host.open(NOTE);
  await host.move("wiki/pages/worst.md");
  host.put("raw/lid.md", SOURCE.replace("12 kg", "14 kg"));
  await host.noticed("raw/lid.md");
  await expect(names).toHaveText(["good"]);
});

test("Obsidian's vault may be the folder wiki, with the sources outside it", async ({ host, page }) => {
  host.put(NOTE, TWO_FAULTS);
  host.folder = join(host.vault, "wiki");
  fs.mkdirSync(join(host.folder, ".obsidian"));
  await host.start("pages/note.md");
  await expect(page.locator(".citewatch-finding")).toHaveText(["21", "35"]);
  await host.status.click();
  await host.pane.getByRole("button", { name: "Open source" }).click();
  await expect(page.locator(".modal mark")).toHaveText(/^The lid weighs 12 kg\.?$/);
  await page.locator(".modal").click();
  await host.pane.getByRole("button", { name: "Review the findings" }).click();
  await expect(page.locator(".citewatch-queue")).toContainText("Write 12");
  await page.keyboard.press("f");
  await expect.poll(() => host.text()).toContain("weighs 12 kg");
});

test("broken settings and a server that hangs are never called clean", async ({ host, page }) => {
  host.put(NOTE, 'The lid weighs 12 kg.[^1]\n\n[^1]: raw/lid.md L3 — "The lid weighs 12 kg"\n');
  await host.start(NOTE);
  await expect(host.status).toContainText("Clean");
  host.put("../state/config.toml", "judge = 3\n");
  await expect(host.status).toContainText("Settings are broken");
  host.put("../state/config.toml", 'judge = "none"\n');
  await expect(host.status).toContainText("Clean");

  host.servers[0]!.kill("SIGSTOP");
  await page.clock.runFor(30_000);
  await expect(host.status).toHaveText("Citewatch does not answer");
  await page.clock.runFor(100_000);
  await expect(host.status).toContainText("Clean");
  expect(host.servers.map(({ signalCode }) => signalCode)).toEqual(["SIGKILL", null]);
});
