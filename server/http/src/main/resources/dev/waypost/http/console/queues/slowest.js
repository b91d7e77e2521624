import { api, path } from "../app/api.js";
import { messagesTable } from "../messages/list.js";
import { duration, moment } from "../ui/format.js";
import { card, emptyState } from "../ui/layout.js";

export const slowestTab = {
  label: "Slowest messages",
  live: false, // It reads the history, which is too much work to repeat every few seconds.
  load: (vhost, name) => api.get(path`queues/${vhost}/${name}/slowest`, { limit: 25 }),
  view({ vhost, name }, { items, since }) {
    const about = `From entering the queue to the ack${since ? `, since ${moment(since)}` : ""}.`;
    const last = { label: "Took", kind: "number", cell: (message) => duration(message.took_ms) };
    const empty = emptyState("Nothing has been acked lately", "Messages show here once a consumer has acked them.");
    return card(
      { title: "Slowest messages", about },
      messagesTable({ vhost, messages: items, inQueue: name, last, empty }),
    );
  },
};
