// The broker's HTTP API. Routes are relative, so that the console also works below a proxy's prefix.
import { monitorFetch } from "./broker-status.js";

const TIMEOUT_MS = 30_000;
const UPLOAD_TIMEOUT_MS = 600_000;

/** An error reply of the API. Status 0 means that no reply came. */
export class ApiError extends Error {
  constructor(status, reason) {
    super(reason);
    this.status = status;
    // The broker may be restarting, or changing its leader.
    this.isTransient = status === 0 || status >= 500;
  }
}

let signedOut = () => {};

export function onUnauthorized(listener) {
  signedOut = listener;
}

export const api = {
  get: (route, query) => json("GET", route, { query }),
  post: (route, body) => json("POST", route, { body }),
  put: (route, body) => json("PUT", route, { body }),
  // A plain PUT would replace what has that name, or bring back what was deleted meanwhile.
  create: (route, body, errorText, method = "PUT") => saveIf("If-None-Match", method, route, body, errorText),
  update: (route, body, errorText) => saveIf("If-Match", "PUT", route, body, errorText),
  delete: (route, query) => json("DELETE", route, { query }),
  // The file goes as it is: parsed and written again, its 2.0 would become 2.
  upload: (route, file) => json("POST", route, { body: file, timeout: UPLOAD_TIMEOUT_MS }),
  download,
};

/** A template tag that percent-encodes each name: path`queues/${vhost}/${name}`. */
export function path(strings, ...names) {
  return String.raw(strings, ...names.map(encodeURIComponent));
}

/** Leaves out the parameters that are absent or empty. */
export function queryString(query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** Keeps a 64-bit integer, such as an id in a header, as its digits: a double would round it. */
export function parseJson(text) {
  return JSON.parse(text, (_, value, context) =>
    context && Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context.source) : value,
  );
}

async function json(method, route, options) {
  const text = await (await send(method, route, options)).text().catch(() => {
    throw noAnswer(method, route);
  });
  return text ? parseJson(text) : null;
}

function noAnswer(method, route) {
  const changes = method !== "GET" && route !== "session";
  return new ApiError(0, `The broker does not answer${changes ? ", so this may or may not have been done" : ""}.`);
}

function saveIf(condition, method, route, body, errorText) {
  return json(method, route, { body, headers: { [condition]: "*" } }).catch((error) => {
    throw error.status === 412 ? new ApiError(412, errorText) : error;
  });
}

// A plain link cannot carry the console's header.
async function download(route, filename) {
  const href = URL.createObjectURL(await (await send("GET", route, {})).blob());
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}

async function send(method, route, { query, body, headers, timeout = TIMEOUT_MS }) {
  // A browser resolves "." and ".." even when they are encoded, and the request would reach another resource.
  if (route.split("/").some((segment) => segment === "." || segment === "..")) {
    throw new ApiError(400, "A browser cannot address a name that is “.” or “..”.");
  }
  const fetching = fetch(`api/${route}${queryString(query)}`, {
    method,
    headers: { "X-Waypost-Console": "1", ...headers, ...(body && { "Content-Type": "application/json" }) },
    body: body instanceof Blob ? body : body && JSON.stringify(body),
    signal: AbortSignal.timeout(timeout),
  });
  const response = await monitorFetch(fetching).catch(() => {
    throw noAnswer(method, route);
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  if (response.status === 401) signedOut();
  throw new ApiError(response.status, problem.reason ?? `The answer was HTTP ${response.status}.`);
}
