// One queue's dead letters, grouped by error, since one fix usually resolves one error.
import { api, path } from "../app/api.js";
import { hrefs, refine } from "../app/router.js";
import { may } from "../app/session.js";
import { html } from "../lit.js";
import { deadLetterRefsOf, discard, redrive } from "../messages/actions.js";
import { messagesTable } from "../messages/list.js";
import { Selection } from "../messages/selection.js";
import { button } from "../ui/buttons.js";
import { count, plural } from "../ui/format.js";
import { amount, card, emptyState, pageHeader, time, when } from "../ui/layout.js";
import { link, queueLink } from "../ui/links.js";
import { loadPage, pager } from "../ui/paging.js";
import { actionsColumn, table } from "../ui/table.js";

const REASONS = {
  delivery_limit: "Too many failures",
  rejected: "Rejected by a consumer",
  expired: "Expired",
  maxlen: "The queue was full",
};

export function deadLettersPage({ names: [vhost, name], query }) {
  return {
    title: `Dead letters in ${name}`,
    missing: "There is no queue of this name. It may have been deleted.",
    load: () => load(vhost, name, query),
    view: (data) => view(vhost, query, data),
  };
}

/** The query may name a group: { died_in, reason, error }. */
async function load(vhost, name, { page, died_in, reason, error }) {
  const route = path`queues/${vhost}/${name}/dead`;
  const group = died_in && { died_in, reason, error, without_error: !error };
  const [dead, letters] = await Promise.all([api.get(route), loadPage(`${route}/letters`, page, group)]);
  return { dead, letters, selection: new Selection() };
}

function view(vhost, query, { dead, letters, selection }) {
  const name = dead.queue; // A queue that holds none stands for its dead queue.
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
  const selected = selection.among(letters.items);
  const actions = html`
    ${when(
      selected.length,
      html`<span class="muted">${count(selected.length)} selected:</span> ${buttons(deadLetterRefsOf(selected))}`,
    )}
    ${when(query.died_in, button("Show all", () => show({})))}
    ${pager(letters)}`;
  const about = query.died_in && `Only those of ${query.died_in} with ${query.error ? `“${query.error}”` : "no error"}`;
  const last = { label: "Died", kind: "number", cell: (letter) => time(letter.died_at) };
  const empty = emptyState("None to show", "They have left the queue, or a consumer holds them.");
  const rows = messagesTable({ vhost, messages: letters.items, inQueue: name, selection, last, empty });
  return html`
    ${header}
    ${groupsCard(vhost, name, dead, buttons)}
    ${card({ title: "Oldest first", about, actions }, rows)}`;
}

function show({ died_in, reason, error }) {
  refine({ died_in, reason, error, page: null });
  document.querySelector("main > .card:last-of-type > header").scrollIntoView({ block: "center" });
}

// An action skips what is dead-lettered after the page was loaded. If only some dead letters were examined, the latest
// time is not known.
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
    <div class=${error ? "error clamped" : "muted"} title=${group.example_error}>${error || "No error was reported"}</div>
    <div class="muted">${REASONS[reason] ?? reason} · ${link(example(group), "See an example")}</div>`;
  const columns = [
    { label: "Error", kind: "wide", cell: cause },
    { label: "Died in", kind: "short", cell: (group) => queueLink(vhost, group.died_in) },
    { label: "Count", kind: "number", cell: (group) => amount(group.count) },
    { label: "First", kind: "number", cell: (group) => time(group.first_at) },
    { label: "Last", kind: "number", cell: (group) => time(group.last_at) },
    actionsColumn(
      (group) => html`${button("List", () => show(group), "small")} ${buttons(selector(group), { style: "small" })}`,
    ),
  ];
  const about =
    examined < total
      ? `Counted among the first ${count(examined)}. An action takes all with its error.`
      : groups.some((group) => group.error !== group.example_error) && "A * stands for numbers and ids that differ.";
  return card(
    { title: "By error", about },
    table({ columns, rows: groups, key: (group) => JSON.stringify(selector(group)) }),
  );
}
