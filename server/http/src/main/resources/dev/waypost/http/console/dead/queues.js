// The queues that hold dead letters.
import { unlistedNotice } from "../app/permission-notices.js";
import { hrefs } from "../app/router.js";
import { html } from "../lit.js";
import { OLDEST_COLUMN } from "../queues/counts.js";
import { topQueues } from "../queues/top.js";
import { amount, emptyState, pageHeader } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { vhostAndName, vhostColumn } from "../ui/listing.js";
import { table } from "../ui/table.js";

const MAX_SHOWN = 100;

export function deadQueuesPage() {
  return { title: "Dead letters", live: true, load: () => topQueues("messages_dead", MAX_SHOWN), view };
}

function view(queues) {
  const rows = queues.filter((queue) => queue.messages_dead > 0);
  const columns = [
    { label: "Held in", kind: "name", cell: ({ vhost, name }) => link(hrefs.dead(vhost, name), name) },
    vhostColumn(),
    { label: "Dead letters", kind: "number", cell: (queue) => amount(queue.messages_dead, "bad") },
    OLDEST_COLUMN,
  ];
  const empty = emptyState(
    "No dead letters",
    "A message that reaches its queue's delivery limit, or is dead-lettered, shows here.",
  );
  const which =
    rows.length === MAX_SHOWN ? `The ${MAX_SHOWN} queues with the most.` : "Open a queue to see them by error.";
  return html`
    ${pageHeader({ title: "Dead letters", about: `Messages that were given up on. ${rows.length ? which : ""}` })}
    ${unlistedNotice()}
    <div class="card">${table({ columns, rows, key: vhostAndName, empty })}</div>`;
}
