// The page of one message: its state, its timeline and its content.
import { api, path } from "../app/api.js";
import { hrefs } from "../app/router.js";
import { hasManyVhosts, may } from "../app/session.js";
import { html } from "../lit.js";
import { button } from "../ui/buttons.js";
import { bytes, moment, plural } from "../ui/format.js";
import { card, code, pageHeader, propertyList, tableProperties, time, when } from "../ui/layout.js";
import { exchangeLink, link, queueLink } from "../ui/links.js";
import { decisionButtons } from "../undecided/actions.js";
import { cancel, refsOf, release, resend } from "./actions.js";
import { bodyCard } from "./body.js";
import { deadLetterButtons, otherDeadLettersCard, selectedDeadLetter } from "./dead-letters.js";
import { messageName } from "./list.js";
import { stateBadge, STATES } from "./states.js";
import { timeline } from "./timeline.js";

/** The query may say from which row the user came: { queue, died_in }. The functions below call that `from`. */
export function messagePage({ names: [vhost, ref], query }) {
  return {
    title: "Message",
    missing: "The history does not hold this message, or no longer does.",
    live: true,
    load: () => loadMessage(vhost, ref),
    view: (message) => html`
      ${pageHeader({ ...messageHeader(vhost, message, query), parent: ["Search", hrefs.search({ vhost })] })}
      ${messageDetails(vhost, message, query)}`,
  };
}

export function loadMessage(vhost, ref) {
  return api.get(path`messages/${vhost}/${ref}`);
}

export function messageHeader(vhost, message, from) {
  const letter = selectedDeadLetter(message, from);
  const failures = message.events.filter((event) => event.type === "failed").length;
  const sentences = [
    STATES[message.state]?.meaning,
    letter && `Its letter in ${letter.queue} died in ${letter.died_in}.`,
    message.due_at && `It is due at ${moment(message.due_at)}.`,
    failures && `Its timeline has ${plural(failures, "failure")}.`,
  ];
  return {
    title: messageName(message),
    badges: stateBadge(message.state),
    about: sentences.filter(Boolean).join(" "),
    actions: actions(vhost, message, letter, from),
  };
}

function actions(vhost, message, letter, from) {
  if (message.state === "rolled_back") return null;
  if (message.state === "prepared" || message.state === "undecided") {
    return when(may.publish(vhost, message.exchange), decisionButtons(vhost, message.transaction_id));
  }
  const which = refsOf([message]);
  const mayResend = may.writeSomething(vhost);
  return html`
    ${letter && deadLetterButtons(vhost, letter)}
    ${when(
      message.state === "delayed" && may.publish(vhost, message.exchange),
      html`
        ${button("Release now…", () => release(vhost, which))}
        ${button("Cancel…", () => cancel(vhost, which), "danger")}`,
    )}
    ${when(
      mayResend && !message.body_withheld,
      button("Resend…", () => resend(vhost, which, letter?.died_in ?? from.queue ?? message.queues[0]?.name)),
    )}`;
}

export function messageDetails(vhost, message, from) {
  const { headers = {}, message_id: _id, correlation_id: _correlation, ...properties } = message.properties;
  const tableCard = (title, table) => when(Object.keys(table).length, card({ title }, tableProperties(table)));
  return html`
    ${otherDeadLettersCard(vhost, message, from)}
    <div class="halves message-details">
      ${card({ title: "Timeline" }, timeline(vhost, message))}
      <div class="stack">
        ${card({ title: "Details" }, details(vhost, message))}
        ${bodyCard(vhost, message)}
        ${tableCard("Headers", headers)}
        ${tableCard("Properties", properties)}
      </div>
    </div>`;
}

function details(vhost, message) {
  const searchLink = (parameter, value) => value && link(hrefs.search({ vhost, [parameter]: value }), code(value));
  const queue = ({ name, state }) =>
    html`<div class="queue-state">${queueLink(vhost, name)} ${stateBadge(state)}</div>`;
  return propertyList([
    ["Message id", searchLink("id", message.message_id)],
    ["Order key", searchLink("key", message.order_key)],
    ["Correlation id", searchLink("correlation", message.correlation_id)],
    ["Transaction", searchLink("transaction", message.transaction_id)],
    ["Virtual host", hasManyVhosts() ? vhost : null],
    ["Exchange", exchangeLink(vhost, message.exchange)],
    ["Routing key", message.routing_key && code(message.routing_key)],
    ["Queues", message.queues.length ? message.queues.map(queue) : null],
    ["Published", time(message.published_at, { millis: true })],
    ["Due", message.due_at && time(message.due_at, { millis: true })],
    ["Size", bytes(message.size)],
  ]);
}
