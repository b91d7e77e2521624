// Modal dialogs. The browser keeps the focus inside, closes on Escape, and gives the focus back.
import { refresh } from "../app/page-loader.js";
import { html, keyed, nothing, render } from "../lit.js";
import { button } from "./buttons.js";
import { explain, valuesOf } from "./fields.js";
import { notice } from "./layout.js";
import { toast } from "./toast.js";

export class Dialog {
  #element = document.createElement("dialog");
  #title;

  constructor(title) {
    this.#title = title;
    this.#element.setAttribute("aria-label", title);
    this.#element.addEventListener("close", () => this.#element.remove());
    document.body.append(this.#element);
  }

  get closed() {
    return !this.#element.isConnected;
  }

  close() {
    this.#element.close();
  }

  closeButton(label) {
    return button(label, () => this.close());
  }

  show(body, buttons, onSubmit) {
    if (this.closed) return;
    const view = html`
      <form @submit=${onSubmit}>
        <h2>${this.#title}</h2>
        <div class="dialog-body">${body}</div>
        <footer>${buttons}</footer>
      </form>`;
    render(view, this.#element);
    if (!this.#element.open) this.#element.showModal();
    if (!this.#element.contains(document.activeElement)) this.#element.querySelector("footer button").focus();
  }

  /**
   * Shows a form until act(values, form) has succeeded, and resolves to its result; a failure is shown in the form.
   * Resolves to null if the dialog is closed first. The `note` is shown until an attempt has been made.
   */
  ask({ body, note, confirm, dismiss = "Cancel", danger, act }) {
    return new Promise((resolve) => {
      let acting = false;
      const submit = async (event) => {
        event.preventDefault();
        if (acting) return;
        const form = event.target;
        acting = true;
        draw();
        try {
          resolve(await act(valuesOf(form), form));
        } catch (error) {
          acting = false;
          if (this.closed) toast(error.message, "bad");
          draw(explain(error, form));
        }
      };
      const draw = (errorText) => {
        const buttons = html`
          ${this.closeButton(dismiss)}
          <button class="primary ${danger ? "danger" : ""}" aria-disabled=${acting} @click=${ignoreSecondClick}>
            ${confirm}
          </button>`;
        const untried = note && !acting && !errorText ? html`<p class="muted">${note}</p>` : nothing;
        const content = html`${body} ${errorText ? notice("bad", errorText) : untried}`;
        // New elements for each question, so that the focus does not stay on a button whose meaning has changed.
        this.show(content, keyed(submit, buttons), submit);
        if (errorText) this.#element.scrollTop = this.#element.scrollHeight;
      };
      this.#element.addEventListener("close", () => acting || resolve(null));
      draw();
    });
  }
}

// The second half of a double click would answer a question that nobody has read yet.
export function ignoreSecondClick(event) {
  if (event.detail > 1) event.preventDefault();
}

/** A dialog of one step. Its act() resolves to a sentence that says what was done. */
export async function formDialog({ title, ...question }) {
  const dialog = new Dialog(title);
  const done = await dialog.ask(question);
  if (!done) return;
  dialog.close();
  toast(done);
  refresh();
}

/** Asks before something that cannot be undone. */
export function confirmDialog({ title, consequence, confirm, act }) {
  return formDialog({ title, body: html`<p>${consequence}</p>`, confirm, danger: true, act });
}

export function closeDialogs() {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}
