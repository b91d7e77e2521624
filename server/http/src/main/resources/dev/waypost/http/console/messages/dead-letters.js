// A message's dead letters. It has one for each queue that dead-lettered it, and an action must name which.
import { may } from "../app/session.js";
import { html } from "../lit.js";
import { button } from "../ui/buttons.js";
import { card, NONE, when } from "../ui/layout.js";
import { queueLink } from "../ui/links.js";
import { actionsColumn, table } from "../ui/table.js";
import { deadLetterRefsOf, discard, redrive } from "./actions.js";

/** The dead letter that a user who came from this queue's row means; null if none or several match. */
export function selectedDeadLetter(message, { queue, died_in: diedIn }) {
  const meant = message.dead_letters.filter(
    (letter) => (!queue || letter.queue === queue || letter.died_in === queue) && (!diedIn || letter.died_in === diedIn),
  );
  return meant.length === 1 ? meant[0] : null;
}

export function deadLetterButtons(vhost, letter, { small } = {}) {
  const which = deadLetterRefsOf([letter]);
  const size = small ? "small" : "";
  const redriving = button("Redrive…", () => redrive(vhost, letter.queue, which), size || "primary");
  const discarding = button("Discard…", () => discard(vhost, letter.queue, which), `danger ${size}`);
  return html`${when(may.write(vhost, letter.died_in), redriving)} ${discarding}`;
}

/** Lists the dead letters other than the one that the page's own buttons act on. */
export function otherDeadLettersCard(vhost, message, from) {
  const meant = selectedDeadLetter(message, from);
  const others = message.dead_letters.filter((letter) => letter !== meant);
  const error = (letter) => (letter.error ? html`<div class="error clamped">${letter.error}</div>` : NONE);
  const columns = [
    { label: "Died in", kind: "short", cell: (letter) => queueLink(vhost, letter.died_in) },
    { label: "Waits in", kind: "short", cell: (letter) => queueLink(vhost, letter.queue) },
    { label: "Error", kind: "wide", cell: error },
    actionsColumn((letter) => deadLetterButtons(vhost, letter, { small: true })),
  ];
  const title = meant ? "Its other dead letters" : "Its dead letters";
  return when(others.length, card({ title }, table({ columns, rows: others, key: (each) => each.queue + each.letter })));
}
