import { api } from "../app/api.js";
import { unlistedNotice } from "../app/permission-notices.js";
import { hrefs } from "../app/router.js";
import { html } from "../lit.js";
import { countTiles } from "../queues/counts.js";
import { topQueues } from "../queues/top.js";
import { compact, duration, plural, rate } from "../ui/format.js";
import { amount, card, emptyState, pageHeader } from "../ui/layout.js";
import { link, queueLink } from "../ui/links.js";
import { vhostAndName, vhostColumn } from "../ui/listing.js";
import { rateColumn, rateField } from "../ui/rates.js";
import { table } from "../ui/table.js";
import { attentionCard, loadAttention } from "./attention.js";
import { chart } from "./chart.js";

const PUBLISH_RATE = rateField("publish");

const CHARTS = [
  {
    title: "Rate",
    about: "Messages a second",
    series: [
      { field: "publish_rate", label: "Published" },
      { field: "deliver_rate", label: "Delivered" },
      { field: "ack_rate", label: "Acked" },
    ],
    format: rate,
    formatTick: compact,
  },
  {
    title: "Backlog",
    about: "Messages that wait",
    series: [
      { field: "ready", label: "Ready" },
      { field: "unacked", label: "Unacked" },
      { field: "delayed", label: "Delayed" },
    ],
    format: compact,
    formatTick: compact,
  },
  {
    title: "Latency",
    about: "From queued to delivered",
    series: [
      { field: "latency_p50_ms", label: "Median" },
      { field: "latency_p99_ms", label: "99th percentile" },
    ],
    format: duration,
    formatTick: (ms) => (ms < 1000 ? `${ms} ms` : `${compact(ms / 1000)} s`),
  },
];

export function overviewPage({ query }) {
  return { title: "Overview", live: true, load: () => load(query), view };
}

async function load(query) {
  const [overview, { samples }, attention, busiest] = await Promise.all([
    api.get("overview"),
    api.get("samples"),
    loadAttention(query),
    topQueues(PUBLISH_RATE, 6),
  ]);
  return { overview, samples, attention, busiest };
}

function view({ overview, samples, attention, busiest }) {
  const tileHref = ({ field, state }) =>
    state === "delayed" ? hrefs.search({ state }) : hrefs.queues({ sort: field, order: "desc" });
  return html`
    ${pageHeader({ title: "Overview", about: summary(overview) })}
    ${unlistedNotice()}
    ${attentionCard(attention)}
    ${countTiles(overview.queue_totals, tileHref)}
    <div class="charts">${CHARTS.map((settings) => card(settings, chart({ ...settings, samples })))}</div>
    ${busiestCard(busiest)}`;
}

function summary({ product_version: version, object_totals: totals }) {
  const counted = [
    plural(totals.queues, "queue"),
    plural(totals.connections, "connection"),
    plural(totals.consumers, "consumer"),
  ];
  return [`Waypost ${version}`, ...counted].join(" · ");
}

function busiestCard(queues) {
  const columns = [
    { label: "Queue", kind: "name", cell: (queue) => queueLink(queue.vhost, queue.name) },
    vhostColumn(),
    rateColumn("In", "publish"),
    rateColumn("Acked", "ack"),
    { label: "Ready", kind: "number", cell: (queue) => amount(queue.messages_ready) },
  ];
  const empty = emptyState("No queues yet", "They appear when a client declares them.");
  const all = link(hrefs.queues({ sort: PUBLISH_RATE, order: "desc" }), "All queues");
  return card({ title: "Busiest queues", actions: all }, table({ columns, rows: queues, key: vhostAndName, empty }));
}
