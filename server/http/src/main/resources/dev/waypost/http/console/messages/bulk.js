// The steps of every bulk action: a dry run that fixes the set, the user's confirmation, and the job's progress.
import { api, path } from "../app/api.js";
import { refresh } from "../app/page-loader.js";
import { html, nothing } from "../lit.js";
import { button } from "../ui/buttons.js";
import { Dialog } from "../ui/dialog.js";
import { count, plural } from "../ui/format.js";
import { notice } from "../ui/layout.js";
import { toast, toastFailure } from "../ui/toast.js";

const POLL_MS = 400;
const SKIPPED = {
  gone: "no longer there",
  uncommitted: "not committed",
  body_withheld: "whose body is not kept for you",
  delayed: "not due yet",
  cancelled: "cancelled",
  duplicate: "dropped as a duplicate",
  not_delayed: "no longer delayed",
  queue_deleted: "whose queue is deleted",
};

/**
 * An action is { verb, past, noun, route, request, fields?, danger?, consequence(amount, plan) }.
 * The values of its `fields` join the request. The plan has those values, and the groups of the dry run's set.
 */
export async function runBulk(action) {
  const dialog = new Dialog(`${action.verb} ${action.noun}s`);
  try {
    const plan = await dryRun(dialog, action);
    const job = plan && (await confirm(dialog, action, plan));
    if (job) await runJob(dialog, action, job, plan.amount);
  } catch (error) {
    if (dialog.closed) toastFailure(error);
    dialog.show(notice("bad", error.message), dialog.closeButton("Close"));
  }
}

async function dryRun(dialog, { route, request, fields }) {
  const start = async (values) => ({ values, job: await api.post(route, { ...request, ...values, dry_run: true }) });
  const showCounting = (job) =>
    dialog.show(
      html`<p>Counting, without changing anything… ${job ? count(job.count) : nothing}</p> <progress></progress>`,
      dialog.closeButton("Cancel"),
    );

  if (!fields) showCounting();
  const started = await (fields ? dialog.ask({ body: fields, confirm: "Dry run", act: start }) : start({}));
  if (!started) return null;
  const job = await pollJob(started.job, (running) => (dialog.closed ? stop(running) : showCounting(running)));
  if (job.state === "failed") throw new Error(job.error);
  return dialog.closed ? null : { values: started.values, job, groups: job.groups, amount: job.count - job.skipped };
}

function confirm(dialog, { verb, noun, danger, consequence }, plan) {
  const { job, amount } = plan;
  const leftAlone = job.skipped ? notice("warn", `Left alone: ${skippedOf(job)}.`) : nothing;
  if (amount === 0) {
    dialog.show(
      html`<p>The dry run found nothing to ${verb.toLowerCase()}.</p> ${leftAlone}`,
      dialog.closeButton("Close"),
    );
    return null;
  }
  return dialog.ask({
    body: html`<p>${consequence(html`<strong>${plural(amount, noun)}</strong>`, plan)}</p> ${leftAlone}`,
    note: "Nothing has changed yet. Only these will be touched, whatever arrives meanwhile.",
    dismiss: "Not now",
    confirm: `${verb} ${count(amount)}`,
    danger,
    act: () =>
      api.post(path`jobs/${job.id}/confirm`).catch((error) => {
        if (!error.isTransient) throw error;
        const cause = error.status === 0 ? "No answer came" : `The broker cannot say (${error.message})`;
        throw new Error(`${cause}, so it may have begun. Press again to find out: nothing is done twice.`);
      }),
  });
}

function skippedOf(job) {
  return Object.entries(job.skipped_because)
    .map(([reason, amount]) => `${count(amount)} ${SKIPPED[reason] ?? reason}`)
    .join(", ");
}

async function runJob(dialog, { past, noun }, started, expected) {
  const showProgress = (job, unresponsive) => {
    const total = Math.max(expected, job.done);
    dialog.show(
      html`<p>${past} ${count(job.done)} of ${count(total)}…</p> <progress max=${total} value=${job.done}></progress>
        ${unresponsive ? notice("warn", "The broker does not answer. The job goes on when it is back.") : nothing}`,
      html`${dialog.closeButton("Go on in the background")}
        ${button("Stop", () => stop(job).catch(toastFailure), "danger")}`,
    );
  };
  const job = await pollJob(started, showProgress)
    .catch((error) => {
      throw new Error(`The job goes on, but cannot be followed from here: ${error.message}`);
    })
    .finally(refresh);
  const outcome = `${past} ${plural(job.done, noun)}${job.skipped ? `, and skipped ${skippedOf(job)}` : ""}.`;
  if (job.state === "failed") throw new Error(`${outcome} Then it failed: ${job.error}`);
  if (job.state === "done" && job.done < expected && !dialog.closed) {
    dialog.show(notice("warn", outcome), dialog.closeButton("Close"));
    return;
  }
  dialog.close();
  toast(job.state === "stopped" ? `Stopped. ${outcome}` : outcome, job.done < expected ? "warn" : "good");
}

// A job outlives a restart and a change of leader, so a broker that does not answer is waited for.
async function pollJob(started, whileRunning) {
  let job = started;
  let unresponsive = false;
  while (job.state === "running") {
    await whileRunning(job, unresponsive);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const latest = await api.get(path`jobs/${job.id}`).catch((error) => {
      if (!error.isTransient) throw error;
    });
    unresponsive = !latest;
    job = latest ?? job;
  }
  return job;
}

function stop(job) {
  return api.delete(path`jobs/${job.id}`);
}
