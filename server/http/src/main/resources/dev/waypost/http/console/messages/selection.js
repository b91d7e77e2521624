import { redraw } from "../app/screen.js";
import { html, live } from "../lit.js";
import { rowKey } from "./list.js";

/** The messages that are ticked in a table. */
export class Selection {
  #keys = new Set();

  among(messages) {
    return messages.filter((message) => this.#keys.has(rowKey(message)));
  }

  column(messages, nameOf) {
    const box = (label, some) => {
      const ticked = this.among(some).length;
      return html`
        <input type="checkbox" aria-label=${label} .checked=${live(ticked === some.length)}
          .indeterminate=${live(ticked > 0 && ticked < some.length)}
          @change=${(event) => this.#set(some, event.target.checked)}>`;
    };
    return {
      kind: "tick",
      label: box("Select all shown", messages),
      cell: (message) => box(`Select ${nameOf(message)}`, [message]),
    };
  }

  #set(messages, ticked) {
    messages.map(rowKey).forEach((key) => (ticked ? this.#keys.add(key) : this.#keys.delete(key)));
    redraw();
  }
}
