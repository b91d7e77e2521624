import { bytes, duration } from "../ui/format.js";

/** What each of a queue's settings means. With "x-" in front it is an argument, and without it a policy's key. */
export const SETTINGS = {
  "delayed-retry-min": "Wait after the first failure, such as 5s",
  "delayed-retry-max": "Longest wait after a failure, such as 10 min",
  "delayed-retry-multiplier": "Growth of the wait with each failure",
  "delayed-retry-type": "Failures that wait: all, failed, returned or disabled",
  "delivery-limit": "Failures that a message survives",
  "dead-letter-exchange": "Exchange for dead letters",
  "dead-letter-routing-key": "Routing key for dead letters",
  "dead-letter-strategy": "How dead letters are handed on: at-most-once or at-least-once",
  "order-on-dead": "What a dead letter does to its key: free or block",
  "dedup-window": "How long an id is remembered, such as 2h",
  "message-ttl": "A message's time to live, such as 7d",
  "max-length": "Most messages",
  "max-length-bytes": "Most bytes of bodies, such as 500 MB",
  overflow: "When full: drop-head, reject-publish or reject-publish-dlx",
  "rate-limit": "Most deliveries in a period",
  "rate-period": "The rate limit's period, such as 1s",
  "rate-algorithm": "token-bucket, leaky-bucket, fixed-window or sliding-window",
  "consumer-timeout": "Time to ack a delivery, such as 30 min",
  "timeout-action": "What a timeout does to the consumer: close or cancel",
  history: "Shown of a message that has left: full, events or none",
  expires: "Deleted when unused for this long, such as 1d",
};

const TIMES = /^(x-)?(delayed-retry-(min|max)|dedup-window|message-ttl|rate-period|consumer-timeout|expires)$/;

/** A time or a size as people read it; null for other settings. */
export function inUnits(name, value) {
  if (!(Number(value) >= 0)) return null;
  if (TIMES.test(name)) return duration(Number(value));
  return name.endsWith("max-length-bytes") ? bytes(Number(value)) : null;
}

export const ARGUMENTS = {
  ...Object.fromEntries(Object.entries(SETTINGS).map(([name, meaning]) => [`x-${name}`, meaning])),
  "x-max-priority": "Highest priority",
  "x-single-active-consumer": "One consumer at a time",
  "x-shard-group": "Queues with the same value share a shard",
  "x-queue-type": "classic or quorum",
};
