import { api, path } from "../app/api.js";
import { hrefs } from "../app/router.js";
import { hasManyVhosts, may } from "../app/session.js";
import { html } from "../lit.js";
import { button, linkButton } from "../ui/buttons.js";
import { plural } from "../ui/format.js";
import { badge, card, notice, pageHeader, tableProperties, when } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { loadPage } from "../ui/paging.js";
import { rateOf } from "../ui/rates.js";
import { deleteExchange } from "./actions.js";
import { bindingsCard, sourcesCard } from "./bindings.js";

export function exchangePage({ names: [vhost, name], query }) {
  const route = path`exchanges/${vhost}/${name}`;
  const bindings = (end, page) => loadPage(`${route}/bindings/${end}`, page);
  return {
    title: name,
    missing: "There is no exchange of this name. It may have been deleted.",
    live: true,
    load: () => Promise.all([api.get(route), bindings("source", query.page), bindings("destination", query.sources)]),
    view,
  };
}

function view([exchange, outgoing, incoming]) {
  const { vhost, name } = exchange;
  const settings = { ...exchange.effective_policy_definition, ...exchange.arguments };
  const routes = name
    ? bindingsCard({ vhost, exchange: name }, outgoing)
    : notice(
        "info",
        "The default exchange has no bindings. It takes a message to the queue that its routing key names.",
      );
  return html`
    ${header(exchange)}
    ${unroutableNotice(exchange)}
    ${routes}
    ${when(incoming.items.length, sourcesCard(incoming))}
    ${when(Object.keys(settings).length, card({ title: "Settings" }, tableProperties(settings)))}`;
}

function header(exchange) {
  const { vhost, name } = exchange;
  const builtIn = name === "" || name.startsWith("amq.") || name === "waypost.control";
  const mayPublish = !exchange.internal && may.publish(vhost, name);
  const badges = [
    badge(exchange.type, "info"),
    hasManyVhosts() && badge(vhost),
    !exchange.durable && badge("Transient"),
    exchange.auto_delete && badge("Auto-delete"),
    exchange.internal && badge("Internal"),
  ];
  const actions = html`
    ${when(name, linkButton("Search", hrefs.search({ vhost, exchange: name })))}
    ${when(mayPublish, linkButton("Publish", hrefs.publish({ vhost, exchange: name })))}
    ${when(
      !builtIn && may.configure(vhost, name),
      button("Delete…", () => deleteExchange(exchange), "danger"),
    )}`;
  return pageHeader({
    title: name || "(default)",
    parent: ["Exchanges", "#/exchanges"],
    badges: badges.filter(Boolean),
    about: `${rateOf(exchange, "publish_in")} in`,
    actions,
  });
}

function unroutableNotice({ vhost, name, message_stats: stats }) {
  const exchange = name || "amq.default";
  const find = link(hrefs.search({ vhost, exchange, state: "unroutable" }), "Find and resend them");
  return when(
    stats?.unroutable,
    notice("warn", html`${plural(stats?.unroutable, "message")} reached no queue since the broker started. ${find}`),
  );
}
