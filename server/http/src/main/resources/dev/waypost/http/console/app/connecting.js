// The screen until the broker has said who is signed in.
import { leaderlessView } from "../cluster/leaderless.js";
import { html } from "../lit.js";
import { brokerStatus } from "./broker-status.js";

export function connectingView() {
  const { unresponsive, leaderless } = brokerStatus;
  const waiting = unresponsive ? "The broker does not answer. Still trying…" : "Connecting…";
  return html`
    <main class="connecting">
      <span class="brand"><img src="console/logo.svg" alt=""> Waypost</span>
      ${leaderless ? leaderlessView(leaderless) : html`<p class="loading muted">${waiting}</p>`}
    </main>`;
}
