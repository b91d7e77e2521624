// Dismissing one of the broker's alarms.
import { api, path } from "../app/api.js";
import { html } from "../lit.js";
import { button } from "../ui/buttons.js";
import { formDialog } from "../ui/dialog.js";

export function dismissButton(id, text) {
  const dialog = {
    title: "Dismiss this alarm?",
    body: html`
      <p>${text}</p>
      <p class="muted">This repairs nothing. The alarm comes back if its cause recurs.</p>`,
    confirm: "Dismiss",
    act: () => api.delete(path`alarms/${id}`).then(() => "Dismissed the alarm."),
  };
  return button("Dismiss…", () => formDialog(dialog), "small");
}
