// The pieces that pages are made of.
import { refine, refined } from "../app/router.js";
import { html, nothing } from "../lit.js";
import { count, moment, plain } from "./format.js";
import { icon } from "./icons.js";

/** `parent` is [label, href]. */
export function pageHeader({ title, parent, badges, about, actions }) {
  return html`
    <div class="page-header">
      <div>
        ${parent ? html`<a class="parent" href=${parent[1]}>${parent[0]} ${icon("chevron")}</a>` : nothing}
        <div class="title"><h1><bdi>${title}</bdi></h1> ${badges}</div>
        ${about ? html`<p class="muted">${about}</p>` : nothing}
      </div>
      <div class="actions">${actions}</div>
    </div>`;
}

export function card({ title, about, actions }, content) {
  return html`
    <section class="card" aria-label=${title}>
      <header>
        <div><h2>${title}</h2> ${about ? html`<p class="muted">${about}</p>` : nothing}</div>
        <div class="actions">${actions}</div>
      </header>
      ${content}
    </section>`;
}

export function emptyState(title, explanation, action) {
  return html`<div class="empty"><strong>${title}</strong> <p class="muted">${explanation}</p> ${action}</div>`;
}

/** A tone is "good", "info", "later", "warn", "bad" or "muted". */
export function notice(tone, content, { urgent = true } = {}) {
  const alarming = tone === "bad" || tone === "warn";
  return html`
    <div class="notice ${tone}" role=${alarming && urgent ? "alert" : "status"}>
      ${icon(alarming ? "alert" : tone === "good" ? "check" : "info")} <div>${content}</div>
    </div>`;
}

export function badge(label, tone = "muted") {
  return html`<span class="badge ${tone}">${label}</span>`;
}

/** [label, value] pairs; those without a value are left out. */
export function propertyList(pairs) {
  const given = pairs.filter(([, value]) => value != null && value !== "");
  return html`<dl class="properties">${given.map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
}

/** An AMQP table, such as headers or arguments. */
export function tableProperties(table) {
  return propertyList(Object.entries(table).map(([name, value]) => [code(name), code(plain(value))]));
}

/** An AMQP table that is small enough for a cell. */
export function inlineTable(table) {
  const pair = ([name, value]) => html`<code class="chip">${name}: ${plain(value)}</code> `;
  return Object.entries(table ?? {}).map(pair);
}

export function code(text) {
  return html`<code>${text}</code>`;
}

export const NONE = html`<span class="faint">–</span>`;

/** A zero fades, so that the other numbers stand out. */
export function amount(number, tone = "") {
  return html`<span class=${number ? `amount ${tone}` : "faint"}>${count(number ?? 0)}</span>`;
}

export function time(at, options) {
  const utc = new Date(at).toISOString();
  return html`<time datetime=${utc} title=${utc}>${moment(at, options)}</time>`;
}

/** Links to the views of one page, as { name: label }; the first is the default. */
export function tabs(labels, current) {
  const tab = ([name, label], index) => {
    const change = { tab: index ? name : null, page: null };
    const open = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      refine(change);
    };
    return html`
      <a href=${refined(change)} aria-current=${name === current ? "page" : nothing} @click=${open}>${label}</a>`;
  };
  return html`<nav class="tabs" aria-label="Views">${Object.entries(labels).map(tab)}</nav>`;
}

export function when(condition, template) {
  return condition ? template : nothing;
}
