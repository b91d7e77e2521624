// A label that ends in "…" says that a question comes before anything happens.
import { html } from "../lit.js";
import { icon } from "./icons.js";

/** `style` is any of "primary", "danger" and "small". */
export function button(label, onClick, style = "") {
  return html`<button type="button" class=${style} @click=${onClick}>${label}</button>`;
}

export function addButton(label, onClick) {
  return button(html`${icon("plus")} ${label}`, onClick);
}

export function linkButton(label, href) {
  return html`<a class="button" href=${href}>${label}</a>`;
}
