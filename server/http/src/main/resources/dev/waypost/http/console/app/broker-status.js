// Tracks whether the broker responds. A request may rightly take long, so the health check is polled while one is
// pending. If neither returns, the broker is unresponsive. A node without a leader says which nodes it reaches.

const PROBE_AFTER_MS = 1000;
const UNRESPONSIVE_AFTER_MS = 2500;
const PROBE_TIMEOUT_MS = 10_000;

/** `leaderless` is { node, reachable, unreachable } while the node has no leader. */
export const brokerStatus = { unresponsive: false, leaderless: null };

let changed = () => {};
let waiting = 0;
let probing = false;
let probeTimer;
let unresponsiveTimer;

export const isBrokerAvailable = () => !brokerStatus.unresponsive && !brokerStatus.leaderless;

export function onBrokerStatusChange(listener) {
  changed = listener;
}

/** Resolves as the fetch does. */
export async function monitorFetch(fetching) {
  if (waiting++ === 0) restartTimers();
  try {
    return await fetching.then(onResponse);
  } finally {
    if (--waiting === 0) restartTimers();
  }
}

async function onResponse(response) {
  const problem = response.status === 503 ? await response.clone().json().catch(() => ({})) : {};
  const { node, reachable, unreachable } = problem;
  // Any other 5xx may come from a proxy, or mean that the engine is stuck.
  if (node || response.status < 500) {
    update({ unresponsive: false, leaderless: node ? { node, reachable, unreachable } : null });
    restartTimers();
  }
  return response;
}

function update(state) {
  if (JSON.stringify(state) === JSON.stringify(brokerStatus)) return;
  Object.assign(brokerStatus, state);
  changed();
}

function restartTimers() {
  clearTimeout(unresponsiveTimer);
  const markUnresponsive = () => update({ unresponsive: true, leaderless: null });
  if (isWatching()) unresponsiveTimer = setTimeout(markUnresponsive, UNRESPONSIVE_AFTER_MS);
  scheduleProbe();
}

function isWatching() {
  return waiting > 0 || !isBrokerAvailable();
}

function scheduleProbe() {
  clearTimeout(probeTimer);
  if (isWatching() && !probing) probeTimer = setTimeout(probe, PROBE_AFTER_MS);
}

async function probe() {
  probing = true;
  await fetch("health/ready", { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }).then(onResponse, () => {});
  probing = false;
  scheduleProbe();
}
