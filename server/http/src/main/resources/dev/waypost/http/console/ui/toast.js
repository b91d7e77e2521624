// A brief notice of an action's outcome, which screen readers also speak.

const SHOWN_MS = 6000;

export function toast(text, tone = "good") {
  const element = Object.assign(document.createElement("div"), { className: `toast ${tone}`, textContent: text });
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), SHOWN_MS);
}

export function toastFailure(error) {
  toast(error.message, "bad");
}
