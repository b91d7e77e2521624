import { badge } from "../ui/layout.js";

export const STATES = {
  queued: { label: "Queued", tone: "info", meaning: "It is waiting for a consumer." },
  unacked: { label: "Unacked", tone: "info", meaning: "A consumer has it and has not acked yet." },
  retrying: { label: "Retrying", tone: "warn", meaning: "It failed, and is waiting for its next attempt." },
  blocked: { label: "Blocked", tone: "warn", meaning: "It is waiting behind an earlier message of its order key." },
  delayed: { label: "Delayed", tone: "later", meaning: "It is being held back." },
  prepared: { label: "Prepared", tone: "later", meaning: "It is waiting for its publisher to commit it." },
  undecided: { label: "Undecided", tone: "bad", meaning: "It was prepared, and no check about it was answered." },
  acked: { label: "Acked", tone: "good", meaning: "It was delivered and acked." },
  dead: { label: "Dead", tone: "bad", meaning: "It was given up on." },
  expired: { label: "Expired", tone: "warn", meaning: "Its time to live ran out." },
  cancelled: { label: "Cancelled", tone: "muted", meaning: "It was cancelled before it was due." },
  rolled_back: { label: "Rolled back", tone: "muted", meaning: "It was prepared, and then called off." },
  unroutable: { label: "Unroutable", tone: "bad", meaning: "No binding matched, so it reached no queue." },
  duplicate: { label: "Duplicate", tone: "muted", meaning: "It repeated an earlier id, so it was not queued." },
  refused: { label: "Refused", tone: "bad", meaning: "Its queue was full." },
  discarded: { label: "Discarded", tone: "muted", meaning: "It was removed without being consumed." },
};

export function stateBadge(state) {
  return badge(STATES[state]?.label ?? state, STATES[state]?.tone);
}
