// A user's tags, which say what they may do in the console and the management API.
import { html } from "../lit.js";
import { checkField } from "../ui/fields.js";
import { badge } from "../ui/layout.js";

const TAGS = new Map([
  ["management", "Uses the console, within their own virtual hosts."],
  ["policymaker", "Also sets policies there."],
  ["monitoring", "Also sees everyone's connections, and the whole broker's totals."],
  ["history", "With one of those, reads the bodies of messages that have left their queues."],
  ["administrator", "Does all of that, and manages users and webhooks."],
]);

export function tagBadges({ tags }) {
  return tags.map((tag) => html`${badge(tag, tag === "administrator" ? "info" : "muted")} `);
}

/** Tags that mean nothing here are listed too, so that saving keeps them. */
export function tagsField(tags) {
  const box = (tag) => checkField(tag, "tag", { value: tag, checked: tags.includes(tag), hint: TAGS.get(tag) });
  const all = [...new Set([...TAGS.keys(), ...tags])];
  return html`<fieldset class="field"><legend>Tags</legend> ${all.map(box)}</fieldset>`;
}

export function tagsOf(form) {
  return new FormData(form).getAll("tag");
}
