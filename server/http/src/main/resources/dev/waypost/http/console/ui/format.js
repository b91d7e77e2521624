// Numbers, sizes and times as people read them. Times are the browser's local ones, on a 24-hour clock.

const whole = new Intl.NumberFormat("en");
const twoOrThreeDigits = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 1,
  roundingPriority: "lessPrecision",
});
const abbreviated = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export const count = (number) => whole.format(number);
export const compact = (number) => abbreviated.format(number);
export const rate = (perSecond) =>
  `${perSecond < 100 ? twoOrThreeDigits.format(perSecond) : count(Math.round(perSecond))}/s`;
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function duration(ms) {
  if (ms < 999.5) return `${twoOrThreeDigits.format(ms)} ms`;
  if (ms < MINUTE) return `${twoOrThreeDigits.format(ms / SECOND)} s`;
  if (ms < HOUR) return inTwoUnits(ms, MINUTE, "min", SECOND, "s");
  if (ms < DAY) return inTwoUnits(ms, HOUR, "h", MINUTE, "min");
  return inTwoUnits(ms, DAY, "d", HOUR, "h");
}

function inTwoUnits(ms, large, largeName, small, smallName) {
  const rest = Math.floor((ms % large) / small);
  return `${count(Math.floor(ms / large))} ${largeName}${rest ? ` ${rest} ${smallName}` : ""}`;
}

export function bytes(size) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(size, 1)) / 10));
  return `${power ? twoOrThreeDigits.format(size / 1024 ** power) : size} ${units[power]}`;
}

/** "2026-03-01T14:05:09.120", in local time: the form that a datetime-local input takes. */
export function localIso(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * MINUTE).toISOString().slice(0, -1);
}

export const clock = (time) => localIso(time).slice(11, 19);

/** The date is left out when it is today's. */
export function moment(time, { millis } = {}) {
  const [day, timeOfDay] = localIso(time).split("T");
  const shown = millis ? timeOfDay : timeOfDay.slice(0, 8);
  return localIso(Date.now()).startsWith(day) ? shown : `${day} ${shown}`;
}

/** Any JSON value on one line; a string is itself. */
export function plain(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}
