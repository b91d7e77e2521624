import { redraw } from "../app/screen.js";
import { html } from "../lit.js";
import { ignoreSecondClick } from "./dialog.js";
import { explain } from "./fields.js";
import { notice } from "./layout.js";

// A key that is held down would send a form again as soon as it has been answered.
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target.matches("form :is(input, button)")) event.preventDefault();
});

/** Submits a page's form, one request at a time. act(form) resolves to what is then shown, or fails with the reason. */
export class Submission {
  #act;
  #running = false;
  #outcome = null;

  constructor(act) {
    this.#act = act;
  }

  submit = async (event) => {
    event.preventDefault();
    if (this.#running) return;
    const form = event.target;
    this.#show(true, null);
    this.#show(false, await this.#act(form).catch((error) => notice("bad", explain(error, form))));
  };

  /** The last outcome, and the button. */
  footer(label) {
    return html`
      ${this.#outcome}
      <div class="submit">
        <button class="primary" aria-disabled=${this.#running} @click=${ignoreSecondClick}>${label}</button>
      </div>`;
  }

  #show(running, outcome) {
    this.#running = running;
    this.#outcome = outcome;
    redraw();
  }
}
