// What an engineer on call should look at first, as the broker ranks it, each with the way to its cause.
import { api } from "../app/api.js";
import { hrefs, refine } from "../app/router.js";
import { may, session } from "../app/session.js";
import { html, nothing } from "../lit.js";
import { button } from "../ui/buttons.js";
import { count } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { badge, card, when } from "../ui/layout.js";
import { dismissButton } from "./alarms.js";

const FIRST_SHOWN = 6;
const MORE_SHOWN = 50;
const MOST_SHOWN = 1000;
const TONES = { critical: "bad", warning: "warn", info: "muted" };

const toQueue = ({ vhost, name }) => hrefs.queue(vhost, name);
const exchangeName = ({ name }) => (name === "" ? "amq.default" : name);
const queue = (tally) => ({ tally, subject: ({ name }) => name, href: toQueue });
const NODE = { tally: "Nodes", subject: ({ name }) => `Node ${name}`, href: () => "#/cluster" };
const UNROUTABLE = {
  subject: (concern) => (concern.name === null ? "Unroutable" : `Exchange ${exchangeName(concern)}`),
  href: (concern) => hrefs.search({ vhost: concern.vhost, exchange: exchangeName(concern), state: "unroutable" }),
};

/** `tally` names the kind where those that are not shown are counted. */
const KINDS = {
  low_disk: {
    tally: "Low disk",
    subject: () => "Low disk space",
    href: () => hrefs.queues({ sort: "messages", order: "desc" }),
  },
  quorum_critical: NODE,
  node_unreachable: NODE,
  alarm: {
    tally: "Alarms",
    subject: ({ name }) => (name ? `Alarm in ${name}` : "Alarm"),
    href: (concern) => (concern.name ? toQueue(concern) : null),
  },
  webhook: {
    tally: "Webhooks",
    subject: ({ name }) => `Webhook ${name}`,
    href: () => (may.administer() ? "#/webhooks" : null),
  },
  no_consumer: queue("No consumer"),
  stuck_keys: queue("Stuck keys"),
  growing: queue("Growing"),
  behind: queue("Behind"),
  undecided: { tally: "Undecided", subject: () => "Undecided", href: hrefs.undecided },
  dead_letters: { ...queue("Dead letters"), href: ({ vhost, name }) => hrefs.dead(vhost, name) },
  unroutable: { ...UNROUTABLE, tally: "Unroutable" },
  unroutable_earlier: { ...UNROUTABLE, tally: "Unroutable earlier" },
};

export function loadAttention({ attention }) {
  return api.get("attention", { limit: attention ?? FIRST_SHOWN });
}

export function attentionCard({ total, items, more }) {
  const title = "Needs attention";
  if (total === 0) {
    const about = "Nothing found: no alarm, backlog, dead letter, failing webhook or unroutable message.";
    return card({ title, about }, nothing);
  }
  return card(
    { title, about: "The most harmful first" },
    html`<ul class="concerns">${items.map(row)}</ul> ${when(total > items.length, rest(total, items.length, more))}`,
  );
}

function row(concern) {
  const { kind, severity, vhost, text, alarm } = concern;
  const href = KINDS[kind].href(concern);
  return html`
    <li>
      <a href=${href ?? nothing}>
        <span class="dot ${TONES[severity]}"></span>
        <span>
          <strong>
            <bdi>${KINDS[kind].subject(concern)}</bdi> ${when(vhost && session.knownVhosts.length > 1, badge(vhost))}
          </strong>
          <span class="muted">${text}</span>
        </span>
        ${when(href, icon("chevron"))}
      </a>
      ${when(alarm && may.administer(), dismissButton(alarm, text))}
    </li>`;
}

function rest(total, shown, more) {
  const tallies = Object.entries(more).map(([kind, number]) => `${KINDS[kind].tally}: ${count(number)}`);
  const showMore = () => refine({ attention: Math.min(shown + MORE_SHOWN, MOST_SHOWN) });
  return html`
    <div class="more-concerns">
      <span><strong>${count(total - shown)} more</strong> <span class="muted">${tallies.join(" · ")}</span></span>
      ${when(shown < MOST_SHOWN, button("Show more", showMore, "small"))}
    </div>`;
}
