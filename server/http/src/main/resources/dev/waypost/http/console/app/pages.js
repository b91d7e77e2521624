// The console's sections: their place in the navigation, who sees them, and their pages by the number of names
// in the address.
import { definitionsPage } from "../admin/definitions.js";
import { policiesPage, policyPage } from "../admin/policies.js";
import { userPage } from "../admin/user.js";
import { usersPage } from "../admin/users.js";
import { vhostsPage } from "../admin/vhosts.js";
import { webhooksPage } from "../admin/webhooks.js";
import { clusterPage } from "../cluster/cluster.js";
import { connectionPage } from "../connections/connection.js";
import { connectionsPage } from "../connections/connections.js";
import { deadLettersPage } from "../dead/letters.js";
import { deadQueuesPage } from "../dead/queues.js";
import { exchangePage } from "../exchanges/exchange.js";
import { exchangesPage } from "../exchanges/exchanges.js";
import { html } from "../lit.js";
import { messagePage } from "../messages/message.js";
import { publishPage } from "../messages/publish.js";
import { overviewPage } from "../overview/overview.js";
import { queuePage } from "../queues/queue.js";
import { queuesPage } from "../queues/queues.js";
import { searchPage } from "../search/search.js";
import { emptyState } from "../ui/layout.js";
import { undecidedPage } from "../undecided/undecided.js";
import { may, vhostsTo } from "./session.js";

const mayPublish = () => vhostsTo("write").length > 0;

const SECTIONS = [
  { group: "", name: "", label: "Overview", icon: "overview", pages: { 0: overviewPage } },
  { group: "Messages", name: "search", label: "Search", pages: { 0: searchPage } },
  { name: "messages", listedUnder: "search", pages: { 2: messagePage } },
  { group: "Messages", name: "dead", label: "Dead letters", pages: { 0: deadQueuesPage, 2: deadLettersPage } },
  { group: "Messages", name: "undecided", label: "Undecided", allowed: mayPublish, pages: { 0: undecidedPage } },
  { group: "Messages", name: "publish", label: "Publish", allowed: mayPublish, pages: { 0: publishPage } },
  { group: "Broker", name: "queues", label: "Queues", pages: { 0: queuesPage, 2: queuePage } },
  { group: "Broker", name: "exchanges", label: "Exchanges", pages: { 0: exchangesPage, 2: exchangePage } },
  { group: "Broker", name: "connections", label: "Connections", pages: { 0: connectionsPage, 1: connectionPage } },
  { group: "Broker", name: "cluster", label: "Cluster", pages: { 0: clusterPage } },
  {
    group: "Admin",
    name: "policies",
    label: "Policies",
    allowed: may.setPolicies,
    pages: { 0: policiesPage, 2: policyPage },
  },
  { group: "Admin", name: "webhooks", label: "Webhooks", allowed: may.administer, pages: { 0: webhooksPage } },
  { group: "Admin", name: "users", label: "Users", allowed: may.administer, pages: { 0: usersPage, 1: userPage } },
  { group: "Admin", name: "vhosts", label: "Virtual hosts", allowed: may.administer, pages: { 0: vhostsPage } },
  { group: "Admin", name: "definitions", label: "Definitions", allowed: may.administer, pages: { 0: definitionsPage } },
];

export function pageFor(route) {
  const section = sectionOf(route);
  const page = section?.pages[route.names.length];
  if (!page) return errorPage("No such page", "The link may be cut off or mistyped.");
  if (!isAllowed(section)) return errorPage("Not allowed", "Your user lacks the tag or permission for this page.");
  return page(route);
}

/** The entries that this user sees, by group. */
export function navigation(route) {
  const current = sectionOf(route)?.listedUnder ?? route.section;
  const entries = SECTIONS.filter((section) => section.label && isAllowed(section));
  return Map.groupBy(
    entries.map((section) => ({ icon: section.name, ...section, current: section.name === current })),
    (entry) => entry.group,
  );
}

function sectionOf(route) {
  return SECTIONS.find((section) => section.name === route.section);
}

function isAllowed(section) {
  return section.allowed?.() ?? true;
}

function errorPage(title, explanation) {
  const home = html`<a class="button" href="#/">Go to the overview</a>`;
  const view = () => html`
    <h1 class="visually-hidden">${title}</h1>
    <div class="card">${emptyState(title, explanation, home)}</div>`;
  return { title, view };
}
