import { api, path } from "../app/api.js";
import { session } from "../app/session.js";
import { html } from "../lit.js";
import { addButton, button } from "../ui/buttons.js";
import { confirmDialog, formDialog } from "../ui/dialog.js";
import { field, nameField, textField, vhostField } from "../ui/fields.js";
import { moment } from "../ui/format.js";
import { amount, badge, code, emptyState, pageHeader, when } from "../ui/layout.js";
import { queueLink } from "../ui/links.js";
import { vhostAndName, vhostColumn } from "../ui/listing.js";
import { actionsColumn, table } from "../ui/table.js";

const TONES = { running: "good", failing: "warn", stopped: "bad", disabled: "bad" };

export function webhooksPage() {
  return { title: "Webhooks", live: true, load: () => api.get("webhooks"), view };
}

function view(webhooks) {
  const columns = [
    { label: "Name", kind: "name", cell: (webhook) => html`<bdi>${webhook.name}</bdi>` },
    vhostColumn(),
    { label: "Queue", kind: "short", cell: (webhook) => queueLink(webhook.vhost, webhook.queue) },
    { label: "Posts to", kind: "wide", cell: destinationCell },
    { label: "State", cell: ({ state }) => badge(state, TONES[state]) },
    { label: "Requests", kind: "number", cell: (webhook) => amount(webhook.requests) },
    { label: "Failures", kind: "number", cell: (webhook) => amount(webhook.failures, "warn") },
    actionsColumn(
      (webhook) => html`
        ${when(webhook.state === "disabled", button("Enable…", () => enable(webhook), "small"))}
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

function destinationCell({ url, state, problem, last_error: lastError, ...webhook }) {
  const trouble = state === "failing" ? lastError : problem;
  const until = (words, at) => at && html`<div class="muted">${words} until ${moment(at)}</div>`;
  return html`
    ${code(url)}
    ${when(trouble, html`<div class="error clamped" title=${trouble}>${trouble}</div>`)}
    ${until("Paused", webhook.paused_until)}
    ${until("The former secret signs too", webhook.former_secret_until)}`;
}

function edit(webhook) {
  const exists = "name" in webhook;
  const hint = "It signs each request. Copy it for the receiver now: it is not shown again.";
  formDialog({
    title: exists ? `Edit ${webhook.name}` : "New webhook",
    body: html`
      ${when(!exists, textField("Name", "name", { required: true }))}
      ${vhostField(exists ? [webhook.vhost] : session.vhosts)}
      ${nameField("Queue", "queue", "queues", { value: webhook.queue, required: true })}
      ${textField("URL", "url", { value: webhook.url, type: "url", required: true })}
      ${textField("Requests at a time", "concurrency", { value: webhook.concurrency ?? 1, type: "number" })}
      ${exists ? rotationFields() : textField("Secret", "secret", { value: newSecret(), required: true, hint })}`,
    confirm: "Save webhook",
    async act({ vhost, name = webhook.name, ...values }) {
      const body = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ""));
      if (exists) await update(webhook, body);
      else await api.create(path`webhooks/${vhost}/${name}`, body, `A webhook named ${name} exists already.`);
      return `Saved webhook ${name}.`;
    },
  });
}

function rotationFields() {
  const generate = ({ target }) => (target.form.elements.secret.value = newSecret());
  const input = html`<input name="secret" placeholder="Unchanged" autocomplete="off" spellcheck="false">`;
  const hint = "Requests carry both signatures meanwhile, so that the receiver can change over. 0 ends that now.";
  return html`
    ${field("New secret", input, html`Leave it empty to keep the present one. ${button("Generate", generate, "small")}`)}
    ${textField("The former secret signs for", "secret_overlap", { placeholder: "24 h", hint })}`;
}

function update({ vhost, name }, definition) {
  return api.update(path`webhooks/${vhost}/${name}`, definition, `Webhook ${name} has been deleted meanwhile.`);
}

function enable(webhook) {
  const { name, queue, url, concurrency } = webhook;
  formDialog({
    title: `Enable ${name}?`,
    body: html`<p>Its receiver said that it wants no more. The broker will post what waits in ${queue} to ${code(url)}.</p>`,
    confirm: "Enable",
    async act() {
      await update(webhook, { queue, url, concurrency });
      return `Enabled webhook ${name}.`;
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
