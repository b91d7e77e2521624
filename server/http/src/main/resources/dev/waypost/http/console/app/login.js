import { html } from "../lit.js";
import { field, valuesOf } from "../ui/fields.js";
import { Submission } from "../ui/submission.js";
import { session, signIn } from "./session.js";

const submission = new Submission((form) => signIn(valuesOf(form)));

export function loginView() {
  const greeting = session.expired ? "Your session has ended. Sign in to go on." : "Sign in as a user of this broker.";
  return html`
    <main class="login">
      <form class="card" @submit=${submission.submit}>
        <h1 class="brand"><img src="console/logo.svg" alt=""> Waypost</h1>
        <p class="muted">${greeting}</p>
        ${field("User name", html`<input name="username" required autocomplete="username" autocapitalize="none">`)}
        ${field("Password", html`<input name="password" type="password" required autocomplete="current-password">`)}
        ${submission.footer("Sign in")}
      </form>
    </main>`;
}
