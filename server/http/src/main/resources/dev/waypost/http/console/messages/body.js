// A body as text: JSON indented, and bytes in hexadecimal. It is never interpreted, whatever its content type.
import { api, path } from "../app/api.js";
import { html } from "../lit.js";
import { bytes } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { card, when } from "../ui/layout.js";
import { toastFailure } from "../ui/toast.js";

const HEX_BYTES = 1024;
const HEX_ROW = 16;
const MAX_INDENT = 20;
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

export function bodyCard(vhost, message) {
  const { ref, size, body, body_encoding: encoding, body_truncated: truncated, body_withheld: withheld } = message;
  if (withheld) return card({ title: "Body" }, html`<p class="body muted">Withheld: ${withheld}.</p>`);
  const binary = encoding === "base64";
  const save = () => api.download(path`messages/${vhost}/${ref}/body`, `message-${ref}.bin`).catch(toastFailure);
  const actions = when(size, html`<button class="small" @click=${save}>${icon("download")} Download</button>`);
  const cut = truncated || (binary && size > HEX_BYTES);
  const about = cut
    ? `The start of ${bytes(size)}. Download it for the rest.`
    : binary
      ? "Not text, so shown in hexadecimal."
      : null;
  const content = size
    ? html`<pre class="body ${binary ? "hex" : ""}" tabindex="0">${binary ? hex(body) : indented(body)}</pre>`
    : html`<p class="body muted">The body is empty.</p>`;
  return card({ title: "Body", about, actions }, content);
}

// Token by token, because parsing and printing would round long numbers and reorder keys.
function indented(text) {
  if (!isJson(text)) return text;
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, MAX_INDENT))}`;
  const laidOut = (token) => {
    if (token === "{" || token === "[") {
      depth++;
      return token + newLine();
    }
    if (token === "}" || token === "]") {
      depth--;
      return newLine() + token;
    }
    return token === "," ? token + newLine() : token === ":" ? ": " : token;
  };
  return text.match(JSON_TOKEN).map(laidOut).join("");
}

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function hex(base64) {
  const raw = atob(base64).slice(0, HEX_BYTES);
  const digits = (number, width) => number.toString(16).padStart(width, "0");
  const row = (_, index) => {
    const part = raw.slice(index * HEX_ROW, (index + 1) * HEX_ROW);
    const codes = [...part].map((character) => digits(character.charCodeAt(0), 2)).join(" ");
    return `${digits(index * HEX_ROW, 4)}  ${codes.padEnd(HEX_ROW * 3)} ${part.replace(/[^ -~]/g, ".")}`;
  };
  return Array.from({ length: Math.ceil(raw.length / HEX_ROW) }, row).join("\n");
}
