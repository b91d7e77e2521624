import { api, path } from "../app/api.js";
import { session } from "../app/session.js";
import { html } from "../lit.js";
import { addButton, button } from "../ui/buttons.js";
import { confirmDialog, formDialog } from "../ui/dialog.js";
import { nameField, textField, vhostField } from "../ui/fields.js";
import { amount, badge, code, emptyState, pageHeader, when } from "../ui/layout.js";
import { queueLink } from "../ui/links.js";
import { vhostAndName, vhostColumn } from "../ui/listing.js";
import { actionsColumn, table } from "../ui/table.js";

export function webhooksPage() {
  return { title: "Webhooks", live: true, load: () => api.get("webhooks"), view };
}

function view(webhooks) {
  const columns = [
    { label: "Name", kind: "name", cell: (webhook) => html`<bdi>${webhook.name}</bdi>` },
    vhostColumn(),
    { label: "Queue", cell: (webhook) => queueLink(webhook.vhost, webhook.queue) },
    { label: "URL", cell: (webhook) => code(webhook.url) },
    { label: "State", cell: stateCell },
    { label: "Requests", kind: "number", cell: (webhook) => amount(webhook.requests) },
    { label: "Failures", kind: "number", cell: (webhook) => amount(webhook.failures, "warn") },
    actionsColumn(
      (webhook) => html`
        ${button("Edit", () => edit(webhook), "small")}
        ${button("Delete…", () => remove(webhook), "small danger")}`,
    ),
  ];
  const empty = emptyState(
    "No webhooks",
    "A webhook may post only to destinations that the broker's configuration allows.",
  );
  return html`
    ${pageHeader({
      title: "Webhooks",
      about: "The broker posts each message of a queue to a URL. The queue's retry, order and rate limit apply.",
      actions: addButton("New webhook", () => edit({})),
    })}
    <div class="card">${table({ columns, rows: webhooks, key: vhostAndName, empty })}</div>`;
}

function stateCell({ state, problem, last_error: lastError }) {
  const tones = { running: "good", failing: "warn", stopped: "bad" };
  const trouble = state === "failing" ? lastError : problem;
  return html`${badge(state, tones[state])} ${when(trouble, html`<div class="error">${trouble}</div>`)}`;
}

function edit(webhook) {
  const exists = "name" in webhook;
  const secret = exists
    ? { type: "password", hint: "The one that the receiver has. The broker never shows it." }
    : { value: newSecret(), hint: "It signs each request. Copy it for the receiver now: it is not shown again." };
  formDialog({
    title: exists ? `Edit ${webhook.name}` : "New webhook",
    body: html`
      ${when(!exists, textField("Name", "name", { required: true }))}
      ${vhostField(exists ? [webhook.vhost] : session.vhosts)}
      ${nameField("Queue", "queue", "queues", { value: webhook.queue, required: true })}
      ${textField("URL", "url", { value: webhook.url, type: "url", required: true })}
      ${textField("Secret", "secret", { ...secret, required: true })}
      ${textField("Requests at a time", "concurrency", { value: webhook.concurrency ?? 1, type: "number" })}`,
    confirm: "Save webhook",
    async act({ vhost, name = webhook.name, concurrency, ...definition }) {
      const route = path`webhooks/${vhost}/${name}`;
      const body = { ...definition, concurrency: Number(concurrency) };
      if (exists) await api.update(route, body, `Webhook ${name} has been deleted meanwhile.`);
      else await api.create(route, body, `A webhook named ${name} exists already.`);
      return `Saved webhook ${name}.`;
    },
  });
}

function newSecret() {
  return `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(24))))}`;
}

function remove({ vhost, name, queue }) {
  confirmDialog({
    title: `Delete ${name}?`,
    consequence: `The broker stops posting. Messages stay in ${queue}.`,
    confirm: "Delete webhook",
    async act() {
      await api.delete(path`webhooks/${vhost}/${name}`);
      return `Deleted webhook ${name}.`;
    },
  });
}
