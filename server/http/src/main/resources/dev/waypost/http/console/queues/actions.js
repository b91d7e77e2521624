import { api, path } from "../app/api.js";
import { go, hrefs } from "../app/router.js";
import { vhostsTo } from "../app/session.js";
import { html } from "../lit.js";
import { formDialog } from "../ui/dialog.js";
import { dropDialog } from "../ui/drop-dialog.js";
import { checkField, textField, vhostField } from "../ui/fields.js";
import { plural } from "../ui/format.js";
import { notice, when } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { tableField, tableOf } from "../ui/table-editor.js";
import { ARGUMENTS } from "./arguments.js";

export function declareQueue(chosenVhost) {
  formDialog({
    title: "New queue",
    body: html`
      ${textField("Name", "name", { required: true })}
      ${vhostField(vhostsTo("configure"), chosenVhost)}
      ${checkField("Durable", "durable", { checked: true, hint: "It and its messages survive a restart." })}
      ${tableField("Arguments", "argument", { known: ARGUMENTS })}`,
    confirm: "Create queue",
    async act({ vhost, name, durable }, form) {
      const declaration = { durable: Boolean(durable), arguments: tableOf(form) };
      await api.create(path`queues/${vhost}/${name}`, declaration, `A queue named ${name} exists already.`);
      go(hrefs.queue(vhost, name));
      return `Created queue ${name}.`;
    },
  });
}

export function purgeQueue({ vhost, name }) {
  const route = path`queues/${vhost}/${name}`;
  dropDialog({
    title: `Purge ${name}?`,
    confirm: "Purge",
    async preview() {
      const queue = await api.get(route);
      const messages = queue.messages - queue.messages_unacknowledged;
      const body = html`
        <p>This drops the <strong>${plural(messages, "message")}</strong> waiting. Those that a consumer holds stay.</p>
        ${delayedNotice(queue, "will still arrive when due")}`;
      return { messages, body };
    },
    async drop(guard) {
      const { messages } = await api.delete(`${route}/contents`, { ...guard, report: true });
      return `Purged ${plural(messages, "message")} from ${name}.`;
    },
  });
}

export function deleteQueue({ vhost, name }) {
  const route = path`queues/${vhost}/${name}`;
  dropDialog({
    title: `Delete ${name}?`,
    confirm: "Delete queue",
    async preview() {
      const queue = await api.get(route);
      const held = html`<strong>${plural(queue.messages, "message")}</strong>`;
      const body = html`
        <p>Its bindings and the ${held} in it go with it. It has ${plural(queue.consumers, "consumer")}.</p>
        ${delayedNotice(queue, "will go to waypost.unroutable when due, unless another queue matches by then")}`;
      return { messages: queue.messages, body };
    },
    async drop(guard) {
      await api.delete(route, guard);
      go(hrefs.queues());
      return `Deleted queue ${name}.`;
    },
  });
}

function delayedNotice({ vhost, name, messages_delayed: delayed }, fate) {
  const cancelling = link(hrefs.search({ vhost, queue: name, state: "delayed" }), "Find and cancel");
  return when(delayed, notice("warn", html`${plural(delayed, "delayed message")} ${fate}. ${cancelling}`));
}
