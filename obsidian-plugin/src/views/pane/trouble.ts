/** What the pane shows while the program is missing, has stopped, or does not answer. */
import { setIcon } from "obsidian";
import type Citewatch from "../../main";
import type { Trouble } from "../../server/server";
import { button } from "../parts";

export function renderTrouble(parent: HTMLElement, plugin: Citewatch, { title, cause }: Trouble): void {
  const { server } = plugin;
  const box = parent.createDiv("citewatch-trouble");
  const say = (text: string) => box.createEl("p", { text });
  const command = (text: string) => box.createEl("code", { text });
  setIcon(box.createDiv("citewatch-icon citewatch-error"), "unplug");
  box.createDiv({ cls: "citewatch-trouble-title", text: title });
  say(`${cause} Nothing is being checked.`);
  if (server.state.kind === "missing") {
    say("To install it, run one of these in a terminal, in the folder of its source:");
    command("pipx install .");
    command("uv tool install .");
    say("If it is installed, this prints its path:");
    command("citewatch setup obsidian --print");
  } else {
    say("It will be started again by itself. If that does not help, run this in a terminal:");
    command("citewatch doctor");
  }
  const attr = {
    placeholder: "Path of the program",
    "aria-label": "Path of the program",
    spellcheck: "false",
  };
  const input = box.createEl("input", { type: "text", value: plugin.chosenProgram, attr });
  input.addEventListener("keydown", ({ key }) => key === "Enter" && plugin.chooseProgram(input.value));
  button(box, "Try again now", () => plugin.chooseProgram(input.value), "mod-cta");
}
