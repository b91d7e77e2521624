import { api, path } from "../app/api.js";
import { go, hrefs } from "../app/router.js";
import { html } from "../lit.js";
import { addButton } from "../ui/buttons.js";
import { formDialog } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { pageHeader } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { table } from "../ui/table.js";
import { tagBadges, tagsField, tagsOf } from "./tags.js";

export function usersPage() {
  return { title: "Users", load: () => Promise.all([api.get("users"), api.get("permissions")]), view };
}

function view([users, permissions]) {
  const byUser = Map.groupBy(permissions, (permission) => permission.user);
  const vhostsOf = (user) =>
    byUser
      .get(user.name)
      ?.map((permission) => permission.vhost)
      .join(", ");
  const columns = [
    { label: "Name", kind: "name", cell: (user) => link(hrefs.user(user.name), user.name) },
    { label: "Tags", cell: tagBadges },
    { label: "Virtual hosts", cell: (user) => vhostsOf(user) ?? html`<span class="muted">No access</span>` },
  ];
  return html`
    ${pageHeader({
      title: "Users",
      about: "The same users and permissions hold for AMQP, HTTP and this console.",
      actions: addButton("New user", create),
    })}
    <div class="card">${table({ columns, rows: users, key: (user) => user.name })}</div>`;
}

function create() {
  formDialog({
    title: "New user",
    body: html`
      ${textField("Name", "name", { required: true })}
      ${textField("Password", "password", { type: "password", required: true })}
      ${tagsField([])}`,
    confirm: "Create user",
    async act({ name, password }, form) {
      await api.create(path`users/${name}`, { password, tags: tagsOf(form) }, `A user named ${name} exists already.`);
      go(hrefs.user(name));
      return `Created user ${name}.`;
    },
  });
}
