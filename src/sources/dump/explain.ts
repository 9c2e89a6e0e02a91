/** Says what a file is, when it holds nothing that holdup can use. */
import type { FileObjects } from "./objects.js";
import { NotADump, SAVE_COMMAND } from "../files/problems.js";
import { FORMAT } from "../recording/write.js";

const UNPACK = "Unpack it, and give holdup the file or folder that is inside.";

export const RECORDING_HEADER = new RegExp(`^\\s*\\{[^{}]*"format":\\s*"${FORMAT}"`);

/* eslint-disable no-control-regex -- binary formats and colour codes are told by their control characters */
/** Tried in order on a file's first few thousand characters. The advice, unless given, is how to save a dump. */
const LOOKS: readonly (readonly [pattern: RegExp, finding: string, advice?: string])[] = [
  [RECORDING_HEADER, "is a recording", "Give holdup that file by itself."],
  [
    new RegExp(`"format":\\s*"${FORMAT}"`),
    "is a recording with something before its header",
    "Give it as holdup record wrote it: the header first, then one change a line.",
  ],
  [/^PK\x03\x04|^[^]{200,257}ustar[\0 ]/, "is a zip or tar archive", UNPACK],
  [/^BZh\d1AY|^.7zXZ\0|^\(\ufffd\/\ufffd/, "is compressed with something other than gzip", UNPACK],
  [/\0/, "is not text"],
  [/\x1b\[[\d;]*m/, "has a terminal's colour codes in it"],
  [
    /^ *Name:[ \t]{2,}\S/m,
    "is the text of kubectl describe, and that is read only by itself",
    `Give holdup that text alone, or save the objects with: ${SAVE_COMMAND}`,
  ],
  [
    /^ *(?:NAMESPACE|NAME|LAST SEEN) {2,}[A-Z]|^[\w./ -]{1,400} \d+\/\d+ +[A-Z]/m,
    "is a table from kubectl get, which leaves out what holdup needs",
  ],
  [/"kind": *"Status"/, "holds an error from the API server, not objects"],
  [
    /^(?:Error from server|error: |Unable to connect|The connection to the server|No resources found)/m,
    "holds a message from kubectl, not objects",
  ],
  [/^\s*\{\s*"asOf":/, "is holdup's own output, not the cluster's objects"],
];
/* eslint-enable no-control-regex */

export function lookOf(head: string): NotADump | undefined {
  const [, finding, advice] = LOOKS.find(([pattern]) => pattern.test(head)) ?? [];
  return finding ? new NotADump(finding, { advice }) : undefined;
}

export function explain(head: string, { otherKinds: kinds, warnings }: FileObjects): NotADump {
  const [problem] = warnings.list();
  if (!problem && !head.trim()) return new NotADump("is empty, so the command that wrote it may have failed");
  const others = kinds.size && !problem ? `, only ${[...kinds].slice(0, 5).join(", ")}` : "";
  const finding = `holds no usable pods or workloads${others}${problem ? ` (${problem})` : ""}`;
  return (
    (kinds.size ? undefined : lookOf(head)) ?? new NotADump(finding, { onlyOtherKinds: kinds.size > 0 && !problem })
  );
}
