import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CLAIMS_PAGE, claimsPage } from "../../scripts/docs/claims.mjs";
import { checkedBinary } from "../../scripts/lib/rust.mjs";

test("the manual's claims are those of the engine; `npm run docs claims` writes them", async () => {
  assert.equal(readFileSync(CLAIMS_PAGE, "utf8"), await claimsPage(checkedBinary));
});
