import { api, path } from "../app/api.js";
import { go, hrefs } from "../app/router.js";
import { session } from "../app/session.js";
import { html } from "../lit.js";
import { SETTINGS } from "../queues/arguments.js";
import { addButton, button } from "../ui/buttons.js";
import { confirmDialog, formDialog } from "../ui/dialog.js";
import { selectField, textField, vhostField } from "../ui/fields.js";
import { card, code, emptyState, inlineTable, pageHeader, propertyList, when } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { vhostAndName, vhostColumn } from "../ui/listing.js";
import { loadPage, pager } from "../ui/paging.js";
import { tableField, tableOf } from "../ui/table-editor.js";
import { actionsColumn, table } from "../ui/table.js";
import { matchesPreview, matchesTable, matchNotice, matchSummary } from "./policy-matches.js";

const TARGETS = {
  queues: "Queues",
  classic_queues: "Classic queues",
  quorum_queues: "Quorum queues",
  dead_queues: "The broker's dead queues",
  exchanges: "Exchanges",
  all: "Queues and exchanges",
};
const KEYS = { ...SETTINGS, "alternate-exchange": "For an exchange: takes what matches no binding" };

export function policiesPage() {
  return { title: "Policies", load, view };
}

export function policyPage({ names: [vhost, name], query }) {
  return {
    title: name,
    missing: "There is no policy of this name. It may have been deleted.",
    load: () =>
      Promise.all([api.get(path`policies/${vhost}/${name}`), loadPage(path`policy-matches/${vhost}/${name}`, query.page)]),
    view: ([policy, matches]) => html`
      ${pageHeader({ title: name, parent: ["Policies", "#/policies"], actions: buttons(policy) })}
      ${matchNotice(matches)}
      ${card({ title: "Matches", actions: pager(matches) }, matchesTable(matches))}
      ${card({ title: "Details" }, details(policy))}`,
  };
}

async function load() {
  const policies = await api.get("policies");
  const vhosts = [...new Set(policies.map((policy) => policy.vhost))];
  // A monitor sees the policies of virtual hosts that it cannot look into.
  const summaries = await Promise.all(vhosts.map((vhost) => api.get(path`policy-matches/${vhost}`).catch(() => [])));
  const byPolicy = new Map(summaries.flat().map((each) => [vhostAndName(each), each]));
  return policies.map((policy) => ({ ...policy, matchSummary: byPolicy.get(vhostAndName(policy)) ?? policy }));
}

const targetOf = (policy) => TARGETS[policy["apply-to"]] ?? policy["apply-to"];

function buttons(policy, size = "") {
  return html`${button("Edit", () => edit(policy), size)} ${button("Delete…", () => remove(policy), `${size} danger`)}`;
}

function details(policy) {
  return propertyList([
    ["Virtual host", policy.vhost],
    ["Pattern", code(policy.pattern)],
    ["Applies to", targetOf(policy)],
    ["Priority", policy.priority],
    ["Definition", inlineTable(policy.definition)],
  ]);
}

function view(policies) {
  const columns = [
    { label: "Name", kind: "name", cell: ({ vhost, name }) => link(hrefs.policy(vhost, name), name) },
    vhostColumn(),
    { label: "Pattern", cell: (policy) => code(policy.pattern) },
    { label: "Applies to", cell: targetOf },
    { label: "In force on", cell: (policy) => matchSummary(policy.matchSummary) },
    { label: "Definition", cell: (policy) => inlineTable(policy.definition) },
    { label: "Priority", kind: "number", cell: (policy) => policy.priority },
    actionsColumn((policy) => buttons(policy, "small")),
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
        ${selectField("Applies to", "apply-to", Object.entries({ [target]: target, ...TARGETS }), { value: target })}
        ${textField("Priority", "priority", { value: policy.priority ?? 0, type: "number", required: true })}
      </div>
      ${matchesPreview(policy)}
      ${tableField("Definition", "setting", { table: policy.definition ?? { "": "" }, known: KEYS })}`,
    confirm: "Save policy",
    async act({ vhost = policy.vhost, name = policy.name, pattern, "apply-to": applyTo, priority }, form) {
      const route = path`policies/${vhost}/${name}`;
      const body = { pattern, "apply-to": applyTo, priority: Number(priority), definition: tableOf(form) };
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
      go("#/policies");
      return `Deleted policy ${name}.`;
    },
  });
}
