// One queue's dead letters, grouped by what killed them, since one fix usually answers one error.
import { api, path } from "../app/api.js";
import { hrefs } from "../app/router.js";
import { may } from "../app/session.js";
import { html } from "../lit.js";
import { discard, lettersOf, redrive } from "../messages/actions.js";
import { messagesTable } from "../messages/list.js";
import { Selection } from "../messages/selection.js";
import { button } from "../ui/buttons.js";
import { count, plural } from "../ui/format.js";
import { amount, card, emptyState, pageHeader, time, when } from "../ui/layout.js";
import { link, queueLink } from "../ui/links.js";
import { actionsColumn, table } from "../ui/table.js";

const REASONS = {
  delivery_limit: "Too many failures",
  rejected: "Rejected by a consumer",
  expired: "Expired",
  maxlen: "The queue was full",
};

export function deadLettersPage({ names: [vhost, name] }) {
  return {
    title: `Dead letters in ${name}`,
    missing: "There is no queue of this name. It may have been deleted.",
    load: () => load(vhost, name),
    view: (data) => view(vhost, name, data),
  };
}

async function load(vhost, name) {
  const route = path`queues/${vhost}/${name}`;
  const [dead, oldest] = await Promise.all([api.get(`${route}/dead`), api.get(`${route}/oldest`, { limit: 25 })]);
  return { dead, oldest: oldest.items.filter((item) => item.letter), selection: new Selection() };
}

function view(vhost, name, { dead, oldest, selection }) {
  const mayRedrive = ({ died_in: queue }) => (queue ? may.write(vhost, queue) : may.writeSomething(vhost));
  const buttons = (choice, { suffix = "", style = "" } = {}) => {
    const to = latestDeath(dead);
    const all = !to && Object.keys(choice).length === 0;
    const which = choice.refs ? choice : { ...choice, to, all };
    const redriving = button(`Redrive${suffix}…`, () => redrive(vhost, name, which), style);
    const discarding = button(`Discard${suffix}…`, () => discard(vhost, name, which), `danger ${style}`);
    return html`${when(mayRedrive(which), redriving)} ${discarding}`;
  };
  const header = pageHeader({
    title: name,
    parent: ["Dead letters", "#/dead"],
    about: html`${plural(dead.total, "dead letter")} · ${link(hrefs.queue(vhost, name), "Open the queue")}`,
    actions: when(dead.total, buttons({}, { suffix: " all" })),
  });
  if (dead.total === 0) {
    return html`${header} <div class="card">${emptyState("No dead letters", "This queue holds none now.")}</div>`;
  }
  const selected = selection.among(oldest);
  const actions = when(
    selected.length,
    html`<span class="muted">${count(selected.length)} selected:</span> ${buttons(lettersOf(selected))}`,
  );
  return html`
    ${header}
    ${groupsCard(vhost, name, dead, buttons)}
    ${card({ title: "Oldest first", actions }, messagesTable({ vhost, messages: oldest, inQueue: name, selection }))}`;
}

// An action leaves out what dies after the page was read. Where only some were examined, that time is not known.
function latestDeath({ groups, examined, total }) {
  return examined < total
    ? undefined
    : groups
        .map((group) => group.last_at)
        .sort()
        .at(-1);
}

function groupsCard(vhost, queue, { groups, examined, total }, buttons) {
  const selector = ({ died_in, reason, error }) => ({ died_in, reason, error });
  const example = (group) => hrefs.message(vhost, group.example, { queue, died_in: group.died_in });
  const cause = ({ error, reason, ...group }) => html`
    <div class=${error ? "error clamped" : "muted"} title=${error}>${error || "No error was reported"}</div>
    <div class="muted">${REASONS[reason] ?? reason} · ${link(example(group), "See an example")}</div>`;
  const columns = [
    { label: "Error", kind: "wide", cell: cause },
    { label: "Died in", kind: "short", cell: (group) => queueLink(vhost, group.died_in) },
    { label: "Count", kind: "number", cell: (group) => amount(group.count) },
    { label: "First", kind: "number", cell: (group) => time(group.first_at) },
    { label: "Last", kind: "number", cell: (group) => time(group.last_at) },
    actionsColumn((group) => buttons(selector(group), { style: "small" })),
  ];
  const about = examined < total && `Counted among the first ${count(examined)}. An action takes all with its error.`;
  return card(
    { title: "By error", about },
    table({ columns, rows: groups, key: (group) => JSON.stringify(selector(group)) }),
  );
}
