// One problem's boxes, and how far the server has acknowledged what is in them.

import { element, tell, words } from "./display.js";

const BOXES = ["text", "working"];

export class Sheet {
  // Only the boxes that were typed in are sent, so that a stale page cannot erase the other.
  #edited = new Set();
  // The number of the last save that this page has seen whole.
  #base = 0;
  // The numbers of this browser's own saves, whose receipts may have been lost.
  #typedHere = new Set();

  constructor(stored, onTyped) {
    this.position = stored.position;
    this.section = document.getElementById(`problem-${this.position}`);
    this.link = document.querySelector(`.exam-bar a[href="#problem-${this.position}"]`);
    this.text = this.section.querySelector("[name=text]");
    this.working = this.section.querySelector("[name=working]");
    this.reading = this.section.querySelector(".reading");
    this.number = -1;
    this.takeFromServer(stored);
    for (const box of [this.text, this.working]) {
      box.disabled = false;
      box.addEventListener("input", () => {
        this.#edited.add(box.name);
        this.#showText();
        onTyped(this);
        this.#typedHere.add(this.number);
      });
    }
    this.section.querySelector("[data-editor]")?.addEventListener("click", ({ target }) => this.#toggleEditor(target));
  }

  get isUnsaved() {
    return this.number > this.acknowledged;
  }

  get isBlank() {
    return this.text.value.trim() === "" && this.section.querySelector(".withdrawn").hidden;
  }

  get save() {
    const [text, working] = BOXES.map((name) => (this.#edited.has(name) ? this[name].value : null));
    const { position, number, section } = this;
    return { position, number, base: this.#base, text, working, read_as: section.dataset.type };
  }

  get boxes() {
    return Object.fromEntries(BOXES.map((name) => [name, this[name].value]));
  }

  set isLocked(isLocked) {
    for (const box of [this.text, this.working, this.editor]) if (box) box.readOnly = isLocked;
  }

  set isWithdrawn(isWithdrawn) {
    this.section.querySelector(".withdrawn").hidden = !isWithdrawn;
  }

  // What was typed elsewhere replaces what is here only if it is newer. Another tab also gives its `boxes`.
  take(save, boxes) {
    if (save.number <= this.number) return;
    this.number = save.number;
    this.#base = save.base ?? save.number;
    if ("base" in save) this.#typedHere.add(save.number);
    const typed = BOXES.filter((name) => save[name] !== null);
    for (const name of typed) this.#edited.add(name);
    this.#fill(boxes ? BOXES : typed, boxes ?? save);
  }

  takeFromServer(stored) {
    this.take(stored);
    this.#acknowledge(stored);
  }

  // The server has stored a save of this browser's, and says what else the sheet holds if that may be news.
  confirm({ number, standing, reading }) {
    if (number < this.#base) return;
    this.#base = number;
    if (standing) this.#fill(BOXES.filter((name) => !this.#edited.has(name)), standing);
    this.#acknowledge({ number, reading });
  }

  wasTypedHere(number) {
    return this.#typedHere.has(number);
  }

  #acknowledge({ number, reading }) {
    this.acknowledged = Math.max(this.acknowledged ?? 0, number);
    if (number < this.number) return;
    this.#edited.clear();
    if (reading) this.#showReading(reading);
  }

  #fill(names, save) {
    for (const name of names) if (this[name].value !== save[name]) this[name].value = save[name];
    this.#showText();
  }

  #showText() {
    this.link.classList.toggle("answered", this.text.value.trim() !== "");
    this.reading.classList.toggle("stale", this.text.value !== this.readText);
    if (this.editor && !this.editor.hasFocus()) this.#fillEditor();
  }

  // The editor takes LaTeX only, so plain text goes in as it was read.
  #fillEditor() {
    const text = this.text.value;
    const isPlain = !text.includes("\\") && text === this.readText && this.readLatex;
    this.editor.setValue(isPlain ? this.readLatex : text, { silenceNotifications: true });
  }

  #showReading({ latex, error, stopped_at: stoppedAt, set_aside: setAside }) {
    if (this.readText === this.text.value) return;
    [this.readText, this.readLatex] = [this.text.value, latex];
    this.#showText();
    const label = (text) => element("span", { className: "muted small" }, `${text} `);
    const parts = [];
    if (latex) parts.push(label(words.readAs), element("span", { className: "math" }, `\\displaystyle ${latex}`));
    if (error) parts.push(element("span", { className: "unreadable small" }, `${words.unreadable} ${error} `));
    if (stoppedAt) parts.push(element("code", {}, stoppedAt));
    if (setAside.length) parts.push(element("div", {}, label(words.setAside), element("code", {}, setAside.join("; "))));
    this.reading.replaceChildren(...parts);
  }

  async #toggleEditor(button) {
    if (this.editor) {
      this.editor.remove();
      this.editor = undefined;
    } else {
      button.disabled = true;
      try {
        const { openEditor } = await import("./formula-editor.js");
        this.editor = openEditor(this.text, words.editor);
        this.#fillEditor();
      } catch {
        tell("editor", words.noEditor);
      }
      button.disabled = false;
    }
    button.setAttribute("aria-expanded", Boolean(this.editor));
  }
}
