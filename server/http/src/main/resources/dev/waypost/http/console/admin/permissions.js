import { api, path } from "../app/api.js";
import { reloadSession, session } from "../app/session.js";
import { html } from "../lit.js";
import { addButton, button } from "../ui/buttons.js";
import { confirmDialog, formDialog } from "../ui/dialog.js";
import { selectField, textField } from "../ui/fields.js";
import { card, code, emptyState, when } from "../ui/layout.js";
import { actionsColumn, table } from "../ui/table.js";

const RIGHTS = [
  { right: "configure", label: "Configure", hint: "Queues and exchanges that they may declare and delete." },
  { right: "write", label: "Write", hint: "Exchanges that they may publish to, and queues to bind or resend to." },
  { right: "read", label: "Read", hint: "Queues that they may consume, search and purge." },
];

export function permissionsCard(user, permissions) {
  const without = session.vhosts.filter((vhost) => !permissions.some((permission) => permission.vhost === vhost));
  const patternColumn = ({ right, label }) => ({
    label,
    cell: (permission) => (permission[right] ? code(permission[right]) : html`<span class="muted">Nothing</span>`),
  });
  const columns = [
    { label: "Virtual host", kind: "name", cell: ({ vhost }) => html`<bdi>${vhost}</bdi>` },
    ...RIGHTS.map(patternColumn),
    actionsColumn(
      (permission) => html`
        ${button("Edit", () => grant(user, [permission.vhost], permission), "small")}
        ${button("Revoke…", () => revoke(permission), "small danger")}`,
    ),
  ];
  const actions = when(
    without.length,
    addButton("Grant access", () => grant(user, without, {})),
  );
  const empty = emptyState("No access", "This user cannot connect until they have permissions in a virtual host.");
  return card(
    { title: "Permissions", actions },
    table({ columns, rows: permissions, key: ({ vhost }) => vhost, empty }),
  );
}

function grant(user, vhosts, present) {
  formDialog({
    title: `Permissions of ${user}`,
    body: html`
      <p class="muted">Each is a regular expression for names: .* is all, and an empty one is none.</p>
      ${selectField("Virtual host", "vhost", vhosts)}
      ${RIGHTS.map(({ right, label, hint }) => textField(label, right, { value: present[right] ?? ".*", hint }))}`,
    confirm: "Save permissions",
    async act({ vhost, ...patterns }) {
      const route = path`permissions/${vhost}/${user}`;
      if (present.vhost) await api.update(route, patterns, "This access has been revoked meanwhile.");
      else await api.create(route, patterns, `User ${user} has been given access to ${vhost} meanwhile.`);
      await reloadSession();
      return `Saved the permissions of ${user} in ${vhost}.`;
    },
  });
}

function revoke({ user, vhost }) {
  confirmDialog({
    title: `Revoke access to ${vhost}?`,
    consequence: `User ${user} will not be able to use this virtual host.`,
    confirm: "Revoke",
    async act() {
      await api.delete(path`permissions/${vhost}/${user}`);
      await reloadSession();
      return `Revoked the access of ${user} to ${vhost}.`;
    },
  });
}
