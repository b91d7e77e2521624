// The bindings of one queue or one exchange. A place is { vhost, queue } or { vhost, exchange }.
import { api, path } from "../app/api.js";
import { may } from "../app/session.js";
import { html } from "../lit.js";
import { addButton, button } from "../ui/buttons.js";
import { confirmDialog, formDialog } from "../ui/dialog.js";
import { nameField, selectField, textField, vhostField } from "../ui/fields.js";
import { badge, card, code, emptyState, inlineTable, NONE, when } from "../ui/layout.js";
import { exchangeLink, queueLink } from "../ui/links.js";
import { pager } from "../ui/paging.js";
import { tableField, tableOf } from "../ui/table-editor.js";
import { actionsColumn, table } from "../ui/table.js";

const ARGUMENTS = {
  "x-match": "Headers to match: all or any",
  "x-tags": "Tags, comma-separated",
  "x-tags-match": "Tags to match: any or all",
};

export function bindingsCard(place, page) {
  const { vhost, queue, exchange } = place;
  const mayBind = queue ? may.write(vhost, queue) : may.read(vhost, exchange);
  const actions = html`${pager(page)} ${when(
    mayBind,
    addButton("New binding", () => bind(place)),
  )}`;
  return card({ title: "Bindings", actions }, bindingsTable(page, queue ? "source" : "destination"));
}

/** The bindings by which other exchanges feed one. */
export function sourcesCard(page) {
  return card({ title: "Fed by", actions: pager(page, "sources") }, bindingsTable(page, "source"));
}

function bindingsTable(page, otherEnd) {
  const columns = [
    otherEnd === "source"
      ? { label: "From exchange", kind: "name", cell: (binding) => exchangeLink(binding.vhost, binding.source) }
      : { label: "To", kind: "name", cell: destination },
    { label: "Routing key", cell: (binding) => (binding.routing_key ? code(binding.routing_key) : NONE) },
    { label: "Arguments", cell: (binding) => inlineTable(binding.arguments) },
    actionsColumn(unbindButton),
  ];
  const empty = emptyState("No bindings", "Nothing that is published here is routed.");
  return table({ columns, rows: page.items, key: routeOf, empty });
}

function destination({ vhost, destination: name, destination_type: type }) {
  return type === "queue" ? queueLink(vhost, name) : html`${exchangeLink(vhost, name)} ${badge("exchange")}`;
}

function unbindButton(binding) {
  const { vhost, source, destination: name } = binding;
  const allowed = source !== "" && may.read(vhost, source) && may.write(vhost, name);
  return when(
    allowed,
    button("Unbind…", () => unbind(binding), "small danger"),
  );
}

function routeBetween({ vhost, source, destination: name, destination_type: type }) {
  return path`bindings/${vhost}/e/${source}/${type === "queue" ? "q" : "e"}/${name}`;
}

function routeOf(binding) {
  return routeBetween(binding) + path`/${binding.properties_key}`;
}

function bind({ vhost, queue, exchange }) {
  const otherEnd = queue
    ? nameField("From exchange", "source", "exchanges", { required: true })
    : html`
        ${nameField("To", "destination", "queues", { required: true })}
        ${selectField("Which is", "destination_type", Object.entries({ queue: "a queue", exchange: "an exchange" }))}`;
  formDialog({
    title: `Bind ${queue ?? exchange}`,
    body: html`
      ${vhostField([vhost])}
      ${otherEnd}
      ${textField("Routing key", "routing_key", { hint: "On a topic exchange, * is one word and # any number." })}
      ${tableField("Arguments", "argument", { known: ARGUMENTS })}`,
    confirm: "Bind",
    async act(values, form) {
      const binding = { source: exchange, destination: queue, destination_type: "queue", ...values };
      const body = { routing_key: binding.routing_key, arguments: tableOf(form) };
      await api.create(routeBetween(binding), body, "This binding exists already.", "POST");
      return `Bound ${binding.destination} to ${binding.source}.`;
    },
  });
}

function unbind(binding) {
  confirmDialog({
    title: `Unbind ${binding.destination}?`,
    consequence: `It will no longer get what ${binding.source} routes by “${binding.routing_key}”.`,
    confirm: "Unbind",
    async act() {
      await api.delete(routeOf(binding));
      return `Unbound ${binding.destination} from ${binding.source}.`;
    },
  });
}
