// Light or dark follows the system until the user chooses the other one.
import { html } from "../lit.js";
import { icon } from "../ui/icons.js";
import { redraw } from "./screen.js";

const STORED = "waypost.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const { dataset } = document.documentElement;

dataset.theme = localStorage.getItem(STORED) ?? "";
systemIsDark.addEventListener("change", redraw);

export function themeButton() {
  const system = systemIsDark.matches ? "dark" : "light";
  const other = (dataset.theme || system) === "dark" ? "light" : "dark";
  const label = `Switch to the ${other} theme`;
  const toggle = () => choose(other === system ? "" : other);
  return html`<button class="quiet square" aria-label=${label} title=${label} @click=${toggle}>${icon(other)}</button>`;
}

function choose(theme) {
  dataset.theme = theme;
  localStorage.setItem(STORED, theme);
  redraw();
}
