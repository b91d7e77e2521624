// The problems that an engineer on call should look at first, as the broker ranks them, each linked to its cause.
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
const MAX_SHOWN = 1000;
const TONES = { critical: "bad", warning: "warn", info: "muted" };

const toQueue = ({ vhost, name }) => hrefs.queue(vhost, name);
const exchangeName = ({ name }) => (name === "" ? "amq.default" : name);
const queue = (groupLabel) => ({ groupLabel, subject: ({ name }) => name, href: toQueue });
const NODE = { groupLabel: "Nodes", subject: ({ name }) => `Node ${name}`, href: () => "#/cluster" };
const UNROUTABLE = {
  subject: (problem) => (problem.name === null ? "Unroutable" : `Exchange ${exchangeName(problem)}`),
  href: (problem) => hrefs.search({ vhost: problem.vhost, exchange: exchangeName(problem), state: "unroutable" }),
};

/** `groupLabel` names a kind in the count of the problems that are not shown. */
const KINDS = {
  low_disk: {
    groupLabel: "Low disk",
    subject: ({ name }) => (name ? `Low disk space on node ${name}` : "Low disk space"),
    href: () => hrefs.queues({ sort: "messages", order: "desc" }),
  },
  low_memory: { ...NODE, subject: ({ name }) => `Low memory on node ${name}` },
  quorum_critical: NODE,
  node_unreachable: NODE,
  alarm: {
    groupLabel: "Alarms",
    subject: ({ name }) => (name ? `Alarm in ${name}` : "Alarm"),
    href: (problem) => (problem.name ? toQueue(problem) : null),
  },
  webhook: {
    groupLabel: "Webhooks",
    subject: ({ name }) => `Webhook ${name}`,
    href: () => (may.administer() ? "#/webhooks" : null),
  },
  no_consumer: queue("No consumer"),
  stuck_keys: queue("Stuck keys"),
  growing: queue("Growing"),
  behind: queue("Behind"),
  undecided: { groupLabel: "Undecided", subject: () => "Undecided", href: hrefs.undecided },
  dead_letters: { ...queue("Dead letters"), href: ({ vhost, name }) => hrefs.dead(vhost, name) },
  unroutable: { ...UNROUTABLE, groupLabel: "Unroutable" },
  unroutable_earlier: { ...UNROUTABLE, groupLabel: "Unroutable earlier" },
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
    html`<ul class="problems">${items.map(row)}</ul> ${when(total > items.length, rest(total, items.length, more))}`,
  );
}

function row(problem) {
  const { kind, severity, vhost, text, alarm } = problem;
  const href = KINDS[kind].href(problem);
  return html`
    <li>
      <a href=${href ?? nothing}>
        <span class="dot ${TONES[severity]}"></span>
        <span>
          <strong>
            <bdi>${KINDS[kind].subject(problem)}</bdi> ${when(vhost && session.knownVhosts.length > 1, badge(vhost))}
          </strong>
          <span class="muted">${text}</span>
        </span>
        ${when(href, icon("chevron"))}
      </a>
      ${when(alarm && may.administer(), dismissButton(alarm, text))}
    </li>`;
}

function rest(total, shown, more) {
  const counts = Object.entries(more).map(([kind, number]) => `${KINDS[kind].groupLabel}: ${count(number)}`);
  const showMore = () => refine({ attention: Math.min(shown + MORE_SHOWN, MAX_SHOWN) });
  return html`
    <div class="more-problems">
      <span><strong>${count(total - shown)} more</strong> <span class="muted">${counts.join(" · ")}</span></span>
      ${when(shown < MAX_SHOWN, button("Show more", showMore, "small"))}
    </div>`;
}
