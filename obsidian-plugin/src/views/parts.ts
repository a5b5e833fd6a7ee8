/** Small pieces that the views share. */
import { report } from "../actions";

export function section(parent: HTMLElement, text: string): HTMLElement {
  const heading = parent.createDiv("citewatch-section");
  heading.createSpan({ text, attr: { role: "heading", "aria-level": 2 } });
  return heading;
}

/** Adds a section that opens on a click, and stays as it was left when it is drawn again. */
export function foldingSection(
  parent: HTMLElement,
  name: string,
  number: number,
  open: Set<string>,
): HTMLElement {
  const details = parent.createEl("details", "citewatch-folding");
  details.open = open.has(name);
  const summary = details.createEl("summary", { text: `${name} (${number.toLocaleString("en")})` });
  // The click comes before the section opens or closes.
  summary.addEventListener("click", () => (details.open ? open.delete(name) : open.add(name)));
  return details;
}

export function note(parent: HTMLElement, text: string): HTMLElement {
  return parent.createDiv({ cls: "citewatch-note", text });
}

/** Whatever goes wrong in `run` is shown as a notice. */
export function button(parent: HTMLElement, text: string, run: () => unknown, cls = ""): HTMLButtonElement {
  const element = parent.createEl("button", { text, cls });
  element.addEventListener("click", () => void Promise.resolve(run()).catch(report));
  return element;
}

/** Makes an element work as a button, for the mouse and the keyboard. */
export function clickable(element: HTMLElement, run: () => unknown): void {
  const press = () => void Promise.resolve(run()).catch(report);
  element.setAttrs({ role: "button", tabindex: 0 });
  element.addEventListener("click", press);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    press();
  });
}
