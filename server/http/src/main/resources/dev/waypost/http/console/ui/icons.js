// Line icons on a grid of 16.
import { html } from "../lit.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const RING = circle(8, 8, 6);

const PATHS = {
  overview: "M1.5 8.5h3l2-5.5 3 10 2-4.5h3",
  search: `${circle(7, 7, 4.5)}M10.5 10.5 14 14`,
  dead: "M2 3.5h12v9H2zM6.25 6.25l3.5 3.5M9.75 6.25l-3.5 3.5",
  undecided: `${RING}M6.2 6.4a1.8 1.8 0 1 1 2.7 1.5c-.6.4-.9.7-.9 1.3M8 11.2v.1`,
  publish: "M14 2 2 6.5l5 2.5 2.5 5zM7 9l7-7",
  queues: "M2.5 4v8M5.5 4v8M8.5 4v8M11.5 5.5 14 8l-2.5 2.5",
  exchanges: "M1.5 8H5c3 0 2-4 5-4h4M5 8c3 0 2 4 5 4h4M12 2l2 2-2 2M12 10l2 2-2 2",
  connections: "M6 2v3M10 2v3M4 5h8v2.5a4 4 0 0 1-8 0zM8 11.5V14",
  cluster: `${circle(8, 3.5, 2)}${circle(3.5, 12, 2)}${circle(12.5, 12, 2)}M7 5.3l-2.5 4.9M9 5.3l2.5 4.9M5.5 12h5`,
  policies: `M2 5h6M12 5h2M2 11h2M8 11h6${circle(10, 5, 1.75)}${circle(6, 11, 1.75)}`,
  webhooks: "M7 3H3v10h10V9M10 2h4v4M14 2 8 8",
  users: `${circle(6, 5.5, 2.5)}M1.5 13.5a4.5 3.5 0 0 1 9 0M11 3.2a2.5 2.5 0 0 1 0 4.6M12.5 10.5c1.2.6 2 1.7 2 3`,
  user: `${circle(8, 5.5, 2.5)}M3 13.5a5 3.5 0 0 1 10 0`,
  vhosts: "M8 2l6 3.25L8 8.5 2 5.25zM2 8.25l6 3.25 6-3.25M2 11l6 3.25L14 11",
  definitions: "M3.5 2h6l3 3v9h-9zM6 8h4M6 11h4",
  light: `${circle(8, 8, 2.75)}M8 1.5v1m0 11v1M1.5 8h1m11 0h1M3.4 3.4l.7.7m7.8 7.8.7.7m-9.2 0 .7-.7m7.8-7.8.7-.7`,
  dark: "M13.5 9.5a5.8 5.8 0 1 1-7-7 5 5 0 0 0 7 7z",
  refresh: "M13.5 8a5.5 5.5 0 1 1-1.7-4M12.5 1.5v3h-3",
  plus: "M8 3v10M3 8h10",
  cross: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  check: "M3.5 8.5l3 3 6-7",
  right: "M3 8h10M9 4l4 4-4 4",
  back: "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  chevron: "M6 4l4 4-4 4",
  clock: `${RING}M8 5v3l2 1.5`,
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  alert: "M8 2.5l6 10.5H2zM8 6.5v3M8 11.3v.1",
  info: `${RING}M8 7.5V11M8 5.2v.1`,
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
};

export function icon(name) {
  return html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]}></path></svg>`;
}
