import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { expect, test } from "vitest";
import { createApp } from "../../src/serve/app.js";
import { OPEN_ACCESS } from "../../src/serve/access.js";
import { scene, serve } from "./support.js";

/** Clients must tolerate new fields, but the description must not lack any. */
function closed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(closed);
  if (typeof value !== "object" || value === null) return value;
  const copy = Object.fromEntries(Object.entries(value).map(([key, each]) => [key, closed(each)]));
  return "properties" in copy ? { ...copy, additionalProperties: false } : copy;
}

test.each([
  ["/members", "/members"],
  ["/members", "/members?departed=true"],
  ["/members", "/members?limit=1"],
  ["/members", "/members?format=table"],
  ["/members", "/members?limit=x"],
  ["/members/{namespace}/{name}", "/members/shop/late"],
  ["/members/{namespace}/{name}", "/members/shop/db-0"],
  ["/members/{namespace}/{name}", "/members/shop/nobody"],
  ["/workloads", "/workloads"],
  ["/workloads/{namespace}/{kind}/{name}", "/workloads/shop/StatefulSet/db"],
  ...["/culprits", "/metrics", "/healthz", "/readyz", "/openapi.json", "/", "/page.css", "/page.js", "/icon.svg"].map(
    (path) => [path, path],
  ),
])("%s describes the answer to %s", async (route, path) => {
  const { get, json } = await serve(scene());
  const { paths, components } = await json("/openapi.json");
  const response = await get(path);
  const { content } = paths[route].get.responses[response.ok ? 200 : "default"];
  const described = content[response.headers.get("content-type")!.split(";")[0]!];
  expect(described).toBeDefined();
  if (!described.schema) return;
  const ajv = new Ajv2020({ strictSchema: false });
  formats.default(ajv);
  ajv.validate({ ...described.schema, components: closed(components) }, await response.json());
  expect(ajv.errors).toBeNull();
});

test("every route is described", async () => {
  type Layer = { route?: { path: string }; handle: { stack?: Layer[] } };
  const routesOf = (stack: Layer[]): string[] =>
    stack.flatMap(({ route, handle }) => route?.path ?? routesOf(handle.stack ?? []));
  const world = scene();
  const nothing = () => undefined;
  const app = createApp({ ...world, metrics: nothing, access: OPEN_ACCESS, version: "", onBug: nothing });
  const routes = routesOf(app.router.stack as Layer[]).map((path) => path.replace(/:(\w+)/g, "{$1}"));
  const { paths } = await (await serve(world)).json("/openapi.json");
  expect(Object.keys(paths).sort()).toEqual(routes.sort());
});
