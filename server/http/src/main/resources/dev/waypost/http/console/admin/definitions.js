// The broker's whole set-up, or one virtual host's, as one file in RabbitMQ's format.
import { api, path, queryString } from "../app/api.js";
import { reloadSession, session } from "../app/session.js";
import { html } from "../lit.js";
import { checkField, field, selectField, valuesOf } from "../ui/fields.js";
import { count } from "../ui/format.js";
import { card, notice, pageHeader, when } from "../ui/layout.js";
import { Submission } from "../ui/submission.js";

const OWN_USER = {
  replaced: "The file has your own user, and replaced it. If it has another password, use that from now on.",
  demoted: "The file has your own user, without the tag administrator. You lose that once you leave this page.",
};

export function definitionsPage() {
  const exporting = new Submission(exportFile);
  const importing = new Submission(importFile);
  const about = "Users, virtual hosts, permissions, policies, queues, exchanges, bindings and webhooks. No messages.";
  const view = () => html`
    ${pageHeader({ title: "Definitions", about })}
    <div class="halves">${exportCard(exporting)} ${importCard(importing)}</div>`;
  return { title: "Definitions", view };
}

function exportCard(submission) {
  const hint = "Without them, an import into another broker leaves the webhooks out.";
  return card(
    { title: "Export", about: "The file holds password hashes, so keep it safe." },
    html`
      <form class="form" @submit=${submission.submit}>
        ${selectField("Of", "vhost", scopes("The whole broker"))}
        ${checkField("Include the webhooks’ secrets", "secrets", { value: "true", hint })}
        ${submission.footer("Download definitions")}
      </form>`,
  );
}

function importCard(submission) {
  const hint = "Into one virtual host, it takes no users or permissions.";
  return card(
    { title: "Import", about: "From Waypost or RabbitMQ. Users, policies and webhooks of the same name are replaced." },
    html`
      <form class="form" @submit=${submission.submit}>
        ${field("File", html`<input name="file" type="file" accept=".json,application/json" required>`)}
        ${selectField("Into", "vhost", scopes("The virtual hosts that the file names"), { hint })}
        ${submission.footer("Import")}
      </form>`,
  );
}

function scopes(everything) {
  return [["", everything], ...session.vhosts.map((vhost) => [vhost, `Virtual host ${vhost}`])];
}

function routeOf(vhost) {
  return vhost ? path`definitions/${vhost}` : "definitions";
}

async function exportFile(form) {
  const { vhost, secrets } = valuesOf(form);
  await api.download(routeOf(vhost) + queryString({ secrets }), "definitions.json");
  return null;
}

async function importFile(form) {
  const { vhost, file } = valuesOf(form);
  const { imported, unsupported, own_user: ownUser } = await api.upload(routeOf(vhost), file);
  // The broker would refuse a demoted user, and the sign-in page would take the report's place.
  if (ownUser !== "demoted") await reloadSession();
  const counts = Object.entries(imported).map(([kind, number]) => `${kind}: ${count(number)}`);
  const gaps = unsupported.map((sentence) => html`<li>${sentence}</li>`);
  return html`
    ${notice("good", `Imported ${counts.join(", ")}.`)}
    ${when(ownUser, notice(ownUser === "demoted" ? "warn" : "info", OWN_USER[ownUser]))}
    ${when(gaps.length, notice("warn", html`Not imported as it is in the file: <ul>${gaps}</ul>`))}`;
}
