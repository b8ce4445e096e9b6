// Numbers as people read them. Whatever is not known reads "unknown", never zero.

export type Maybe = number | null | undefined;

export const UNKNOWN = "unknown";

export const known = (value: Maybe): value is number => typeof value === "number" && Number.isFinite(value);

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** Two or three significant digits, without an exponent. */
export function number(value: Maybe): string {
  if (!known(value)) return UNKNOWN;
  const size = Math.abs(value);
  if (size >= 99.95 || Number.isInteger(value)) return grouped.format(value);
  if (size >= 0.995) return value.toFixed(1);
  return size < 0.005 ? "<0.01" : value.toFixed(2);
}

/** For values that span many powers of ten: 0.25, 3.1e−7, 1e−9. */
export function scientific(value: Maybe): string {
  if (!known(value) || value === 0 || Math.abs(value) >= 0.01) return number(value);
  return value.toExponential(1).replace(".0e", "e").replace("e-", "e−");
}

export function percent(value: Maybe): string {
  if (!known(value)) return UNKNOWN;
  return value > 0 && value < 0.5 ? "<1%" : `${grouped.format(value)}%`;
}

function scaled(value: number, base: number, suffixes: string[]): string {
  let rest = value;
  let step = 0;
  for (; Math.abs(rest) >= base - 0.5 && step < suffixes.length - 1; step++) rest /= base;
  return number(rest).replace(/\.0$/, "") + suffixes[step];
}

export const bytes = (value: Maybe) =>
  known(value) ? scaled(value, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]) : UNKNOWN;

export const shortCount = (value: Maybe) =>
  known(value) ? scaled(value, 1000, ["", "k", "M", "G", "T"]) : UNKNOWN;

export function count(value: Maybe): string {
  if (!known(value)) return UNKNOWN;
  return value < 999_500 ? number(value) : scaled(value / 1e6, 1000, [" million", " billion", " trillion"]);
}

const MINUTES_FROM_S = 600;

/** A moment in a run that lasts `span` seconds. One span gives one unit and precision. */
export function moment(seconds: number, span: number): string {
  if (span >= MINUTES_FROM_S) {
    const whole = Math.round(seconds);
    return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")} min`;
  }
  const [scale, unit] = span >= 1 ? [1, "s"] : span >= 5e-3 ? [1e3, "ms"] : [1e6, "µs"];
  const whole = span * scale;
  return `${(seconds * scale).toFixed(whole >= 200 ? 0 : whole >= 10 ? 1 : 2)} ${unit}`;
}

export function duration(seconds: Maybe): string {
  if (!known(seconds)) return UNKNOWN;
  if (seconds >= MINUTES_FROM_S) return `${number(seconds / 60)} min`;
  if (seconds === 0 || seconds >= 1) return `${number(seconds)} s`;
  if (seconds < 0.9995e-6) return `${number(Number((seconds * 1e9).toPrecision(3)))} ns`;
  return seconds >= 1e-3 ? `${number(seconds * 1e3)} ms` : `${number(seconds * 1e6)} µs`;
}

export function quantity(value: Maybe, unit: string): string {
  if (!known(value)) return UNKNOWN;
  if (unit === "%") return percent(value);
  if (unit === "s") return duration(value);
  if (unit === "bytes") return bytes(value);
  if (unit === "µs" && value >= 1000) return duration(value / 1e6);
  if (unit === "KiB") return bytes(1024 * value);
  if (unit === "ns" && value >= 10) return `${number(Math.round(value))} ns`;
  const digits = Math.abs(value) >= 1e5 ? shortCount(value) : number(value);
  return unit ? `${digits} ${unit}` : digits;
}

/** A quantity beneath a label that already says what is counted. */
export const figure = (value: Maybe, unit: string) => quantity(value, unit === "pages" ? "" : unit);

/** What the words after a number multiply it by, within one kind of quantity. */
const SCALES: Record<string, number> = {
  ...{ ns: 1e-9, µs: 1e-6, ms: 1e-3, min: 60 },
  ...{ k: 1e3, M: 1e6, G: 1e9, T: 1e12, million: 1e6, billion: 1e9, trillion: 1e12, "G/s": 1e3 },
  ...{ KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 },
};

/** The amount that a reader takes from a written figure. "<0.01" gives none. */
function asRead(text: string): number {
  const [, digits, prefix = "", word = ""] = /^([\d,.]+)([kMGT]?) ?(\S*)/.exec(text) ?? [];
  return Number(digits?.replaceAll(",", "")) * (SCALES[prefix] ?? 1) * (SCALES[word] ?? 1);
}

/**
 * How a value differs from the baseline's, or null when it does not or cannot be told. It is worked out from
 * the two figures as they are written, so that a reader who checks it gets the same.
 */
export function change(
  exact: Maybe,
  exactBaseline: Maybe,
  unit: string,
  write = (amount: number) => figure(amount, unit),
): string | null {
  if (!known(exact) || !known(exactBaseline)) return null;
  const signed = (amount: number, suffix: string) => {
    const size = Math.round(Math.abs(amount));
    return size === 0 ? null : `${amount < 0 ? "−" : "+"}${size}${suffix}`;
  };
  if (unit === "%") return signed(Math.round(exact) - Math.round(exactBaseline), " pt");
  if (write(exact) === write(exactBaseline)) return null;
  const [value, baseline] = [asRead(write(exact)), asRead(write(exactBaseline))];
  if (!value || !baseline) return `vs ${exactBaseline === 0 ? 0 : write(exactBaseline)}`;
  const ratio = value / baseline;
  // In percent, all of these would read about the same.
  if (ratio < 0.05) return `${shortCount(Math.round(1 / ratio))}× less`;
  return ratio >= 2
    ? `${ratio < 999.5 ? number(ratio) : shortCount(Number(ratio.toPrecision(1)))}×`
    : signed((ratio - 1) * 100, "%");
}

export function speed(factor: number): string {
  if (Math.abs(factor - 1) < 0.01) return "real time";
  const times = number(factor > 1 ? factor : 1 / factor).replace(/\.0$/, "");
  return `${times}× ${factor > 1 ? "faster" : "slower"}`;
}

export const stepRate = (perS: number) => (perS >= 1 ? `${plural(perS, "step")}/s` : `${1 / perS} s a step`);

export const plural = (amount: number, noun: string) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** 0 is "A". */
export const letterOf = (index: number) => String.fromCharCode(65 + index);

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** The least of 1, 2, 5, 10, 20… that is no smaller than `value`. */
export function roundUp(value: number): number {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * ([1, 2, 5].find((step) => step * decade >= value) ?? 10);
}
