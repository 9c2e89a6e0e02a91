import { expect, test } from "vitest";
import type { Blocker } from "../../src/model/blocker.js";
import { standaloneHint } from "../../src/text/hint.js";

const alone = (hint: string, message = "denied") =>
  standaloneHint({ hint, message, change: null, fix: null } as Blocker);

test.each([
  ["Correct the field that the message names.", " The message is on the workload's page in holdup."],
  ["Read the scheduler's message.", " The message is on the workload's page in holdup."],
  ["Look at what the evidence names.", " The evidence is on the workload's page in holdup."],
  ["The message gives no reason. Read the driver's log.", ""],
  ["Read the application's message in the RayService's status.", ""],
  ["Create the Secret.", ""],
])("a notification says where to find what this speaks of: %s", (hint, where) => {
  expect(alone(hint)).toBe(hint + where);
});

test("nobody is sent to a message that is not there", () => {
  expect(alone("Read the message.", "")).toBe("Read the message.");
});
