// The search page, which answers "What happened to order 1234's message?"
import { unsearchedNotice } from "../app/permission-notices.js";
import { hrefs, refined } from "../app/router.js";
import { redraw } from "../app/screen.js";
import { may, vhostsTo } from "../app/session.js";
import { html, join } from "../lit.js";
import { cancel, refsOf, release, resend } from "../messages/actions.js";
import { messagesTable } from "../messages/list.js";
import { loadMessage, messageDetails, messageHeader } from "../messages/message.js";
import { Selection } from "../messages/selection.js";
import { button, linkButton } from "../ui/buttons.js";
import { count, plural } from "../ui/format.js";
import { card, emptyState, notice, pageHeader, when } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { toastFailure } from "../ui/toast.js";
import { criteriaForm, filterOf } from "./criteria.js";
import { closedFilter, find, findMore } from "./find.js";

export function searchPage({ query }) {
  const vhosts = query.vhost ? [query.vhost] : vhostsTo("read");
  return {
    title: query.q ? `Search for ${query.q}` : "Search",
    // A refusal is shown below the form, where its cause can be corrected.
    load: () => load(vhosts, filterOf(query)).catch((error) => ({ error })),
    view: (data) => html`
      ${pageHeader({ title: "Search", about: "Any message: waiting, delayed, acked, dead or unroutable." })}
      ${criteriaForm(query, data.results?.vhost ?? vhosts[0])}
      ${data.error ? notice("bad", data.error.message) : findings(data)}`,
  };
}

async function load(vhosts, filter) {
  if (vhosts.length === 0) throw new Error("Your user has no permission to read messages in any virtual host.");
  const results = await find(vhosts, filter);
  const only =
    results.items.length === 1 && !results.next ? await loadMessage(results.vhost, results.items[0].ref) : null;
  return { results, only, selection: new Selection(), scanning: false };
}

function findings(data) {
  const { items, filter, inBodies, alsoIn, unfinishedIn } = data.results;
  const byText = `No message has the id or key “${filter.text}”, so the bodies were searched.`;
  return html`
    ${when(items.length === 0, unsearchedNotice())}
    ${when(inBodies && items.length, notice("info", byText))}
    ${otherHosts("More are in virtual host", alsoIn)}
    ${otherHosts("The search stopped short of the oldest messages in virtual host", unfinishedIn)}
    ${data.only ? onlyResult(data.results.vhost, data.only, { queue: filter.queue }) : resultsCard(data)}`;
}

// A single result is shown in full at once.
function onlyResult(vhost, message, from) {
  const { title, badges, about, actions } = messageHeader(vhost, message, from);
  return html`
    <section class="page-header found" aria-label="The only match">
      <div>
        <div class="title"><h2>${link(hrefs.message(vhost, message.ref, from), title)}</h2> ${badges}</div>
        <p class="muted">${about}</p>
      </div>
      <div class="actions">${actions}</div>
    </section>
    ${messageDetails(vhost, message, from)}`;
}

function resultsCard(data) {
  const { results, selection } = data;
  const { vhost, items, next } = results;
  const footer = when(next, html`<footer>${moreButton(data)}</footer>`);
  if (items.length === 0) return html`<div class="card">${nothingFound(results)} ${footer}</div>`;
  const title = `${plural(items.length, "message")}${next ? " so far" : ""}`;
  return card(
    { title, about: "Newest first", actions: bulkActions(results, selection.among(items)) },
    html`${messagesTable({ vhost, messages: items, inQueue: results.filter.queue, selection })} ${footer}`,
  );
}

function otherHosts(words, vhosts) {
  const links = vhosts.map((vhost) => link(refined({ vhost }), vhost));
  return when(vhosts.length, notice("info", html`${words} ${join(links, ", ")}`));
}

function nothingFound({ filter, next, inBodies }) {
  if (next) return emptyState("Nothing among the newest messages", "The search can go on through older ones.");
  if (Object.keys(filter).length === 0) {
    return emptyState("The history is empty", "Every message that is published shows here, and stays after its ack.");
  }
  const looked = inBodies ? `No id, key or body has “${filter.text}”. ` : "";
  const clear = linkButton("Show the latest messages", hrefs.search());
  return emptyState(
    "Nothing matches",
    `${looked}An id or a key must be whole and exact, and old messages leave the history.`,
    clear,
  );
}

function moreButton(data) {
  const more = async () => {
    if (data.scanning) return;
    data.scanning = true;
    redraw();
    await findMore(data.results).then((results) => (data.results = results), toastFailure);
    data.scanning = false;
    redraw();
  };
  return button(data.scanning ? "Searching…" : "Search further back", more);
}

function commonQueue(messages) {
  const [name, ...others] = new Set(messages.map((message) => message.queues[0]?.name));
  return others.length ? undefined : name;
}

function bulkActions(results, selected) {
  const { vhost, items, filter } = results;
  if (selected.length === 0 && Object.keys(filter).length === 0) return null; // Nobody means the whole history.
  const meant = selected.length ? selected : items;
  const which = selected.length ? refsOf(selected) : { filter: closedFilter(results) };
  const mayEndDelay = meant.some((message) => message.state === "delayed" && may.publish(vhost, message.exchange));
  const scope = selected.length ? `${count(selected.length)} selected:` : "All that match:";
  const mayResend = may.writeSomething(vhost);
  return html`
    ${when(mayEndDelay || mayResend, html`<span class="muted">${scope}</span>`)}
    ${when(
      mayEndDelay,
      html`
        ${button("Release now…", () => release(vhost, which))}
        ${button("Cancel…", () => cancel(vhost, which), "danger")}`,
    )}
    ${when(
      mayResend,
      button("Resend…", () => resend(vhost, which, filter.queue ?? commonQueue(meant))),
    )}`;
}
