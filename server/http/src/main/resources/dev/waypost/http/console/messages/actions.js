// The bulk actions on messages. `which` is { refs }, { filter }, or for dead letters a group's fields.
import { path } from "../app/api.js";
import { html, join } from "../lit.js";
import { nameField } from "../ui/fields.js";
import { count } from "../ui/format.js";
import { runBulk } from "./bulk.js";
import { STATES } from "./states.js";

export const refsOf = (messages) => ({ refs: messages.map((message) => message.ref) });

/** Dead letters have refs of their own: the message's ref would select all of its dead letters in a queue. */
export const deadLetterRefsOf = (letters) => ({ refs: letters.map((each) => each.letter) });

export function resend(vhost, which, suggestedQueue) {
  const hint = "Only this queue gets a copy. The originals stay as they are.";
  return runBulk({
    verb: "Resend",
    past: "Resent",
    noun: "message",
    route: path`messages/${vhost}/resend`,
    request: which,
    fields: nameField("To queue", "queue", "queues", { value: suggestedQueue, required: true, hint, vhost }),
    consequence: (amount, plan) =>
      html`${amount} will be copied to the end of ${named(plan.values.queue)}: ${parts(plan, inState)}.`,
  });
}

export function release(vhost, which) {
  return runBulk({
    verb: "Release",
    past: "Released",
    noun: "delayed message",
    route: path`messages/${vhost}/release`,
    request: which,
    consequence: (amount) => html`${amount} will be routed now, ahead of time.`,
  });
}

export function cancel(vhost, which) {
  return runBulk({
    verb: "Cancel",
    past: "Cancelled",
    noun: "delayed message",
    route: path`messages/${vhost}/cancel`,
    request: which,
    danger: true,
    consequence: (amount) => html`${amount} will never be delivered.`,
  });
}

export function redrive(vhost, queue, which) {
  return runBulk({
    verb: "Redrive",
    past: "Redrove",
    noun: "dead letter",
    route: path`queues/${vhost}/${queue}/redrive`,
    request: which,
    consequence: (amount, plan) => html`${amount} will go back, in order: ${parts(plan, (name) => html`to ${named(name)}`)}.`,
  });
}

export function discard(vhost, queue, which) {
  return runBulk({
    verb: "Discard",
    past: "Discarded",
    noun: "dead letter",
    route: path`queues/${vhost}/${queue}/discard`,
    request: which,
    danger: true,
    consequence: (amount, plan) =>
      html`${amount} will be dropped from ${named(queue)}: ${parts(plan, (name) => html`that died in ${named(name)}`)}.`,
  });
}

const named = (queue) => html`<strong><bdi>${queue}</bdi></strong>`;
const inState = (state) => STATES[state].label.toLowerCase();

// Lists the dry run's groups with their sizes. The broker names only the first few groups.
function parts({ groups, amount }, describe) {
  const others = Object.values(groups).reduce((rest, size) => rest - size, amount);
  const listed = Object.entries(groups).map(([name, size]) => html`${count(size)} ${describe(name)}`);
  return join(others ? [...listed, `${count(others)} more`] : listed, ", ");
}
