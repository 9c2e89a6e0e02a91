import { describe, expect, test } from "vitest";
import { reasonForDenial } from "../../src/diagnose/support/denials.js";
import { aside, lastClauses } from "../../src/diagnose/support/prose.js";

const quoted = (message: string) => aside(lastClauses(message)).slice(2, -1);
const ATTACH = 'AttachVolume.Attach failed for volume "pv-1" : rpc error: code = Internal desc = ';
const NETWORK = `Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox "${"a".repeat(64)}": plugin type="x" failed (add): `;

// prettier-ignore
test.each([
  ["the pool is offline", `${ATTACH}the pool is offline`],
  ["dial tcp 127.0.0.1:6784: connection refused", `${NETWORK}unable to allocate IP address: dial tcp 127.0.0.1:6784: connect: connection refused`],
  ["no VF is free", `${NETWORK}no VF is free': StdinData: {"cniVersion":"0.3.1","type": "multus"}`],
  ["no VF is free", `networkPlugin cni failed to set up pod "a" network: no VF is free, failed to clean up sandbox container "b": gone`],
  ["The disk is locked", `${ATTACH}PUT https://example.com/a\n-----------\nRESPONSE 409: Conflict\n{\n  "error": {\n    "code": "Locked",\n    "message": "The disk is locked.",\n    "target": "a"\n  }\n}`],
  ['Disk "a" is locked', `${ATTACH}RawError: {"error":{"message":"Disk \\"a\\" is locked.","code":"Locked"}}`],
  ["The disk is locked", `${ATTACH}Service returned an error. Status=409 Code="Locked" Message="The disk is locked." Target="a"`],
  ["volume a is restoring data", `${ATTACH}Bad response statusCode [500]. Body: [message=volume a is restoring data, code=Server Error, detail=] from [http://a]`],
  ["IncorrectState: vol-1 is not 'available'", `${ATTACH}IncorrectState: vol-1 is not 'available'.\n\tstatus code: 400, request id: 5c0e6c1b`],
  ["IncorrectState: vol-1 is busy", `${ATTACH}operation error EC2: AttachVolume, https response error StatusCode: 400, RequestID: 5c0e6c1b, api error IncorrectState: vol-1 is busy.`],
  ["x509: certificate signed by unknown authority", `${NETWORK}x509: certificate signed by unknown authority (possibly because of "crypto/rsa: verification error" while trying)`],
  ["mount error(22): Invalid argument", "mount failed: exit status 32\nMounting command: mount\nMounting arguments: -t cifs a b\nOutput: mount error(22): Invalid argument\nRefer to the mount.cifs(8) manual page (e.g. man mount.cifs) and: more\n"],
  ["mount failed: exit status 32", "mount failed: exit status 32\nMounting command: mount\nMounting arguments: -t nfs a b\nOutput: \n"],
  [".../globalmount: special device /dev/sdb does not exist", `mount: /var/lib/kubelet/plugins/kubernetes.io/csi/a/${"b".repeat(64)}/globalmount: special device /dev/sdb does not exist.`],
  ["1 error occurred: * the pool is offline", `${ATTACH}1 error occurred:\n\t* the pool is offline\n\n`],
])("quotes %s", (quote, message) => expect(quoted(message)).toBe(quote));

test.each([
  (n: number) => `api error Busy: try later, RequestID: ${n}bcdefgh-${n}`,
  (n: number) => `task ${n}f0e6c1b-1111-2222-3333-44445555666${n} has failed`,
  (n: number) => `read tcp 192.0.2.1:4000${n}->192.0.2.2:443: read: connection reset by peer`,
  (n: number) => `the clock says 2026-01-01T00:0${n}:00Z, which is too late`,
  (n: number) => `ceph-fuse[30${n}]: fuse failed to start`,
  (n: number) => `cannot read /tmp/csi/keys/keyfile-12345678${n}`,
  (n: number) => `link veth1234abc${n} is down after 30.00${n}s`,
  (n: number) => `operation operation-173476800049${n}-629c${n}-23fa failed`,
])("holds still between retries: %#", (attempt) => {
  expect(quoted(ATTACH + attempt(1))).toBe(quoted(ATTACH + attempt(2)));
  expect(quoted(ATTACH + attempt(1)).length).toBeGreaterThan(15);
});

describe("a long text", () => {
  test("keeps its first sentences whole", () => {
    const first = "Images must come from the team's own registry. This one does not";
    expect(aside(`${first}. ${"Please ask for help ".repeat(9)}`)).toBe(` (${first})`);
  });

  test("of one sentence keeps its end", () => {
    const quote = aside(`could not attach ${"the disk and ".repeat(20)}the pool is offline`);
    expect(quote).toMatch(/^ \(could not attach .* \.\.\. .* the pool is offline\)$/);
    expect(quote.length).toBeLessThan(165);
  });

  test("is not cut inside a character", () => {
    const word = `a${"😀".repeat(200)}b`;
    for (const text of [word, `${word} ${word}`]) expect(() => encodeURIComponent(aside(text))).not.toThrow();
  });

  test.each(["a", " ", "\n", "/a", ": ", "\\", '"message":"', " message=", "tcp ", "0", "[", "-", ". "])(
    "of a million %j is read",
    (piece) => {
      const text = piece.repeat(1_000_000 / piece.length);
      expect(quoted(text).length).toBeLessThanOrEqual(163);
      expect(aside(reasonForDenial(text)).length).toBeLessThanOrEqual(166);
    },
  );
});

// prettier-ignore
test.each([
  ["container app is privileged; not allowed in Autopilot", `GKE Warden rejected the request because it violates one or more constraints.\nViolations details: {"[denied by autogke-disallow-privilege]":["container app is privileged; not allowed in Autopilot"]}\nRequested by user: 'a'`],
  ["require-labels: label team is required", "\n\nresource Pod/shop/web-x7k2p was blocked due to the following policies \n\nrequire-labels:\n  check-team: 'validation error: label team is required. rule check-team failed at\n    path /metadata/labels/'\nsecond:\n  rule: no\n"],
  ["[limits] no cpu limit, and 1 more", "[probes] no probe\n[limits] no cpu limit"],
  ["[limits] no cpu limit, and 1 more", "[limits] no cpu limit\n[probes] no probe"],
  ["spec.containers[1]: is not signed", "spec.containers[1]: is not signed"],
])("a denial is quoted as %s", (quote, denial) => expect(aside(reasonForDenial(denial))).toBe(` (${quote})`));
