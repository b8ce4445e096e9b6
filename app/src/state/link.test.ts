import { deflateSync } from "fflate";
import { expect, it } from "vitest";
import { decodeLink, encodeLink, LINK_LIMIT_BYTES, type LinkState } from "./link";

/** People keep links in slides for years. This one must go on opening: never regenerate it. */
const FROZEN =
  "#v=1&z=K0stKs7Mz1OwVTDkKsksyUkFspT8jk4uTVF41DZJwUCJCwA.5ljimf&t=12.5&play=1&view=pages&dock=table&metric=ipc&focus=3&sel=page.1.17";

const STATE: LinkState = {
  source: { text: 'version = 1\ntitle = "Nœud → 0"\n' },
  time: 12.5,
  playing: true,
  view: "pages",
  dock: "table",
  metric: "ipc",
  focus: 3,
  selection: { kind: "page", region: 1, cell: 17 },
};

it("opens a link of version 1", () => {
  expect(decodeLink(FROZEN)).toEqual(STATE);
});

it("reads back what it writes, up to the limit", () => {
  const text = Array.from({ length: 20_000 }, (_, i) => (i * i).toString(36))
    .join(" ")
    .slice(0, LINK_LIMIT_BYTES);
  for (const state of [STATE, { ...STATE, source: { text } }])
    expect(decodeLink(encodeLink(state))).toEqual(state);
  expect(() => encodeLink({ source: { text: `${text}!` } })).toThrow("at most 64 KiB");
});

it("names a built-in scenario instead of packing it", () => {
  expect(encodeLink({ source: { id: "streamcluster" } })).toBe("#v=1&s=streamcluster");
});

it("names the lab of a built-in scenario", () => {
  const source = { id: "raid", lab: "paging" };
  expect(encodeLink({ source })).toBe("#v=1&lab=paging&s=raid");
  expect(decodeLink("#v=1&lab=paging&s=raid")?.source).toEqual(source);
});

it("refuses a small link that unpacks to megabytes", () => {
  const packed = Buffer.from(deflateSync(new Uint8Array(8 * 2 ** 20))).toString("base64url");
  expect(() => decodeLink(`#v=1&z=${packed}.0`)).toThrow("at most 64 KiB");
});

it("explains a newer link", () => {
  expect(() => decodeLink("#v=2&anything=else")).toThrow("newer numalab");
});

it.each([FROZEN.slice(0, 30), `${FROZEN.slice(0, 20)}A${FROZEN.slice(21)}`, "#v=1&z=%%%", "#v=1", "#top"])(
  "calls %s damaged",
  (hash) => expect(() => decodeLink(hash)).toThrow("damaged"),
);

it("drops a time or selection that makes no sense, and keeps the scenario", () => {
  expect(decodeLink("#v=1&s=pca&t=-4&sel=node.x&focus=soon")).toEqual({
    source: { id: "pca" },
    playing: false,
  });
});

it("only the explorer's page can do without a scenario", () => {
  expect(decodeLink("#v=1&page=traces", "pca")?.source).toEqual({ id: "pca" });
  expect(() => decodeLink("#v=1&t=3", "pca")).toThrow("damaged");
});

it("the explorer's selection survives a link, and nonsense in it is dropped", () => {
  const explorer = {
    tab: "decide",
    focus: { part: { from_s: 1.5e-7, to_page: 40, pid: 0 }, home: 1 },
    later: { text: "a", policy: "bind:1" },
  } as const;
  expect(decodeLink(encodeLink({ source: { id: "pca" }, explorer }))?.explorer).toEqual(explorer);
  const odd = decodeLink("#v=1&s=pca&page=traces&only=pid_1.5*tid_-1*home_*to_s_2*colour_3");
  expect(odd?.explorer).toEqual({ tab: "explore", focus: { part: { to_s: 2 } }, later: null });
});
