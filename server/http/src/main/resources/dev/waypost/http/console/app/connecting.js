// The screen until the broker has said who is signed in.
import { leaderlessView } from "../cluster/leaderless.js";
import { html } from "../lit.js";
import { contact } from "./contact.js";

export function connectingView() {
  const waiting = contact.silent ? "The broker does not answer. Still trying…" : "Connecting…";
  return html`
    <main class="connecting">
      <span class="brand"><img src="console/logo.svg" alt=""> Waypost</span>
      ${contact.leaderless ? leaderlessView(contact.leaderless) : html`<p class="loading muted">${waiting}</p>`}
    </main>`;
}
