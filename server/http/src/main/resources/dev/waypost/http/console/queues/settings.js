import { hrefs } from "../app/router.js";
import { may } from "../app/session.js";
import { html } from "../lit.js";
import { plain } from "../ui/format.js";
import { card, code, emptyState, propertyList } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { table } from "../ui/table.js";
import { ARGUMENTS, inUnits } from "./arguments.js";

export const settingsTab = { label: "Settings", view };

function view(queue) {
  const about = queue.policy && "Where both set a limit, the lower counts. Otherwise the argument does.";
  const yesOrNo = (flag) => (flag ? "Yes" : "No");
  const policy = queue.policy && may.setPolicies() ? link(hrefs.policy(queue.vhost, queue.policy), queue.policy) : queue.policy;
  const declaration = propertyList([
    ["Virtual host", queue.vhost],
    ["Type", queue.type],
    ["Shard", queue.move ? `Moving from ${queue.move.from} to ${queue.move.to}` : String(queue.shard)],
    ["Durable", yesOrNo(queue.durable)],
    ["Exclusive", yesOrNo(queue.exclusive)],
    ["Auto-delete", yesOrNo(queue.auto_delete)],
    ["Policy", policy ?? "None"],
  ]);
  return html`
    ${card({ title: "Arguments and policy", about }, settingsTable(queue))}
    ${card({ title: "Declaration" }, declaration)}`;
}

function settingsTable(queue) {
  const from = (source, settings, prefix) =>
    Object.entries(settings ?? {}).map(([name, value]) => ({ name, value, source, meaning: ARGUMENTS[prefix + name] }));
  return table({
    columns: [
      { label: "Setting", cell: ({ name }) => code(name) },
      { label: "Value", cell: ({ name, value }) => html`${code(plain(value))} <span class="muted">${inUnits(name, value)}</span>` },
      { label: "From", cell: ({ source }) => source },
      { label: "Meaning", kind: "muted", cell: ({ meaning }) => (typeof meaning === "string" ? meaning : "") },
    ],
    rows: [
      ...from("Argument", queue.arguments, ""),
      ...from(`Policy: ${queue.policy}`, queue.effective_policy_definition, "x-"),
    ],
    key: ({ source, name }) => `${source} ${name}`,
    empty: emptyState("Only the defaults", "A policy can give it retries, limits and more while it runs."),
  });
}
