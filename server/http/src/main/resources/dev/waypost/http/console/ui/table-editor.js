// Edits an AMQP table (headers, arguments, a policy's definition) as rows of name and value.
import { parseJson } from "../app/api.js";
import { html, render, repeat } from "../lit.js";
import { icon } from "./icons.js";

let ids = 0;

/** `known` is { name: meaning }, for suggestions. Read the result with tableOf(form). */
export function tableField(label, noun, { table, known } = {}) {
  return html`
    <fieldset class="field">
      <legend>${label}</legend>
      <table-editor .noun=${noun} .initial=${table} .known=${known}></table-editor>
    </fieldset>`;
}

export function tableOf(form) {
  return form.querySelector("table-editor").table;
}

/** What reads as JSON is that number, flag, list or table; all else is text. */
function typed(text) {
  try {
    return parseJson(text);
  } catch {
    return text.trim();
  }
}

function untyped(value) {
  return typeof value === "string" && typed(value) === value ? value : JSON.stringify(value);
}

class TableEditor extends HTMLElement {
  #listId = `known-${++ids}`;
  #rows = [];

  connectedCallback() {
    this.#rows = Object.entries(this.initial ?? {}).map(([name, value]) => ({ name, text: untyped(value) }));
    this.#draw();
  }

  get table() {
    const filled = this.#rows.filter((row) => row.name.trim() !== "");
    return Object.fromEntries(filled.map((row) => [row.name.trim(), typed(row.text)]));
  }

  #draw() {
    const suggestion = ([name, meaning]) => html`<option value=${name}>${meaning}</option>`;
    const view = html`
      ${repeat(
        this.#rows,
        (row) => row,
        (row) => this.#row(row),
      )}
      <div class="pair-footer">
        <button type="button" class="small" @click=${() => this.#add()}>${icon("plus")} Add ${this.noun}</button>
        <span class="hint" ?hidden=${this.#rows.length === 0}>5 is a number and true a flag; "5" is text.</span>
      </div>
      <datalist id=${this.#listId}>${Object.entries(this.known ?? {}).map(suggestion)}</datalist>`;
    render(view, this);
  }

  #row(row) {
    const edit = (part) => (event) => {
      row[part] = event.target.value;
      this.#draw();
    };
    return html`
      <div class="pair">
        <input aria-label="Name of ${this.noun}" placeholder="Name" list=${this.#listId} autocomplete="off"
          spellcheck="false" ?required=${row.text !== ""} value=${row.name} @input=${edit("name")}>
        <input aria-label="Value of ${row.name || this.noun}" placeholder=${this.known?.[row.name] ?? "Value"}
          spellcheck="false" value=${row.text} @input=${edit("text")}>
        <button type="button" class="quiet square" aria-label="Remove ${row.name || this.noun}"
          @click=${() => this.#remove(row)}>${icon("cross")}</button>
      </div>`;
  }

  #add() {
    this.#rows.push({ name: "", text: "" });
    this.#draw();
    [...this.querySelectorAll("input[list]")].at(-1).focus();
  }

  #remove(row) {
    this.#rows = this.#rows.filter((other) => other !== row);
    this.querySelector(".pair-footer button").focus();
    this.#draw();
  }
}

customElements.define("table-editor", TableEditor);
