import { expect, test } from "vitest";
import { adviceFor } from "../../src/diagnose/advice.js";
import { CONFIG_TRAPS } from "../../src/diagnose/wordings/config.js";
import { PREPARATION_FAILURES } from "../../src/diagnose/wordings/devices.js";
import { ADMISSION_TRAPS } from "../../src/diagnose/wordings/traps/admission.js";
import { PROVISIONING_TRAPS } from "../../src/diagnose/wordings/traps/provisioning.js";
import { REGISTRY_TRAPS } from "../../src/diagnose/wordings/traps/registries.js";
import { CONTAINER_TRAPS } from "../../src/diagnose/wordings/traps/runtimes.js";
import { SANDBOX_TRAPS } from "../../src/diagnose/wordings/traps/sandboxes.js";
import { VOLUME_TRAPS } from "../../src/diagnose/wordings/traps/volumes.js";
import { container, creating, event, look, waiting } from "./builders.js";
import { answerOn } from "./messages.js";
import { TRAPS } from "./traps.js";

const TABLES = [
  CONFIG_TRAPS,
  PREPARATION_FAILURES,
  PROVISIONING_TRAPS,
  REGISTRY_TRAPS,
  CONTAINER_TRAPS,
  VOLUME_TRAPS,
  ...Object.values(ADMISSION_TRAPS),
  ...Object.values(SANDBOX_TRAPS),
].flat();

const answer = (row: (typeof TRAPS)[number], name = "app") =>
  answerOn({ ...row, message: row.message.replaceAll("NAME", name) });

test.each(TRAPS)("$verdict, $advice: $message", (row) => {
  const { verdict, summary, hint } = answer(row);
  expect(verdict.split("/")[1]).toBe(row.verdict);
  expect(`${summary} ${hint}`).toContain(row.advice);
});

test("every trap is reached by a row", () => {
  const given = new Set(TRAPS.map((row) => answer(row).hint));
  expect(TABLES.filter(({ hint }) => !given.has(hint))).toEqual([]);
});

test("no name changes a hint", () => {
  for (const name of ["unauthorized", "forbiddenbyrbac", "istio-cni", "efs", "nvidia", "volumelimitexceeded"])
    for (const row of TRAPS) expect(answer(row, name).hint, `${name} in ${row.message}`).toBe(answer(row).hint);
});

test("each pattern reads a long repetition of its own message's beginnings quickly", () => {
  const messages = TRAPS.map(({ message }) => message.replaceAll("NAME", "app"));
  for (const { pattern } of TABLES) {
    const match = messages.map((message) => pattern.exec(message)?.[0]).find(Boolean) ?? "";
    for (const piece of [match.slice(0, -1), match.slice(0, match.length / 2), "a"].filter(Boolean)) {
      const text = piece.repeat(200_000 / piece.length);
      const start = performance.now();
      pattern.test(text);
      expect(performance.now() - start, pattern.source).toBeLessThan(2000);
    }
  }
});

test("a trap is not hidden by the timeouts that follow it", () => {
  const [trap, later] = [
    "rpc error: code = Unauthenticated desc = storage service manager failed to setup service: timed out waiting for the condition",
    "rpc error: code = Aborted desc = An operation with the given volume key a already exists",
  ].map((error) => `MountVolume.SetUp failed for volume "a" : ${error}`);
  const events = [event("FailedMount", trap!, 10), event("FailedMount", later!, 20)];
  expect(look(creating(), { events }).message).toBe(trap);
});

test("a pull secret that does not exist comes before advice about the registry", () => {
  const spec = { containers: [container({ image: "ghcr.io/team/app:v1" })] };
  const events = [event("FailedToRetrieveImagePullSecret", "Unable to retrieve some image pull secrets (login);")];
  expect(look(waiting("ErrImagePull", "401 Unauthorized", { spec }), { events }).hint).toBe(
    adviceFor("ImagePullBackOff", "PullSecretMissing").fix,
  );
});
