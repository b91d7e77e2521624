// What surrounds every page: the navigation, the search box and the user's corner.
import { html, nothing } from "../lit.js";
import { valuesOf } from "../ui/fields.js";
import { icon } from "../ui/icons.js";
import { toastFailure } from "../ui/toast.js";
import { pageView, refreshControl } from "./page-loader.js";
import { navigation } from "./pages.js";
import { currentRoute, go, hrefs } from "./router.js";
import { redraw } from "./screen.js";
import { session, signOut } from "./session.js";
import { themeButton } from "./theme.js";

let menuOpen = false; // On a narrow screen, where the sections fold away.

export function shellView() {
  const route = currentRoute();
  return html`
    <div class="shell">
      <button class="skip" @click=${() => document.querySelector("main").focus()}>Skip to the page</button>
      <nav class="sidebar" aria-label="Sections" @click=${toggleMenu}>
        <a class="brand" href="#/"><img src="console/logo.svg" alt=""> Waypost</a>
        <button class="menu" aria-expanded=${menuOpen}>${icon("menu")} Menu</button>
        ${[...navigation(route)].map(([group, entries]) => navigationGroup(group, entries))}
      </nav>
      <header class="topbar">
        ${searchBox()}
        ${refreshControl()}
        ${themeButton()}
        <span class="user" title=${session.user.tags.join(", ")}>${icon("user")} <bdi>${session.user.name}</bdi></span>
        <button class="quiet" @click=${() => signOut().catch(toastFailure)}>Sign out</button>
      </header>
      ${pageView()}
    </div>`;
}

function toggleMenu({ target }) {
  if (!target.closest("a, button")) return;
  menuOpen = !menuOpen && target.closest("button") !== null;
  redraw();
}

function navigationGroup(group, entries) {
  const link = (entry) => html`
    <a href="#/${entry.name}" aria-current=${entry.current ? "page" : nothing}>${icon(entry.icon)} ${entry.label}</a>`;
  return html`${group ? html`<div class="group">${group}</div>` : nothing} ${entries.map(link)}`;
}

function searchBox() {
  return html`
    <form class="search-box" role="search" @submit=${search}>
      ${icon("search")}
      <input id="search" name="q" type="search" aria-label="Find a message" aria-keyshortcuts="/" autocomplete="off"
        spellcheck="false" placeholder="Find a message by id, order key or correlation id">
      <kbd aria-hidden="true">/</kbd>
    </form>`;
}

function search(event) {
  event.preventDefault();
  const q = valuesOf(event.target).q.trim();
  event.target.reset();
  go(hrefs.search({ q }));
}

addEventListener("keydown", (event) => {
  const typing = event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey || !session.user) return;
  event.preventDefault();
  document.getElementById("search").focus();
});
