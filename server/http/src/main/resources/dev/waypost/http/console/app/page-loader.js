// Loads and draws the current page, and reloads it at intervals if it is live.
//
// A page is { title, view, load?, live?, missing?, leaderless? }. view() gets what load() resolves to, and whether that
// is outdated. `missing` explains a 404, and leaderless() is the view while the node has no leader.
import { leaderlessInWords } from "../cluster/leaderless.js";
import { html, keyed, nothing } from "../lit.js";
import { button } from "../ui/buttons.js";
import { clock } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { emptyState, notice } from "../ui/layout.js";
import { brokerStatus, isBrokerAvailable } from "./broker-status.js";
import { redraw } from "./screen.js";

const REFRESH_MS = 3000;

let page = null;
let shown = {}; // { page, data, at, error }: it lags behind `page` while a refined view loads.
let openedPages = 0;
let loads = 0;
let busy = false;
let paused = false;
let heldForSelection = false;
let timer;

/** With `fresh`, the screen is cleared; otherwise the present view stays until the new data has come. */
export function openPage(newPage, { fresh }) {
  page = newPage;
  document.title = `${page.title} · Waypost`;
  if (fresh) {
    openedPages++;
    shown = {};
    redraw();
    scrollTo(0, 0);
    document.querySelector("main").focus({ preventScroll: true });
  }
  refresh();
}

export function closePage() {
  page = null;
  shown = {};
  loads++;
  clearTimeout(timer);
}

export function refresh() {
  if (!page) return;
  busy = true;
  redraw();
  return load(() => true);
}

async function load(mayShow) {
  clearTimeout(timer);
  const thisLoad = ++loads;
  const outcome = await outcomeOf(page);
  if (thisLoad !== loads) return;
  busy = false;
  if (page.live) timer = setTimeout(tick, REFRESH_MS);
  if (!mayShow()) return;
  shown = outcome;
  heldForSelection = false;
  redraw();
}

async function outcomeOf(loading) {
  try {
    return { page: loading, data: await loading.load?.(), at: Date.now() };
  } catch (error) {
    // Old figures are better than none while the broker restarts, but not once the thing itself is gone.
    return error.isTransient && shown.page === loading ? { ...shown, error } : { error };
  }
}

function tick() {
  if (mayAutoRefresh()) return load(mayAutoRefresh);
  timer = setTimeout(tick, REFRESH_MS);
  if (heldForSelection || document.hidden) return;
  heldForSelection = true;
  redraw();
}

export function brokerStatusChanged() {
  if (isBrokerAvailable() && shown.error?.isTransient && !paused) refresh();
  else redraw();
}

// Changing text that is selected would drop the selection before it could be copied.
function mayAutoRefresh() {
  const selection = getSelection();
  const selecting = !selection.isCollapsed && document.querySelector("main").contains(selection.focusNode);
  return !paused && !document.hidden && !selecting;
}

document.addEventListener("visibilitychange", () => {
  if (page?.live && !busy && mayAutoRefresh()) load(mayAutoRefresh);
});

export function pageView() {
  const replacement = brokerStatus.leaderless && page?.leaderless?.(brokerStatus.leaderless);
  const outdated = !replacement && (!isBrokerAvailable() || Boolean(shown.page && shown.error));
  return html`
    <main tabindex="-1" class=${outdated && shown.at && page?.load ? "outdated" : nothing} aria-label=${page?.title}
      aria-busy=${busy}>
      ${outdated ? outdatedNotice() : nothing}
      ${replacement || keyed(openedPages, content(outdated))}
    </main>`;
}

function content(outdated) {
  if (shown.page) return shown.page.view(shown.data, { outdated });
  return shown.error ? failure(shown.error) : html`<p class="loading muted">Loading…</p>`;
}

export function refreshControl() {
  if (!page?.load) return nothing;
  if (!page.live) return html`<button class="quiet" @click=${refresh}>${icon("refresh")} Refresh</button>`;
  const [tone, label] = liveness();
  return html`
    <button class="quiet" title=${paused ? "Resume updates" : "Pause updates"} @click=${togglePause}>
      <span class="dot ${tone}"></span> ${label}
    </button>`;
}

function liveness() {
  if (paused) return ["muted", "Paused"];
  if (shown.error || !isBrokerAvailable()) return ["bad", "Not updating"];
  return heldForSelection ? ["muted", "Held for your selection"] : ["good", "Live"];
}

function togglePause() {
  paused = !paused;
  if (paused) redraw();
  else refresh();
}

function outdatedNotice() {
  const since = shown.at && page?.load ? `This is how things stood at ${clock(shown.at)}.` : "";
  const { unresponsive, leaderless } = brokerStatus;
  if (leaderless) {
    return notice("bad", html`${leaderlessInWords(leaderless)} ${since} <a href="#/cluster">See the cluster</a>`);
  }
  // A slow reply may be harmless, so a screen reader is not interrupted until a request has failed.
  return shown.error && !unresponsive
    ? notice("warn", `${shown.error.message} ${since}`)
    : notice("warn", `The broker does not answer. ${since}`, { urgent: Boolean(shown.error) });
}

function failure(error) {
  const titles = { 0: "No connection", 403: "Not allowed", 404: "Not found" };
  return html`
    <h1>${page.title}</h1>
    <div class="card" role="alert">
      ${emptyState(
        titles[error.status] ?? "This page could not be loaded",
        (error.status === 404 && page.missing) || error.message,
        button("Try again", refresh),
      )}
    </div>`;
}
