// The only library. It puts every interpolated value into the page as text, and redraws only what has changed.
export { html, nothing, render, svg } from "./lit/lit-html.js";
export { join } from "./lit/directives/join.js";
export { keyed } from "./lit/directives/keyed.js";
export { live } from "./lit/directives/live.js";
export { repeat } from "./lit/directives/repeat.js";
