import { api, path } from "../app/api.js";
import { hrefs } from "../app/router.js";
import { reloadSession } from "../app/session.js";
import { html, join } from "../lit.js";
import { addButton, button } from "../ui/buttons.js";
import { formDialog } from "../ui/dialog.js";
import { dropDialog } from "../ui/drop-dialog.js";
import { textField } from "../ui/fields.js";
import { count, plural } from "../ui/format.js";
import { amount, emptyState, pageHeader } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { actionsColumn, table } from "../ui/table.js";

export function vhostsPage() {
  return { title: "Virtual hosts", load: () => Promise.all([api.get("vhosts"), api.get("permissions")]), view };
}

function view([vhosts, permissions]) {
  const byVhost = Map.groupBy(permissions, (permission) => permission.vhost);
  const usersOf = ({ name }) => {
    const links = byVhost.get(name)?.map(({ user }) => link(hrefs.user(user), user));
    return links ? join(links, ", ") : html`<span class="muted">None</span>`;
  };
  const columns = [
    { label: "Name", kind: "name", cell: ({ name }) => link(hrefs.queues({ vhost: name }), name) },
    { label: "Users", cell: usersOf },
    { label: "Messages", kind: "number", cell: (vhost) => amount(vhost.messages) },
    actionsColumn((vhost) => button("Delete…", () => remove(vhost), "small danger")),
  ];
  const empty = emptyState("No virtual hosts", "Clients need one to connect to.");
  return html`
    ${pageHeader({
      title: "Virtual hosts",
      about: "Each has its own queues, exchanges, policies and permissions.",
      actions: addButton("New virtual host", create),
    })}
    <div class="card">${table({ columns, rows: vhosts, key: ({ name }) => name, empty })}</div>`;
}

function create() {
  formDialog({
    title: "New virtual host",
    body: textField("Name", "name", { required: true, hint: "You get every permission in it." }),
    confirm: "Create virtual host",
    async act({ name }) {
      await api.create(path`vhosts/${name}`, {}, `A virtual host named ${name} exists already.`);
      await reloadSession();
      return `Created virtual host ${name}.`;
    },
  });
}

function remove({ name }) {
  dropDialog({
    title: `Delete ${name}?`,
    confirm: "Delete virtual host",
    async preview() {
      const vhost = await api.get(path`vhosts/${name}`);
      const held = { delayed: vhost.messages_delayed, prepared: vhost.messages_prepared + vhost.messages_undecided };
      const messages = vhost.messages + held.delayed + held.prepared;
      const parts = Object.entries(held).flatMap(([kind, amount]) => (amount ? `${count(amount)} ${kind}` : []));
      const all = `${plural(messages, "message")}${parts.length ? ` (${parts.join(", ")})` : ""}`;
      const body = html`
        <p>This deletes all that is in it, with <strong>${all}</strong>, and closes its connections.</p>
        ${textField("Type its name to confirm", "typed", { required: true })}`;
      return { messages, body };
    },
    async drop(guard, { typed }) {
      if (typed !== name.trim()) throw new Error("That is not its name.");
      await api.delete(path`vhosts/${name}`, guard);
      await reloadSession();
      return `Deleted virtual host ${name}.`;
    },
  });
}
