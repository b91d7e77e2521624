/** What each of a queue's settings means. With "x-" in front it is an argument, and without it a policy's key. */
export const SETTINGS = {
  "delayed-retry-min": "Wait after the first failure, in ms",
  "delayed-retry-max": "Longest wait after a failure, in ms",
  "delayed-retry-multiplier": "Growth of the wait with each failure",
  "delayed-retry-type": "Failures that wait: all, failed, returned or disabled",
  "delivery-limit": "Failures that a message survives",
  "dead-letter-exchange": "Exchange for dead letters",
  "dead-letter-routing-key": "Routing key for dead letters",
  "order-on-dead": "What a dead letter does to its key: free or block",
  "dedup-window": "How long an id is remembered, in ms",
  "message-ttl": "A message's time to live, in ms",
  "max-length": "Most messages",
  "max-length-bytes": "Most bytes of bodies",
  overflow: "When full: drop-head, reject-publish or reject-publish-dlx",
  "rate-limit": "Most deliveries in a period",
  "rate-period": "The rate limit's period, in ms",
  "rate-algorithm": "token-bucket, leaky-bucket, fixed-window or sliding-window",
  "consumer-timeout": "Time to ack a delivery, in ms",
  history: "Shown of a message that has left: full, events or none",
  expires: "Deleted when unused for this long, in ms",
};

export const ARGUMENTS = {
  ...Object.fromEntries(Object.entries(SETTINGS).map(([name, meaning]) => [`x-${name}`, meaning])),
  "x-max-priority": "Highest priority",
  "x-single-active-consumer": "One consumer at a time",
  "x-queue-type": "classic or quorum",
};
