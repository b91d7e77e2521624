// Whether the broker answers. A request may rightly take long, so while one waits the health check is asked too. If
// nothing at all comes back, the broker is silent; a node without a leader says whom it reaches.

const PROBE_AFTER_MS = 1000;
const SILENT_AFTER_MS = 2500;
const PROBE_PATIENCE_MS = 10_000;

/** `leaderless` is { node, reachable, unreachable } while the node has no leader. */
export const contact = { silent: false, leaderless: null };

let changed = () => {};
let waiting = 0;
let probing = false;
let probeTimer;
let silenceTimer;

export const hasContact = () => !contact.silent && !contact.leaderless;

export function onContactChange(listener) {
  changed = listener;
}

/** Resolves as the fetch does. */
export async function watched(fetching) {
  if (waiting++ === 0) restartTimers();
  try {
    return await fetching.then(hear);
  } finally {
    if (--waiting === 0) restartTimers();
  }
}

async function hear(response) {
  const problem = response.status === 503 ? await response.clone().json().catch(() => ({})) : {};
  const { node, reachable, unreachable } = problem;
  // Other failures may be a proxy's, or say that the engine is stuck.
  if (node || response.status < 500) {
    update({ silent: false, leaderless: node ? { node, reachable, unreachable } : null });
    restartTimers();
  }
  return response;
}

function update(state) {
  if (JSON.stringify(state) === JSON.stringify(contact)) return;
  Object.assign(contact, state);
  changed();
}

function restartTimers() {
  clearTimeout(silenceTimer);
  if (isWatching()) silenceTimer = setTimeout(() => update({ silent: true, leaderless: null }), SILENT_AFTER_MS);
  scheduleProbe();
}

function isWatching() {
  return waiting > 0 || !hasContact();
}

function scheduleProbe() {
  clearTimeout(probeTimer);
  if (isWatching() && !probing) probeTimer = setTimeout(probe, PROBE_AFTER_MS);
}

async function probe() {
  probing = true;
  await fetch("health/ready", { signal: AbortSignal.timeout(PROBE_PATIENCE_MS) }).then(hear, () => {});
  probing = false;
  scheduleProbe();
}
