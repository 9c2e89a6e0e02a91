import { describe, expect, test } from "vitest";
import * as api from "../support/objects.js";
import { rig } from "../support/rig.js";
import { claim, creating, deadNode, event, look, started, T0 } from "./builders.js";

const attach = (error: string) => `AttachVolume.Attach failed for volume "pv-1" : ${error}`;
const stage = (error: string) => `MountVolume.MountDevice failed for volume "pv-1" : ${error}`;
const DANGLING = attach("disk(d) already attached to node(a), could not be attached to node(b)");
const TIMEOUT = "rpc error: code = DeadlineExceeded desc = context deadline exceeded";
const THROTTLED = attach("azure - cloud provider rate limited(read) for operation:GetDisk");
const reasonOf = (message: string) => (/^(?:Attach|Multi)/.test(message) ? "FailedAttachVolume" : "FailedMount");

/** The message that is reported, of some that came one after another. */
function reported(...messages: string[]) {
  const events = messages.map((message, index) => event(reasonOf(message), message, 10 * (index + 1)));
  return look(creating(), { events }).message;
}

describe("a later event", () => {
  test.each([
    [DANGLING, THROTTLED],
    [DANGLING, attach("rpc error: code = Internal desc = api error RequestLimitExceeded: Request limit exceeded.")],
    [DANGLING, attach("googleapi: Got HTTP response: Error 429: slow down")],
    [DANGLING, attach("timed out waiting for external-attacher of disk.example.com CSI driver to attach volume d")],
    [DANGLING, attach("Attach timeout for volume d")],
    [DANGLING, 'Volume not attached according to node status for volume "pv-1"'],
    [THROTTLED, attach(TIMEOUT)],
    [stage("no such bucket"), stage("rpc error: code = Aborted desc = There is already an operation pending for d")],
    ['MountVolume.SetUp failed for volume "certs" : secret "tls" not found', attach(TIMEOUT)],
  ])("does not hide %s: %s", (first, later) => expect(reported(first, later)).toBe(first));

  test.each([
    [DANGLING, attach("rpc error: code = Internal desc = the disk is encrypted with a key that is disabled")],
    [DANGLING, attach("rpc error: code = Internal desc = disk rate-limited-throttling is of the wrong kind")],
    [DANGLING, stage(TIMEOUT)],
    ['Multi-Attach error for volume "pv-1" Volume is already used by pod(s) old', attach(TIMEOUT)],
    [stage("driver name d not found in the list of registered CSI drivers"), stage(TIMEOUT)],
  ])("replaces %s: %s", (first, later) => expect(reported(first, later)).toBe(later));

  test("does not push the first error out of the store, however often its request id changes", () => {
    const pod = api.waiting(api.newPod("db"));
    const retries = Array.from({ length: 30 }, (_, index) =>
      api.event(pod, "FailedAttachVolume", `${THROTTLED}, request id f${index}a`, 20 + index),
    );
    const { blocker } = rig([pod, api.event(pod, "FailedAttachVolume", DANGLING, 10), ...retries], {
      start: 60,
    }).member("db");
    expect(blocker).toMatchObject({ cause: "AttachedElsewhere", facts: { laterMessage: retries.at(-1)?.message } });
  });
});

describe("a disk that its provider will not attach twice", () => {
  const GOOGLE = attach("RESOURCE_IN_USE_BY_ANOTHER_RESOURCE - The disk resource 'd' is already being used by 'a'");
  const using = (readOnly?: boolean) => ({ claims: [{ volume: "in", claim: "data", readOnly }] });
  const holder = started({ runningSince: T0 }, { name: "reader", node: "node-2", spec: using(true) });
  const see = (mode: string, readOnly: boolean | undefined, message = GOOGLE, world = {}) =>
    look(creating({ spec: using(readOnly) }), {
      claims: [claim({ phase: "Bound", volume: "pv-1", accessModes: [mode] })],
      events: [event("FailedAttachVolume", message)],
      pods: [holder],
      ...world,
    });

  test("is to be asked for read-only if it is ReadOnlyMany", () => {
    expect(see("ReadOnlyMany", false)).toMatchObject({
      summary:
        "Volume data can be shared with pod reader on node-2 only read-only, and this pod asks for it read-write.",
      rootCause: { reason: "NotReadOnly" },
    });
  });

  test.each([
    see("ReadOnlyMany", true),
    see("ReadOnlyMany", undefined),
    see("ReadOnlyMany", false, DANGLING),
    see("ReadOnlyMany", false, GOOGLE, { pods: [] }),
    see("ReadWriteMany", false),
  ])("is not to be detached, also where the root cause is not known: %#", ({ cause, hint, rootCause }) => {
    expect({ cause, rootCause }).toEqual({ cause: "AttachedElsewhere", rootCause: null });
    expect(hint).not.toContain("then detach");
  });

  test("is to be detached if no living pod has it", () => {
    expect(see("ReadWriteOnce", false, GOOGLE, { nodes: [deadNode("node-2")] }).hint).toContain("then detach");
  });
});
