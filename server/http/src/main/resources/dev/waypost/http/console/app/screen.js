// The screen is a function of the state: change the state, then call redraw.
import { nothing, render } from "../lit.js";

let view = () => nothing;

export function draw(newView) {
  view = newView;
  redraw();
}

export function redraw() {
  const focused = document.activeElement;
  render(view(), document.getElementById("app"));
  if (document.activeElement === focused) return;
  // A row loses the focus when it moves to another place in its table, or goes.
  const successor = focused.isConnected ? focused : document.querySelector("main");
  successor?.focus({ preventScroll: true });
}
