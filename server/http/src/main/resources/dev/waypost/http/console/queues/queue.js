// One queue: its counts on top, and one of several views below.
import { api, path } from "../app/api.js";
import { hrefs } from "../app/router.js";
import { hasManyVhosts, may } from "../app/session.js";
import { bindingsCard } from "../exchanges/bindings.js";
import { html } from "../lit.js";
import { button, linkButton } from "../ui/buttons.js";
import { duration } from "../ui/format.js";
import { badge, pageHeader, tabs, when } from "../ui/layout.js";
import { loadPage } from "../ui/paging.js";
import { rateOf } from "../ui/rates.js";
import { deleteQueue, purgeQueue } from "./actions.js";
import { activityTab } from "./activity.js";
import { countTiles, deadLettersOf } from "./counts.js";
import { settingsTab } from "./settings.js";
import { slowestTab } from "./slowest.js";

const bindingsTab = {
  label: "Bindings",
  load: (vhost, name, query) => loadPage(path`queues/${vhost}/${name}/bindings`, query.page),
  view: (queue, bindings) => bindingsCard({ vhost: queue.vhost, queue: queue.name }, bindings),
};

export function queuePage({ names: [vhost, name], query }) {
  const views = {
    activity: activityTab,
    ...(may.read(vhost, name) && { slowest: slowestTab }),
    bindings: bindingsTab,
    settings: settingsTab,
  };
  const current = Object.hasOwn(views, query.tab) ? query.tab : "activity";
  const tab = views[current];
  const labels = Object.fromEntries(Object.entries(views).map(([key, { label }]) => [key, label]));
  return {
    title: name,
    missing: "There is no queue of this name. It may have been deleted.",
    live: tab.live ?? true,
    load: () => Promise.all([api.get(path`queues/${vhost}/${name}`), tab.load?.(vhost, name, query)]),
    view: ([queue, data]) => html`${header(queue)} ${tiles(queue)} ${tabs(labels, current)} ${tab.view(queue, data)}`,
  };
}

function header(queue) {
  const { vhost, name } = queue;
  const badges = [
    hasManyVhosts() && badge(vhost),
    !queue.durable && badge("Transient"),
    queue.exclusive && badge("Exclusive"),
    queue.auto_delete && badge("Auto-delete"),
    queue.policy && badge(`Policy: ${queue.policy}`, "info"),
  ];
  const actions = html`
    ${when(may.read(vhost, name), linkButton("Search", hrefs.search({ vhost, queue: name })))}
    ${when(may.publish(vhost, ""), linkButton("Publish", hrefs.publish({ vhost, routing_key: name })))}
    ${when(
      may.read(vhost, name),
      button("Purge…", () => purgeQueue(queue), "danger"),
    )}
    ${when(
      may.configure(vhost, name),
      button("Delete…", () => deleteQueue(queue), "danger"),
    )}`;
  return pageHeader({
    title: name,
    parent: ["Queues", hrefs.queues()],
    badges: badges.filter(Boolean),
    about: ratesSummary(queue),
    actions,
  });
}

function ratesSummary(queue) {
  const { oldest_message_age_ms: age } = queue;
  return [
    `${rateOf(queue, "publish")} in`,
    `${rateOf(queue, "deliver_get")} delivered`,
    `${rateOf(queue, "ack")} acked`,
    ...(age == null ? [] : [`the oldest message has waited ${duration(age)}`]),
  ].join(" · ");
}

function tiles(queue) {
  const { vhost, name } = queue;
  const dead = deadLettersOf(queue);
  const href = ({ state }) =>
    state === "dead" ? hrefs.dead(vhost, dead.name) : hrefs.search({ vhost, queue: name, state });
  return countTiles({ ...queue, messages_dead: dead.messages }, href);
}
