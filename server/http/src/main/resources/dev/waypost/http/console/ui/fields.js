// Form fields. They are given their first value as an attribute, so that a redraw never overwrites what was typed.
import { api, path } from "../app/api.js";
import { html, nothing, render } from "../lit.js";

let ids = 0;

/** What was typed into a line is trimmed, unless it is a password, or a name that the broker gave. */
export function valuesOf(form) {
  const values = Object.fromEntries(new FormData(form));
  for (const input of form.querySelectorAll("input[name]")) {
    const given = [input.defaultValue, ...[...(input.list?.options ?? [])].map((option) => option.value)];
    if (input.type === "text" && !given.includes(input.value)) values[input.name] = input.value.trim();
  }
  return values;
}

/** The API names a field by its place in the request, such as 'definition.message-ttl'. A user knows its label. */
export function explain(error, form) {
  const [, name, errorText] = error.message.match(/^'(?:[^']*\.)?([^'.]+)' (.*)$/s) ?? [];
  // Which queue or policy is meant is plain from the form.
  if (error.status !== 400 || !name) return error.message.replace(/^invalid (?:arg|key|header) '(.+?)'.*?: it /s, "$1 ");
  const input = form.elements.namedItem(name);
  input?.focus?.();
  const label = input?.labels?.[0]?.querySelector("span")?.textContent;
  return `${label ? `“${label}”` : name} ${errorText}`;
}

// The browser takes spaces for a value, and trimming would then leave none.
addEventListener("input", ({ target }) => {
  if (target.type !== "text" || !target.required) return;
  target.setCustomValidity(/^\s+$/.test(target.value) ? "Type more than spaces." : "");
});

export function field(label, control, hint) {
  return html`
    <div class="field">
      <label><span>${label}</span> ${control}</label>
      ${hint ? html`<p class="hint">${hint}</p>` : nothing}
    </div>`;
}

export function textField(label, name, { value = "", type = "text", required, placeholder, hint } = {}) {
  const input = html`
    <input name=${name} type=${type} value=${value} ?required=${required} spellcheck="false"
      placeholder=${placeholder ?? nothing} autocomplete=${type === "password" ? "new-password" : "off"}>`;
  return field(label, input, hint);
}

export function selectField(label, name, choices, { value, hint } = {}) {
  return field(label, html`<select name=${name}>${options(choices, value)}</select>`, hint);
}

/** A choice is a value, or [value, label]. */
export function options(choices, chosen) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  return pairs.map(([value, label]) => html`<option value=${value} ?selected=${value === chosen}>${label}</option>`);
}

export function checkField(label, name, { value = "on", checked, hint } = {}) {
  return html`
    <div class="check">
      <label><input type="checkbox" name=${name} value=${value} ?checked=${checked}> ${label}</label>
      ${hint ? html`<p class="hint">${hint}</p>` : nothing}
    </div>`;
}

/** With only one virtual host there is nothing to ask. */
export function vhostField(vhosts, chosen) {
  if (vhosts.length === 1) return html`<input type="hidden" name="vhost" value=${vhosts[0]}>`;
  return selectField("Virtual host", "vhost", vhosts, { value: chosen });
}

/** A name that suggests, as it is typed, the "queues" or "exchanges" of `vhost`, or else of its form's. */
export function nameField(label, name, resource, { value = "", vhost, required, placeholder, hint } = {}) {
  const suggest = async ({ target }) => {
    const list = target.nextElementSibling;
    target.setAttribute("list", (list.id ||= `suggestions-${++ids}`));
    const route = resource + path`/${vhost ?? valuesOf(target.form).vhost}`;
    const query = { page: 1, page_size: 20, name: target.value, sort: "name", columns: "name" };
    const { items } = await api.get(route, query).catch(() => ({ items: [] })); // The name can still be typed.
    render(
      items.map((item) => html`<option value=${item.name}></option>`),
      list,
    );
  };
  const input = html`
    <input name=${name} value=${value} ?required=${required} placeholder=${placeholder ?? nothing} autocomplete="off"
      spellcheck="false" @focus=${suggest} @input=${suggest}><datalist></datalist>`;
  return field(label, input, hint);
}
