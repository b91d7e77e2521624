// The broker's alarms, in its own words. The card is there only while one is raised.
import { api, path } from "../app/api.js";
import { may } from "../app/session.js";
import { html } from "../lit.js";
import { button } from "../ui/buttons.js";
import { formDialog } from "../ui/dialog.js";
import { duration } from "../ui/format.js";
import { badge, card, when } from "../ui/layout.js";
import { queueLink } from "../ui/links.js";
import { actionsColumn, table } from "../ui/table.js";

export function alarmsCard(alarms) {
  const columns = [
    { label: "Alarm", cell: ({ kind }) => badge(kind.replaceAll("_", " "), "bad") },
    { label: "Queue", cell: ({ vhost, queue }) => when(queue, queueLink(vhost, queue ?? "")) },
    { label: "What happened", kind: "name", cell: ({ text }) => text },
    { label: "For", kind: "number", cell: ({ since }) => duration(Math.max(0, Date.now() - Date.parse(since))) },
    actionsColumn((alarm) => when(may.administer(), dismissButton(alarm))),
  ];
  return when(alarms.length, card({ title: "Alarms" }, table({ columns, rows: alarms, key: ({ id }) => id })));
}

function dismissButton({ id, text }) {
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
