// Who is signed in, and what they may do. The broker enforces permissions; this only hides useless controls.
import { api, onUnauthorized } from "./api.js";

const RETRY_MS = 1000;

/**
 * `user` is undefined until the broker has been asked, and null when nobody is signed in. `vhosts` are those whose
 * queues the user may list; `knownVhosts` also has those that a monitoring user can only see.
 */
export const session = { user: undefined, vhosts: [], knownVhosts: [], expired: false };

let changed = () => {};

export function onSessionChange(listener) {
  changed = listener;
}

onUnauthorized(() => {
  if (!session.user) return;
  session.expired = true;
  setUser(null);
});

export async function signIn(credentials) {
  await api.post("session", credentials);
  await loadUser();
}

export async function signOut() {
  await api.delete("session");
  session.expired = false;
  setUser(null);
}

/** A broker that does not respond has signed nobody out: a known user is kept, and otherwise the request is retried. */
export function reloadSession() {
  return loadUser().catch((error) => {
    if (!error.isTransient) setUser(session.user ?? null);
    else if (session.user === undefined) setTimeout(reloadSession, RETRY_MS);
  });
}

async function loadUser() {
  const user = await api.get("whoami");
  const known = (await api.get("vhosts", { columns: "name" })).map((vhost) => vhost.name);
  const own = user.permissions.map((permission) => permission.vhost).sort();
  session.knownVhosts = known;
  session.vhosts = user.tags.includes("administrator") ? known : own;
  setUser(user);
}

function setUser(user) {
  const another = session.user === undefined || session.user?.name !== user?.name;
  session.user = user;
  if (another) changed();
}

export const may = {
  administer: () => hasTag("administrator"),
  monitor: () => hasTag("administrator", "monitoring"),
  setPolicies: () => hasTag("administrator", "policymaker") && session.vhosts.length > 0,
  configure: (vhost, name) => permits("configure", vhost, name),
  write: (vhost, name) => permits("write", vhost, name),
  writeSomething: (vhost) => vhostsTo("write").includes(vhost),
  read: (vhost, name) => permits("read", vhost, name),
  publish: (vhost, exchange) => permits("write", vhost, exchange || "amq.default"),
};

/** The virtual hosts in which the user has this right ("configure", "write" or "read") to anything at all. */
export function vhostsTo(right) {
  return session.user.permissions
    .filter((permission) => permission[right] !== "" && permission[right] !== "^$")
    .map((permission) => permission.vhost)
    .sort();
}

export function hasManyVhosts() {
  return session.vhosts.length > 1;
}

function hasTag(...tags) {
  return tags.some((tag) => session.user.tags.includes(tag));
}

function permits(right, vhost, name) {
  const pattern = session.user.permissions.find((permission) => permission.vhost === vhost)?.[right];
  try {
    return Boolean(pattern) && new RegExp(pattern).test(name);
  } catch {
    return true; // A pattern in a syntax that only the broker knows.
  }
}
