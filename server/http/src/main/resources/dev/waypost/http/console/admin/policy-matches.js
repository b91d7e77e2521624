// What a policy governs: in words, as a table, and as a preview while its form is being filled in.
import { api, path } from "../app/api.js";
import { hrefs } from "../app/router.js";
import { html, join, nothing, render } from "../lit.js";
import { valuesOf } from "../ui/fields.js";
import { count, plural } from "../ui/format.js";
import { badge, emptyState, notice, when } from "../ui/layout.js";
import { exchangeLink, link, queueLink } from "../ui/links.js";
import { table } from "../ui/table.js";

const TYPING_PAUSE_MS = 250;
const MAX_PREVIEWED = 12;

const policyLinks = (vhost, names) => join(names.map((name) => link(hrefs.policy(vhost, name), name)), ", ");
const names = (list) => join(list.map((name) => html`<strong><bdi>${name}</bdi></strong>`), ", ");

/** For a row of the list of policies. */
export function matchSummary({ vhost, name, applies, shadowed, shadowed_by: shadowedBy, complete }) {
  if (!complete) return link(hrefs.policy(vhost, name), "Open to see");
  if (applies + shadowed === 0) return badge("Matches nothing", "warn");
  const warning = badge(applies ? "Partly shadowed" : "Shadowed", "warn");
  return html`
    ${link(hrefs.policy(vhost, name), `${count(applies)} of ${count(applies + shadowed)} matched`)}
    ${when(shadowed, html`<div>${warning} by ${policyLinks(vhost, shadowedBy)}</div>`)}`;
}

export function matchNotice({ applies, shadowed, released, shadowed_by: shadowedBy, takes_from: takesFrom, complete }) {
  const sentences = [
    applies + shadowed === 0
      ? "It matches nothing now."
      : `It matches ${plural(applies + shadowed, "name")}, and applies to ${count(applies)}.`,
    shadowed && html`On ${count(shadowed)} it is shadowed by ${names(shadowedBy)}: only the highest priority counts.`,
    takesFrom.length && html`It takes over from ${names(takesFrom)}, whose settings then end there.`,
    released && `It no longer applies to ${count(released)}.`,
    !complete && "There are too many names to try them all, so there may be more.",
  ];
  const said = sentences.filter(Boolean);
  return notice(applies && said.length === 1 ? "info" : "warn", join(said, " "));
}

export function matchesTable({ vhost, items }) {
  const outcome = (match) =>
    match.outcome === "applies"
      ? badge("Applies", "good")
      : html`${badge("Shadowed", "warn")} by ${policyLinks(vhost, [match.policy])}`;
  return table({
    columns: [
      { label: "Name", kind: "name", cell: ({ kind, name }) => (kind === "queue" ? queueLink : exchangeLink)(vhost, name) },
      { label: "Kind", cell: ({ kind }) => (kind === "queue" ? "Queue" : "Exchange") },
      { label: "This policy", cell: outcome },
    ],
    rows: items.filter((match) => match.outcome !== "released"),
    key: ({ kind, name }) => `${kind} ${name}`,
    empty: emptyState("No matches", "It will apply to queues and exchanges that are declared later, if they match."),
  });
}

/** Goes into a form that has the fields of a policy. Those that it lacks are taken from `policy`. */
export function matchesPreview(policy) {
  return html`<policy-preview .policy=${policy}></policy-preview>`;
}

class PolicyPreview extends HTMLElement {
  #timer;
  #asked = 0;

  connectedCallback() {
    const form = this.closest("form");
    const later = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#show(form), TYPING_PAUSE_MS);
    };
    form.addEventListener("input", later);
    later();
  }

  async #show(form) {
    const question = ++this.#asked;
    const { vhost, name, pattern, priority, "apply-to": applyTo } = { ...this.policy, ...valuesOf(form) };
    const query = { pattern, priority, "apply-to": applyTo, page_size: MAX_PREVIEWED };
    const view =
      pattern && this.isConnected
        ? await api
            .get(path`policy-matches/${vhost}/${name || "(new)"}`, query)
            .then(preview, (error) => html`<p class="hint">${error.message}</p>`)
        : nothing;
    if (question === this.#asked) render(view, this);
  }
}

function preview(matches) {
  const notes = { applies: "", shadowed: " (shadowed)", released: " (no longer)" };
  const chip = (match) => html`<code class="chip">${match.name}${notes[match.outcome]}</code> `;
  const more = matches.total_count - matches.items.length;
  return html`
    ${matchNotice(matches)}
    <p>${matches.items.map(chip)} ${when(more, html`<span class="muted">and ${count(more)} more</span>`)}</p>`;
}

customElements.define("policy-preview", PolicyPreview);
