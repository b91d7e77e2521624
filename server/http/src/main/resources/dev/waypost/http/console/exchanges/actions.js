import { api, path } from "../app/api.js";
import { go, hrefs } from "../app/router.js";
import { vhostsTo } from "../app/session.js";
import { html } from "../lit.js";
import { formDialog } from "../ui/dialog.js";
import { checkField, selectField, textField, vhostField } from "../ui/fields.js";
import { plural } from "../ui/format.js";
import { notice, when } from "../ui/layout.js";
import { tableField, tableOf } from "../ui/table-editor.js";

const TYPES = ["topic", "direct", "fanout", "headers", "x-consistent-hash", "x-delayed-message"];
const ARGUMENTS = {
  "alternate-exchange": "Takes what matches no binding",
  "x-delayed-type": "How an x-delayed-message exchange routes",
};

export function declareExchange(chosenVhost) {
  formDialog({
    title: "New exchange",
    body: html`
      ${textField("Name", "name", { required: true })}
      ${vhostField(vhostsTo("configure"), chosenVhost)}
      ${selectField("Type", "type", TYPES)}
      ${checkField("Durable", "durable", { checked: true, hint: "It survives a restart." })}
      ${checkField("Internal", "internal", { hint: "Only other exchanges can publish to it." })}
      ${tableField("Arguments", "argument", { known: ARGUMENTS })}`,
    confirm: "Create exchange",
    async act({ vhost, name, type, durable, internal }, form) {
      const declaration = { type, durable: Boolean(durable), internal: Boolean(internal), arguments: tableOf(form) };
      await api.create(path`exchanges/${vhost}/${name}`, declaration, `An exchange named ${name} exists already.`);
      go(hrefs.exchange(vhost, name));
      return `Created exchange ${name}.`;
    },
  });
}

export async function deleteExchange(shown) {
  const { vhost, name } = shown;
  const { messages_delayed: delayed } = await api.get(path`exchanges/${vhost}/${name}`).catch(() => shown);
  formDialog({
    title: `Delete ${name}?`,
    body: html`
      <p>This deletes the exchange and its bindings. Clients that publish to it will get an error.</p>
      ${when(delayed, notice("warn", `${plural(delayed, "delayed message")} will go to waypost.unroutable when due.`))}`,
    danger: true,
    confirm: "Delete exchange",
    async act() {
      await api.delete(path`exchanges/${vhost}/${name}`);
      go("#/exchanges");
      return `Deleted exchange ${name}.`;
    },
  });
}
