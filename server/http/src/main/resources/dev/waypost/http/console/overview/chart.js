// A line chart over time. Pointing at it, or the arrow keys, read off the values of one moment in its legend.
import { html, nothing, render, svg } from "../lit.js";
import { clock } from "../ui/format.js";

const GRID_STEPS = 4;
const SHORTEST_SPAN_MS = 60_000;

/** `series` are { field, label }; `format` writes a value in the legend, and `formatTick` on the axis. */
export function chart(settings) {
  return html`<time-chart .settings=${settings}></time-chart>`;
}

/** The top of an axis whose steps are round: 1, 2, 2.5 or 5 times a power of ten. */
function roundTop(highest) {
  const least = Math.max(highest / GRID_STEPS, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const steps = (power === 1 ? [1, 2, 5, 10] : [1, 2, 2.5, 5, 10]).map((factor) => factor * power);
  return GRID_STEPS * steps.find((step) => step >= least);
}

/** Places times and values in the plot, in percent. */
function scaleOf({ samples, series }) {
  const end = samples.length ? Date.parse(samples.at(-1).at) : Date.now();
  const start = Math.min(samples.length ? Date.parse(samples[0].at) : end, end - SHORTEST_SPAN_MS);
  const top = roundTop(Math.max(0, ...samples.flatMap((sample) => series.map(({ field }) => sample[field] ?? 0))));
  return {
    start,
    end,
    top,
    x: (sample) => (100 * (Date.parse(sample.at) - start)) / (end - start),
    y: (value) => 100 - (100 * value) / top,
  };
}

/** A missing value breaks the line, and a value that stands alone is a dot. */
function linePath(samples, field, { x, y }) {
  const step = (sample, index) => {
    if (sample[field] == null) return "";
    const point = `${x(sample).toFixed(2)} ${y(sample[field]).toFixed(2)}`;
    return samples[index - 1]?.[field] == null ? `M${point}h0` : `L${point}`;
  };
  return samples.map(step).join("");
}

class TimeChart extends HTMLElement {
  #settings;
  #pointedAt = null;

  set settings(settings) {
    this.#settings = settings;
    this.#draw();
  }

  #draw() {
    const { title, samples, series, format, formatTick } = this.#settings;
    const scale = scaleOf(this.#settings);
    const pointed = samples.find((sample) => sample.at === this.#pointedAt);
    const read = pointed ?? samples.at(-1) ?? {};
    const ticks = Array.from({ length: GRID_STEPS + 1 }, (_, step) => scale.top * (1 - step / GRID_STEPS));
    const tickLabel = (tick) => html`<span>${tick ? formatTick(tick) : 0}</span>`;
    const legend = ({ field, label }, index) => html`
      <div class="series-${index}"><dt>${label}</dt><dd>${read[field] == null ? "–" : format(read[field])}</dd></div>`;
    const line = ({ field }, index) =>
      svg`<path class="line series-${index}" d=${linePath(samples, field, scale)}></path>`;
    const view = html`
      <dl class="legend">${series.map(legend)}</dl>
      <div class="y-axis" aria-hidden="true">${ticks.map(tickLabel)}</div>
      <div class="plot" tabindex="0" role="img" aria-label="${title} over time. The arrow keys move through it."
        @pointermove=${(event) => this.#pointWith(event, scale)} @pointerleave=${() => this.#point(null)}
        @keydown=${(event) => this.#stepWith(event, read)} @blur=${() => this.#point(null)}>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none">
          <path class="grid" d=${ticks.map((tick) => `M0 ${scale.y(tick)}H100`).join("")}></path>
          ${series.map(line).reverse()}
          ${pointed ? svg`<path class="cursor" d="M${scale.x(pointed)} 0V100"></path>` : nothing}
        </svg>
      </div>
      <div class="x-axis">
        <span>${clock(scale.start)}</span>
        <strong>${pointed ? clock(pointed.at) : ""}</strong>
        <span>${clock(scale.end)}</span>
      </div>`;
    render(view, this);
  }

  #pointWith(event, scale) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const percent = (100 * (event.clientX - left)) / width;
    this.#point(this.#settings.samples.find((sample) => scale.x(sample) >= percent));
  }

  #stepWith(event, read) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const { samples } = this.#settings;
    if (direction) this.#point(samples[samples.indexOf(read) + direction] ?? read);
  }

  #point(sample) {
    this.#pointedAt = sample?.at ?? null;
    this.#draw();
  }
}

customElements.define("time-chart", TimeChart);
