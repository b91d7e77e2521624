// The rates in the `message_stats` of a queue or an exchange, by kind: "publish", "ack" and so on.
import { rate } from "./format.js";
import { NONE } from "./layout.js";

export const rateField = (kind) => `message_stats.${kind}_details.rate`;

const perSecond = (thing, kind) => thing.message_stats?.[`${kind}_details`]?.rate ?? 0;

export function rateOf(thing, kind) {
  return rate(perSecond(thing, kind));
}

export function rateColumn(label, kind) {
  const cell = (thing) => (perSecond(thing, kind) ? rateOf(thing, kind) : NONE);
  return { label, hint: "Messages a second", kind: "number", sort: rateField(kind), cell };
}
