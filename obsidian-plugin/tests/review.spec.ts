/** From a finding to a mended page: the queue, taking steps back, the judge, and getting a source. */
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./fixture";

const [A, B] = ["wiki/pages/a.md", "wiki/pages/b.md"];
const LID = "The lid weighs 21 kg.^[raw/lid.md]\n";
const HINGE = "The hinge holds 35 kg.^[raw/lid.md]\n";

/** A judge that passes every claim, unless the file beside it says that it is broken. */
const JUDGE = `
const fs = require("node:fs");
if (fs.existsSync(__dirname + "/broken")) process.exit(3);
const ids = [...fs.readFileSync(0, "utf8").matchAll(/(\\d+[a-z]{3}) \\[A/g)].map((found) => found[1]);
console.log(JSON.stringify({ answers: ids.map((id) => ({ id, verdict: "supported", passages: ["A1"] })) }));
`;

test.beforeEach(({ host }) => {
  host.clear();
  host.put("raw/lid.md", "The lid weighs 12 kg. The hinge holds 30 kg. The foot is 8 cm wide.\n");
  host.install();
});

test("the queue has a key for each step, and takes each back", async ({ host, page }) => {
  const others = `${HINGE}\nThe foot is 9 cm wide.^[raw/lid.md]\n\nThe lid weighs 31 kg.^[raw/lid.md]\n`;
  host.put(A, LID);
  host.put(B, others);
  await host.start(B);
  await host.checked();
  await host.command("review");
  const queue = page.locator(".citewatch-queue");
  const press = async (key: string, next: string | RegExp) => {
    await page.keyboard.press(key);
    await expect(queue).toContainText(next);
  };
  await expect(queue).toContainText(/a1 of 4.*weighs 21 kg.*weighs 12 kg.*Write 12/s);
  await page.keyboard.press("a");
  await expect(page.locator(".notice")).toContainText("No large model");

  await press("f", /2 of 4.*35 kg/s);
  expect(host.read(A)).toBe(LID.replace("21", "12"));
  await press("m", /3 of 4.*9 cm/s);
  expect(await host.text()).toContain("<!-- mine -->");
  await press("d", /4 of 4.*31 kg/s);
  await expect(page.locator(".citewatch-finding")).toHaveText([/^31/]);
  await press("s", "1 fixed, 1 marked as yours, 1 dismissed, 1 skipped");

  await press("u", /4 of 4.*31 kg/s);
  await press("u", /3 of 4.*9 cm/s);
  await press("u", /2 of 4.*35 kg/s);
  expect(await host.text()).toBe(others);
  await press("u", /1 of 4.*21 kg/s);
  expect(await host.text()).toBe(LID);
  await page.keyboard.press("q");
  await expect(host.pane.getByText("Worst pages")).toBeVisible();
});

test("one repair mends a source's name on every page, and is taken back on all", async ({ host, page }) => {
  const text = "The lid is heavy.^[raw/old/lid.md]\n";
  host.put(A, text);
  host.put(B, text);
  await host.start(A);
  await host.checked();
  await host.command("review");
  const queue = page.locator(".citewatch-queue");
  await expect(queue).toContainText("on all 2 pages");
  await page.keyboard.press("f");
  await expect(queue).toContainText("That was the last one");
  expect([host.read(A), host.read(B)]).toEqual(Array(2).fill(text.replace("old/", "")));
  await page.keyboard.press("u");
  await expect(queue).toContainText("on all 2 pages");
  expect([await host.text(), host.read(B)]).toEqual([text, text]);
});

test("what is dismissed or accepted is told, listed and restored", async ({ host, page }) => {
  host.put(A, `${LID}\n${HINGE}`);
  await host.start(A);
  await host.status.click();
  const underlined = page.locator(".citewatch-finding");
  await host.pane.getByRole("button", { name: "Dismiss", exact: true }).click();
  await expect(underlined).toHaveText([/^35/]);
  await page.locator(".notice").getByRole("button", { name: "Undo" }).click();
  await expect(underlined).toHaveText([/^21/, /^35/]);

  await host.pane.getByRole("button", { name: "Dismiss", exact: true }).click();
  await expect(underlined).toHaveText([/^35/]);
  host.run("baseline", "--yes");
  await expect(host.status).toContainText("1 dismissed, 1 accepted");
  await expect(host.pane).toContainText("Pages with findings set aside (1)");
  await host.pane.getByText("Dismissed or accepted (2)").click();
  for (const standing of ["accepted", "dismissed"]) {
    await host.pane.getByRole("button", { name: `(${standing})` }).click();
    await host.pane.getByRole("button", { name: "Restore" }).click();
    await expect(host.pane).not.toContainText(`(${standing})`);
  }
  await expect(underlined).toHaveText([/^21/, /^35/]);
});

test("a judge that fails is shown and tried again, and can be asked about one claim", async ({
  host,
  page,
}) => {
  const command = JSON.stringify([process.execPath, join(host.home, "judge.cjs")]);
  host.put("../judge.cjs", JUDGE);
  host.put(
    "../state/config.toml",
    `judge = "command"\n[program]\ncommand = ${command}\n[watch]\npaid_after = 0\n`,
  );
  host.put(A, "The lid is heavy to lift.^[raw/lid.md]\n");
  await host.start(A);
  await host.checked();
  await expect(host.status).toContainText("0/1 supported");
  await host.command("toggle-evidence");
  await host.hover(".citewatch-claim", "heavy");
  await host.card.getByRole("button", { name: "Ask the large model" }).click();
  await expect(host.status).toContainText("1/1 supported");

  host.put("../broken", "");
  await host.select("heavy");
  await page.keyboard.type("hard");
  await page.evaluate(() => window.host.workspace.note.save());
  await expect(host.status).toContainText("The judge failed");
  await host.status.click();
  await expect(host.pane.getByRole("alert")).toContainText("Try again now");
  fs.rmSync(join(host.home, "broken"));
  await expect(host.status).toHaveText("Clean1/1 supported", { timeout: 90_000 });
  expect(host.servers).toHaveLength(1);
});

test("a cited page that has no copy is got from its card", async ({ host, page }) => {
  const prose = "This page tells of the lids of kilns, and of how they are made and lifted. ".repeat(12);
  let requests = 0;
  const site = createServer(({ url }, reply) => {
    requests++;
    reply.writeHead(url === "/lid" ? 200 : 404, { "content-type": "text/html" });
    reply.end(`<title>Lids</title><p>${prose}</p><p>The lid weighs 12 kg.</p>`);
  });
  await new Promise<void>((listening) => site.listen(0, "127.0.0.1", listening));
  try {
    host.put("../state/config.toml", 'judge = "none"\n[web]\nallow_private = true\n');
    host.put(A, `The lid weighs 21 kg.^[http://127.0.0.1:${(site.address() as AddressInfo).port}/lid]\n`);
    await host.start(A);
    await host.checked();
    await host.select("lid");
    await host.command("show-evidence");
    const button = host.card.getByRole("button", { name: "Get this source from 127.0.0.1" });
    await expect(button).toBeVisible();
    expect(requests).toBe(0);
    await button.click();
    await expect(page.locator(".citewatch-finding")).toHaveText([/^21/]);
  } finally {
    site.close();
  }
});
