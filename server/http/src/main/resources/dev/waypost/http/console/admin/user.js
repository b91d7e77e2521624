import { api, path } from "../app/api.js";
import { go } from "../app/router.js";
import { reloadSession, session } from "../app/session.js";
import { html } from "../lit.js";
import { button } from "../ui/buttons.js";
import { confirmDialog, formDialog } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { pageHeader, when } from "../ui/layout.js";
import { permissionsCard } from "./permissions.js";
import { tagBadges, tagsField, tagsOf } from "./tags.js";

export function userPage({ names: [name] }) {
  return {
    title: name,
    missing: "There is no user of this name.",
    load: () => Promise.all([api.get(path`users/${name}`), api.get(path`users/${name}/permissions`)]),
    view,
  };
}

function view([user, permissions]) {
  const actions = html`
    ${button("Edit", () => edit(user))}
    ${when(
      user.name !== session.user.name,
      button("Delete…", () => remove(user), "danger"),
    )}`;
  return html`
    ${pageHeader({ title: user.name, parent: ["Users", "#/users"], badges: tagBadges(user), actions })}
    ${permissionsCard(user.name, permissions)}`;
}

function edit({ name, tags }) {
  formDialog({
    title: `Edit ${name}`,
    body: html`
      ${textField("New password", "password", { type: "password", hint: "Leave it empty to keep the present one." })}
      ${tagsField(tags)}`,
    confirm: "Save user",
    async act({ password }, form) {
      const user = { ...(password && { password }), tags: tagsOf(form) };
      await api.update(path`users/${name}`, user, `User ${name} has been deleted meanwhile.`);
      await reloadSession();
      return `Saved user ${name}.`;
    },
  });
}

function remove({ name }) {
  confirmDialog({
    title: `Delete ${name}?`,
    consequence: "This deletes the user with their permissions, and closes their connections.",
    confirm: "Delete user",
    async act() {
      await api.delete(path`users/${name}`);
      go("#/users");
      return `Deleted user ${name}.`;
    },
  });
}
