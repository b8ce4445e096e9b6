import { expect, it } from "vitest";
import {
  bytes,
  change,
  count,
  duration,
  moment,
  percent,
  quantity,
  roundUp,
  scientific,
  speed,
} from "./format";

it.each([null, undefined, Number.NaN])("never shows %s as a number", (value) => {
  const shown = [percent(value), bytes(value), count(value), duration(value), quantity(value, "ns")];
  expect(new Set(shown)).toEqual(new Set(["unknown"]));
  expect(change(value, 1, "ns")).toBeNull();
  expect(change(1, value, "%")).toBeNull();
});

it("tells a little from nothing", () => {
  expect([percent(0), percent(0.2), quantity(0.001, "GB/s")]).toEqual(["0%", "<1%", "<0.01 GB/s"]);
});

it("picks units and digits", () => {
  expect([bytes(4096), bytes(1.5 * 2 ** 30), bytes(2 ** 20 - 1)]).toEqual(["4 KiB", "1.5 GiB", "1 MiB"]);
  expect([count(12_345), count(2e6), count(5e9)]).toEqual(["12,345", "2 million", "5 billion"]);
  expect([quantity(519.6, "ns"), quantity(0.153, ""), quantity(0.0042, "s")]).toEqual([
    "520 ns",
    "0.15",
    "4.2 ms",
  ]);
  expect([moment(4.56, 60), moment(0.0123, 0.05), moment(1, 2)]).toEqual(["4.6 s", "12.3 ms", "1.00 s"]);
  expect([speed(1), speed(4), speed(1 / 200)]).toEqual(["real time", "4× faster", "200× slower"]);
  expect([1, 1.2, 3e6, 51].map(roundUp)).toEqual([1, 2, 5e6, 100]);
});

it("reads times from microseconds to minutes", () => {
  expect([moment(42e-6, 90e-6), moment(42e-6, 1.2e-3), moment(754.2, 900), moment(59.7, 900)]).toEqual([
    "42.0 µs",
    "42 µs",
    "12:34 min",
    "1:00 min",
  ]);
  expect([duration(750), quantity(48.2, "µs"), quantity(2500, "µs"), quantity(3 * 2 ** 20, "bytes")]).toEqual(
    ["12.5 min", "48.2 µs", "2.5 ms", "3 MiB"],
  );
});

it("compares percentages in points and the rest as ratios", () => {
  expect([change(97, 26, "%"), change(165, 520, "ns"), change(0.32, 0.15, "")]).toEqual([
    "+71 pt",
    "−68%",
    "2.1×",
  ]);
  expect([change(100.2, 100, "ns"), change(0, 0, "")]).toEqual([null, null]);
});

it("works a difference out from the figures as they are written", () => {
  // 1.0 and 1.0; 1.1 and 1.0; 1.2 ms and 900 µs; 1.5 MiB and 1,000 KiB; 1.2M and 90,000.
  expect([
    change(1.04, 0.996, ""),
    change(1.051, 1.049, ""),
    change(1240, 900, "µs"),
    change(1.54 * 2 ** 20, 1000 * 1024, "bytes"),
    change(1_240_000, 90_000, ""),
    change(0.5, 0.001, ""),
  ]).toEqual([null, "+10%", "+33%", "+54%", "13.3×", "vs <0.01"]);
});

it("does not round a great fall to −100%, nor divide by zero", () => {
  expect([change(4, 4300, ""), change(0, 4096, "bytes"), change(5, 0, "")]).toEqual([
    "1.1k× less",
    "vs 4 KiB",
    "vs 0",
  ]);
});

it("keeps the digits of tiny values", () => {
  expect([3.14e-7, 9.99e-11, 0.25, 0].map(scientific)).toEqual(["3.1e−7", "1e−10", "0.25", "0"]);
  expect([duration(64e-9), duration(1e-6)]).toEqual(["64 ns", "1 µs"]);
});
