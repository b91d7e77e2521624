import { api, path } from "../app/api.js";
import { session } from "../app/session.js";
import { html } from "../lit.js";
import { SETTINGS } from "../queues/arguments.js";
import { addButton, button } from "../ui/buttons.js";
import { confirmDialog, formDialog } from "../ui/dialog.js";
import { selectField, textField, vhostField } from "../ui/fields.js";
import { code, emptyState, inlineTable, pageHeader, when } from "../ui/layout.js";
import { vhostAndName, vhostColumn } from "../ui/listing.js";
import { pairsField, pairsOf } from "../ui/pairs.js";
import { actionsColumn, table } from "../ui/table.js";

const TARGETS = {
  queues: "Queues",
  classic_queues: "Classic queues",
  quorum_queues: "Quorum queues",
  exchanges: "Exchanges",
  all: "Queues and exchanges",
};
const KEYS = { ...SETTINGS, "alternate-exchange": "For an exchange: takes what matches no binding" };

export function policiesPage() {
  return { title: "Policies", load: () => api.get("policies"), view };
}

function view(policies) {
  const columns = [
    { label: "Name", kind: "name", cell: (policy) => html`<bdi>${policy.name}</bdi>` },
    vhostColumn(),
    { label: "Pattern", cell: (policy) => code(policy.pattern) },
    { label: "Applies to", cell: (policy) => TARGETS[policy["apply-to"]] ?? policy["apply-to"] },
    { label: "Definition", cell: (policy) => inlineTable(policy.definition) },
    { label: "Priority", kind: "number", cell: (policy) => policy.priority },
    actionsColumn(
      (policy) => html`
        ${button("Edit", () => edit(policy), "small")}
        ${button("Delete…", () => remove(policy), "small danger")}`,
    ),
  ];
  const empty = emptyState(
    "No policies",
    "A policy gives retries, limits or dead-lettering to every queue whose name matches.",
  );
  return html`
    ${pageHeader({
      title: "Policies",
      about: "They change live queues at once. Of several that match, the one with the highest priority applies.",
      actions: addButton("New policy", () => edit({})),
    })}
    <div class="card">${table({ columns, rows: policies, key: vhostAndName, empty })}</div>`;
}

function edit(policy) {
  const exists = "name" in policy;
  const hint = "A regular expression for names, such as ^orders";
  const target = policy["apply-to"] ?? "queues";
  formDialog({
    title: exists ? `Edit ${policy.name}` : "New policy",
    body: html`
      ${when(!exists, html`${textField("Name", "name", { required: true })} ${vhostField(session.vhosts)}`)}
      ${textField("Pattern", "pattern", { value: policy.pattern, required: true, hint })}
      <div class="field-row">
        ${selectField("Applies to", "target", Object.entries({ [target]: target, ...TARGETS }), { value: target })}
        ${textField("Priority", "priority", { value: policy.priority ?? 0, type: "number", required: true })}
      </div>
      ${pairsField("Definition", "setting", { table: policy.definition ?? { "": "" }, known: KEYS })}`,
    confirm: "Save policy",
    async act({ vhost = policy.vhost, name = policy.name, pattern, target: applyTo, priority }, form) {
      const route = path`policies/${vhost}/${name}`;
      const body = { pattern, "apply-to": applyTo, priority: Number(priority), definition: pairsOf(form) };
      if (exists) await api.update(route, body, `Policy ${name} has been deleted meanwhile.`);
      else await api.create(route, body, `A policy named ${name} exists already.`);
      return `Saved policy ${name}.`;
    },
  });
}

function remove({ vhost, name }) {
  confirmDialog({
    title: `Delete ${name}?`,
    consequence: "The queues and exchanges that it matches lose its settings at once.",
    confirm: "Delete policy",
    async act() {
      await api.delete(path`policies/${vhost}/${name}`);
      return `Deleted policy ${name}.`;
    },
  });
}
