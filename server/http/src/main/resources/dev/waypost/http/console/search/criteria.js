// The search form. Its fields are the API's parameters, and live in the address.
import { refine } from "../app/router.js";
import { vhostsTo } from "../app/session.js";
import { html } from "../lit.js";
import { STATES } from "../messages/states.js";
import { field, nameField, selectField, textField, valuesOf } from "../ui/fields.js";
import { localIso } from "../ui/format.js";
import { when } from "../ui/layout.js";

const FURTHER = ["id", "key", "correlation", "transaction", "exchange", "text", "from", "to"];
const PARAMETERS = ["q", "queue", "state", ...FURTHER];
const ANY = ["", "Any"];
const STATE_CHOICES = [ANY, ...Object.entries(STATES).map(([state, { label }]) => [state, label])];

export function filterOf(query) {
  return Object.fromEntries(PARAMETERS.filter((name) => query[name]).map((name) => [name, query[name]]));
}

/** `shownVhost` is the one whose results are shown, where the query names none. */
export function criteriaForm(query, shownVhost) {
  const vhosts = vhostsTo("read");
  return html`
    <form class="card form criteria" aria-label="Search criteria" @submit=${search}>
      <div class="field-row">
        <div class="grow">${textField("Id, order key or correlation id", "q", { value: query.q })}</div>
        ${nameField("Queue", "queue", "queues", { value: query.queue, vhost: shownVhost })}
        ${selectField("State", "state", STATE_CHOICES, { value: query.state })}
        ${when(vhosts.length > 1, selectField("Virtual host", "vhost", [ANY, ...vhosts], { value: query.vhost }))}
        <button class="primary">Search</button>
      </div>
      <details ?open=${FURTHER.some((name) => query[name])}>
        <summary>More criteria</summary>
        <div class="field-row">
          ${textField("Body contains", "text", { value: query.text })}
          ${nameField("Exchange", "exchange", "exchanges", { value: query.exchange, vhost: shownVhost })}
          ${timeField("Published from", "from", query.from)}
          ${timeField("Until", "to", query.to)}
        </div>
        <div class="field-row">
          ${textField("Only message id", "id", { value: query.id })}
          ${textField("Only order key", "key", { value: query.key })}
          ${textField("Only correlation id", "correlation", { value: query.correlation })}
          ${textField("Only transaction", "transaction", { value: query.transaction })}
        </div>
      </details>
    </form>`;
}

// The address holds UTC, so that a link means the same to a colleague in another time zone.
function timeField(label, name, utc) {
  const local = Date.parse(utc) ? localIso(utc).slice(0, 19) : "";
  return field(label, html`<input name=${name} type="datetime-local" step="1" max="9999-12-31T23:59" value=${local}>`);
}

function search(event) {
  event.preventDefault();
  const { from, to, ...others } = valuesOf(event.target);
  // Without a fraction, the broker takes `to` for the whole of its second.
  const utc = (local) => local && new Date(local).toISOString().replace(".000", "");
  refine({ ...others, from: utc(from), to: utc(to) });
}
