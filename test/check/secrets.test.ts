import { expect, test } from "vitest";
import { check } from "./support/run.js";

test.each([
  { image: "bob:SEKRET@r.example/x" },
  { image: "https://bob:SEKRET@r.example/x" },
  { image: " bob:a SEKRET@nginx" },
  { command: "cli -a SEKRET" },
  { args: ["--pin", 73519024] },
  { env: ["PW=SEKRET"] },
  { env: "PW=SEKRET" },
  { env: [{ name: "PW=SEKRET" }, { name: "PW=SEKRET" }] },
  { env: [{ name: "PIN", value: 73519024 }] },
  { readinessProbe: { exec: { command: "cli -a SEKRET" } } },
  { readinessProbe: { httpGet: { port: 80, httpHeaders: [{ name: "X-Key", value: 73519024 }] } } },
])("the fault in %j is found, and its value is not repeated", (container) => {
  const spec = { containers: [{ name: "main", image: "app:1", ...container }] };
  const { findings } = check({ "pod.json": { apiVersion: "v1", kind: "Pod", metadata: { name: "a" }, spec } });
  expect(findings).not.toEqual([]);
  expect(JSON.stringify(findings)).not.toMatch(/sekret|73519024/i);
});

test("the formats to choose from are not joined by what a shell takes for a pipe", () => {
  expect(check({ "what.yaml": "a: b" }).findings.map(({ fix }) => fix)).toEqual([expect.stringMatching(/--as [^|]+$/)]);
});
