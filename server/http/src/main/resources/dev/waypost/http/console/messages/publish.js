// Publishes a test message, and leads to its timeline.
import { api, path } from "../app/api.js";
import { hrefs } from "../app/router.js";
import { vhostsTo } from "../app/session.js";
import { html } from "../lit.js";
import { field, nameField, textField, valuesOf, vhostField } from "../ui/fields.js";
import { notice, pageHeader } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { Submission } from "../ui/submission.js";
import { tableField, tableOf } from "../ui/table-editor.js";

const HEADERS = {
  "x-tags": "Tags, comma-separated",
  "x-deduplication-header": "The id for de-duplication",
  "x-deliver-at": "When it is due, in ms since 1970",
};

export function publishPage({ query }) {
  // The ids of the messages that may have been published, by what the form held.
  const unanswered = new Map();
  const submission = new Submission((form) => publish(form, unanswered));
  const hint = "On the default exchange, the queue's name.";
  const view = () => html`
    ${pageHeader({ title: "Publish a message", about: "It is a real message: consumers will get it like any other." })}
    <form class="card form" @submit=${submission.submit}>
      ${vhostField(vhostsTo("write"), query.vhost)}
      <div class="field-row">
        ${nameField("Exchange", "exchange", "exchanges", { value: query.exchange, placeholder: "(default)" })}
        ${textField("Routing key", "routing_key", { value: query.routing_key, hint })}
      </div>
      ${field("Body", html`<textarea name="body" rows="8" spellcheck="false"></textarea>`)}
      <div class="field-row">
        ${textField("Message id", "message_id", { placeholder: "Generated" })}
        ${textField("Order key", "order_key")}
        ${textField("Correlation id", "correlation_id")}
      </div>
      <div class="field-row">
        ${textField("Content type", "content_type")}
        ${textField("Delay", "x-deliver-in", { placeholder: "Such as 30s, 5 min or 2h" })}
      </div>
      ${tableField("Headers", "header", { known: HEADERS })}
      ${submission.footer("Publish")}
    </form>`;
  return { title: "Publish", view };
}

async function publish(form, unanswered) {
  const { "x-deliver-in": delay, ...values } = valuesOf(form);
  const { vhost, exchange, routing_key, body, message_id, order_key, correlation_id, content_type } = values;
  const content = JSON.stringify([...new FormData(form)]);
  const id = unanswered.get(content) ?? (message_id || `test-${Date.now().toString(36)}`);
  const headers = {
    ...tableOf(form),
    ...(order_key && { "x-order-key": order_key }),
    ...(delay && { "x-deliver-in": /^[\d.]+$/.test(delay) ? `${delay}s` : delay }),
  };
  const properties = {
    message_id: id,
    delivery_mode: 2,
    headers,
    ...(correlation_id && { correlation_id }),
    ...(content_type && { content_type }),
  };
  const route = path`exchanges/${vhost}/${exchange || "amq.default"}/publish`;
  const follow = link(hrefs.search({ vhost, id }), "See what happened to it");
  if (unanswered.has(content) && (await isKnown(vhost, id))) {
    unanswered.delete(content);
    return notice("warn", html`The broker has <bdi>${id}</bdi> already, so it was not sent again. ${follow}`);
  }
  const answer = await api
    .post(route, { routing_key, properties, payload: body, payload_encoding: "string" })
    .catch((error) => (error.isTransient ? { error } : Promise.reject(error)));
  const { routed, duplicate, error } = answer;
  if (error) {
    unanswered.set(content, id);
    const cause = error.status === 0 ? "No answer came" : `The broker cannot say (${error.message})`;
    return notice("bad", html`${cause}, so <bdi>${id}</bdi> may have been published. Press again: it is sent only if a
      search does not find it. ${follow}`);
  }
  unanswered.delete(content);
  if (duplicate) {
    return notice("warn", html`Dropped <bdi>${id}</bdi> as a duplicate: its id was seen within the window. ${follow}`);
  }
  return routed
    ? notice("good", html`Published <bdi>${id}</bdi>. ${follow}`)
    : notice("warn", html`Published <bdi>${id}</bdi>, but it reached no queue: check the routing key. ${follow}`);
}

async function isKnown(vhost, id) {
  const { items } = await api.get(path`messages/${vhost}`, { id, limit: 1 });
  return items.length > 0;
}
