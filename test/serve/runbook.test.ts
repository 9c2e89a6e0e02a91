import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { OPEN_ACCESS } from "../../src/serve/access.js";
import { Problem } from "../../src/serve/problem.js";
import { rig } from "../support/rig.js";
import { serve } from "./support.js";

const found = (pattern: RegExp, text: string) => [...text.matchAll(pattern)].map(([, part]) => part!);

test("every alert has its anchor, and every link leads to one", async () => {
  const page = await (await serve(rig())).text("/runbook");
  const anchors = found(/ id="(.*?)"/g, page);
  const alerts = found(/- alert: (\w+)/g, readFileSync("deploy/alerts.yaml", "utf8"));
  expect(anchors).toEqual(expect.arrayContaining(alerts.map((name) => name.toLowerCase())));
  expect(anchors.map((id) => `#${id}`)).toEqual(expect.arrayContaining(found(/ (?:href|src)="(.*?)"/g, page)));
  expect(page).toContain("<code>deploy/alerts.yaml</code>");
});

test("its policy allows its own style, and nothing else", async () => {
  const response = await (await serve(rig())).get("/runbook");
  const [style] = found(/<style>(.*)<\/style>/gs, await response.text());
  expect(response.headers.get("Content-Security-Policy")).toContain(
    `default-src 'none'; style-src 'sha256-${createHash("sha256").update(style!).digest("base64")}';`,
  );
});

test("it opens without a token, and before the daemon is ready", async () => {
  const { model, measures } = rig();
  const starting = Object.assign(Object.create(model) as typeof model, { waitingFor: () => "It is listing pods." });
  const refuse = () => {
    throw new Problem(401, "Send a token.");
  };
  const access = { ...OPEN_ACCESS, members: { ...OPEN_ACCESS.members, prepare: refuse } };
  const { get } = await serve({ model: starting, measures }, { access });
  const statuses = await Promise.all(["/readyz", "/members", "/runbook"].map(async (path) => (await get(path)).status));
  expect(statuses).toEqual([503, 401, 200]);
});
