// Confirms dropping messages. It shows the current count, and drops no more than that unless the user agrees.
import { refresh } from "../app/page-loader.js";
import { html, nothing } from "../lit.js";
import { Dialog } from "./dialog.js";
import { checkField } from "./fields.js";
import { notice } from "./layout.js";
import { toast } from "./toast.js";

/**
 * preview() resolves to { messages, body }: how many would be dropped now, and what to say. drop(guard, values) adds
 * the guard to its request's query, and resolves to a sentence that says what was done.
 */
export async function dropDialog({ title, confirm, preview, drop }) {
  const dialog = new Dialog(title);
  try {
    let outcome = {};
    while (outcome && !outcome.done) outcome = await ask(dialog, confirm, await preview(), drop, outcome.askAgain);
    if (!outcome) return;
    dialog.close();
    toast(outcome.done);
  } catch (error) {
    dialog.show(notice("bad", error.status === 404 ? "It no longer exists." : error.message), dialog.closeButton("Close"));
  }
  refresh();
}

function ask(dialog, confirm, { messages, body }, drop, why) {
  const grown = why?.status === 400;
  return dialog.ask({
    body: html`
      ${why ? notice("warn", grown ? "More messages have arrived, so nothing was dropped." : why.message) : nothing}
      ${body}
      ${grown ? checkField("Also drop any that arrive meanwhile", "regardless") : nothing}`,
    confirm,
    danger: true,
    act: (values) =>
      drop(values.regardless ? {} : { "if-at-most": messages }, values).then(
        (done) => ({ done }),
        (error) => {
          // After a proxy's 502 it may have been done, and the old count would then admit messages that came since.
          if (error.isTransient || (error.status === 400 && error.message.includes("not at most"))) {
            return { askAgain: error };
          }
          throw error;
        },
      ),
  });
}
