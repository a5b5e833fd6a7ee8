import { join } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./fixture";

const NOTE = "wiki/pages/note.md";
const QUOTED = `🔥 A glaze firing ends at 1240 °C.[^1]

[^1]: raw/kiln-manual.md §3 L18 — "A glaze firing ends at 1240 °C"
`;

test("a wrong figure is underlined as it is typed, shown against its source, fixed and undone", async ({
  host,
  page,
}) => {
  host.put(NOTE, QUOTED.replaceAll("\n", "\r\n"));
  host.install();
  await host.start(NOTE);
  await expect(host.status).toHaveText("Clean1/1 supported");

  await host.select("1240");
  await page.keyboard.type("1420");
  await expect(page.locator(".citewatch-finding")).toHaveText("1420");
  await expect(host.status).toContainText("1 warning");
  await host.hover(".citewatch-finding", "1420");
  await expect(host.card.locator("mark")).toHaveText(["1420", "1240"]);
  await expect(host.card).toContainText("kiln-manual.md L18");

  await host.card.getByRole("button", { name: "Write 1240" }).click();
  await expect.poll(() => host.text()).toBe(QUOTED);
  await expect(host.status).toContainText("Clean");
  await page.keyboard.press("ControlOrMeta+z");
  expect(await host.text()).toBe(QUOTED.replace("1240", "1420"));

  await test.step("a fix is refused once the text is not what was checked", async () => {
    await expect(page.locator(".citewatch-finding")).toHaveText("1420");
    await page.evaluate(() => {
      const { cm } = window.host.workspace.note.editor;
      cm.dispatch({ changes: { from: 0, insert: "Now. " } });
      window.host.commands.get("fix")!.checkCallback!(false);
    });
    await expect(page.locator(".notice")).toContainText("has changed");
    expect(await host.text()).toBe(`Now. ${QUOTED.replace("1240", "1420")}`);
  });

  await test.step("the keyboard reaches the card, the source and dismissing", async () => {
    await host.checked();
    await host.command("next-finding");
    await expect(host.card).toContainText("Figure not in source");
    await page.keyboard.press("Escape");
    await expect(host.card).toBeHidden();
    await host.command("dismiss");
    await expect(page.locator(".citewatch-finding")).toHaveCount(0);
    expect(host.read(".citewatch-dismissed.jsonl")).toContain("figure-not-in-source");
    await host.command("open-source");
    await expect.poll(() => host.opened()).toEqual({ path: "raw/kiln-manual.md", line: 17 });
    await expect(host.status).toHaveText("Not a page");
  });
  expect(host.read(NOTE)).toBe(QUOTED.replaceAll("\n", "\r\n"));
});

test("the pane and evidence mode show the whole note, and a vault's text stays text", async ({
  host,
  page,
}) => {
  const table =
    "| Part | Life |\n|---|---|\n| Elements | The elements last for about 190 glaze firings.[^2] |";
  const text = `Nobody has said this about any kiln.\n\nA slow climb protects thick pots.[^2]\n\n${table}\n\n${QUOTED}[^2]: raw/kiln-manual.md\n`;
  host.put(NOTE, text);
  host.put("raw/odd.txt", "Before.\nThe <video src=x onerror=alert(1)> lid weighs 12 kg.\nAfter.\n");
  host.put("wiki/pages/odd.md", "The lid weighs 21 kg.^[raw/odd.txt]\n");
  host.install();
  await host.start(NOTE);
  await host.status.click();
  await expect(host.pane.locator(".citewatch-legend > div")).toHaveText([
    "1 supported",
    "1 flagged",
    "1 unchecked",
    "1 uncited",
  ]);

  await host.pane.getByRole("switch").click();
  const signs = page.locator(".cm-content .citewatch-sign");
  await expect
    .poll(() => signs.evaluateAll((all) => all.map((sign) => sign.ariaLabel)))
    .toEqual(["uncited", "unchecked", "supported"]);
  await host.hover(".citewatch-claim", "firing ends");
  await expect(host.card).toContainText(/Supported.*Checked by code.*A glaze firing ends at 1240 °C/);
  const tintsAfterEdit = await page.evaluate(() => {
    const { cm } = window.host.workspace.note.editor;
    const from = cm.state.doc.toString().indexOf("slow");
    cm.dispatch({ changes: { from, to: from + 4, insert: "fast" } });
    return [...cm.dom.querySelectorAll<HTMLElement>(".citewatch-sign")].map((sign) => sign.ariaLabel);
  });
  expect(tintsAfterEdit, "an edited claim loses its verdict at once").toEqual(["uncited", "supported"]);
  await host.command("toggle-evidence");
  await expect(signs).toHaveCount(0);

  await test.step("a finding in a table is fixed in the note, from Reading view, and never in a cell's editor", async () => {
    await host.checked();
    await expect(page.locator("td .citewatch-finding")).toHaveCount(0);
    await page.evaluate(() => window.host.workspace.active.setViewState({ state: { mode: "preview" } }));
    await host.pane.getByRole("button", { name: "Write 150" }).click();
    await expect.poll(() => host.text()).toBe(text.replace("slow", "fast").replace("190", "150"));
    await expect(page.locator("td").last()).toHaveText("The elements last for about 150 glaze firings.[^2]");
  });

  await test.step("the vault's worst pages lead to their notes, and a PDF opens at its page", async () => {
    await host.pane.getByRole("button", { name: "Check the vault" }).click();
    await host.pane.getByRole("button", { name: /^glaze \d/ }).click();
    const moved = host.pane.locator(".citewatch-card", { hasText: "Locator wrong" });
    await moved.getByRole("button", { name: "Locator wrong" }).click();
    await moved.getByRole("button", { name: "Open source" }).click();
    await expect.poll(() => host.opened()).toEqual({ path: "raw/glaze-survey.pdf", subpath: "#page=3" });
  });

  await host.open("wiki/pages/odd.md");
  await expect(host.pane).toContainText("<video src=x");
  await host.pane.getByRole("button", { name: "Open source" }).click();
  await expect(page.locator(".modal")).toContainText(/Before\.\s+The <video src=x.*After\./s);
  await expect(page.locator("video")).toHaveCount(0);
});

test("a missing program is explained, and a killed server comes back", async ({ host, page }) => {
  host.put(NOTE, QUOTED.replace("1240", "1420"));
  const planted = host.install(join(host.vault, "bin"));
  host.put(".obsidian/plugins/citewatch/data.json", JSON.stringify({ program: planted }));
  await host.start(NOTE, `${join(host.vault, "bin")}:bin`);
  await expect(host.status).toHaveText("Citewatch is not running");
  await host.status.click();
  await expect(host.pane).toContainText("Citewatch was not found");
  expect(host.servers, "a program inside the vault is never run unasked").toEqual([]);

  await host.pane.getByRole("textbox").fill(host.install(join(host.home, "odd place")));
  await page.keyboard.press("Enter");
  await expect(page.locator(".citewatch-finding")).toHaveText("1420");

  await host.hover(".citewatch-finding", "1420");
  await host.stall();
  await expect(host.pane).toContainText("The program was ended by SIGKILL");
  await expect(host.card).toHaveCount(0);
  await expect(host.status).toHaveText("Citewatch is not running");
  await expect(page.locator(".citewatch-finding")).toHaveCount(0);
  await host.select("1420");
  await page.keyboard.type("1310");
  await page.clock.resume();
  await expect(page.locator(".citewatch-finding")).toHaveText("1310");
  expect(host.servers).toHaveLength(2);
});
