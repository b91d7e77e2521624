// Deciding a two-phase transaction by hand.
import { api, path } from "../app/api.js";
import { html } from "../lit.js";
import { button } from "../ui/buttons.js";
import { formDialog } from "../ui/dialog.js";
import { plural } from "../ui/format.js";
import { code } from "../ui/layout.js";

const COMMIT = { route: "commit", verb: "Commit", past: "Committed", fate: "will be delivered", sure: "succeeded" };
const ROLLBACK = {
  route: "rollback",
  verb: "Roll back",
  past: "Rolled back",
  fate: "will never be delivered",
  sure: "failed and cannot succeed any more",
  danger: true,
};

export function decisionButtons(vhost, id, style = "") {
  return html`
    ${button("Commit…", () => decide(vhost, id, COMMIT), style)}
    ${button("Roll back…", () => decide(vhost, id, ROLLBACK), `danger ${style}`)}`;
}

function decide(vhost, id, { route, verb, past, fate, sure, danger }) {
  return formDialog({
    title: `${verb} this transaction?`,
    body: html`
      <p>Every message of ${code(id)} ${fate}. This cannot be undone.</p>
      <p class="muted">Make sure first that its publisher's own transaction ${sure}.</p>`,
    confirm: verb,
    danger,
    act: async () => {
      const { messages } = await api.post(path`prepared/${vhost}/${route}`, { id });
      return messages ? `${past} ${plural(messages, "message")}.` : `It had been ${past.toLowerCase()} already.`;
    },
  });
}
