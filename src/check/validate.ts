/** Walks a value along the schema: types, unknown and required fields, enums, then each type's own rules. */
import { Field, type Scope } from "./field.js";
import { type Problem, quote, type Report } from "./finding.js";
import { behind, gateOf } from "./gates.js";
import { isDirective } from "./merge/strategic.js";
import { nearest } from "../text/nearest.js";
import { oneOf, required } from "./rules/basics.js";
import { rulesFor } from "./rules/index.js";
import { OWNER_FIELDS } from "./rules/metadata.js";
import { type FieldType, fieldsOf, isObjectType, KUBERNETES_VERSION } from "./schema.js";
import type { Subject } from "./subject.js";
import type { Node, Origin } from "./tree.js";
import { typeProblem } from "./types.js";

/** The OpenAPI calls these required, but the API server takes their zero values. */
const OPTIONAL = new Set([
  "HTTPHeader.value",
  "ISCSIVolumeSource.lun",
  // Required of an object, and not of a template.
  ...OWNER_FIELDS.map((key) => `OwnerReference.${key}`),
  "PodFailurePolicy.rules",
  "PodFailurePolicyOnPodConditionsPattern.status",
  "PreferredSchedulingTerm.preference",
  "ScaleIOVolumeSource.secretRef",
  "SleepAction.seconds",
  "Sysctl.value",
]);

export const UNKNOWN_FIELD = "Unknown field";

export function validate(node: Node, type: FieldType, scope: Scope): void {
  walk(new Field(node, scope), type, { rules: true, holder: undefined });
}

/** All that is wrong with a pod, each with its place if it has one. */
export function problemsOf(subject: Subject): (readonly [Origin | undefined, Problem])[] {
  const { node, type = "PodTemplateSpec", extent, addedVolumes, pythonClient } = subject;
  const problems = [...(subject.problems ?? [])];
  const report: Report = (origin, problem) => problems.push([origin, problem]);
  validate(node, { type }, { extent, addedVolumes, pythonClient, report });
  return problems;
}

/** Only what decoding finds: wrong types and unknown fields. */
export function validateTypes(node: Node, type: FieldType, scope: Scope): void {
  walk(new Field(node, scope), type, { rules: false, holder: undefined });
}

interface Walk {
  readonly rules: boolean;
  /** The type of the object around this one. */
  readonly holder: string | undefined;
  /** The feature gate of a field around this one. */
  readonly gate?: string;
}

function walk(field: Field, type: FieldType, how: Walk): void {
  const problem = typeProblem(field, type);
  if (problem) field.report(problem);
  else if (type.of) for (const each of [...field.items, ...field.entries]) walk(each, { ...type, of: undefined }, how);
  else if (isObjectType(type.type)) walkObject(field, type.type, how);
  else if (type.enum && how.rules) behind(how.gate, oneOf(...type.enum))(field);
}

function walkObject(object: Field, type: string, { rules, holder, gate }: Walk): void {
  const known = fieldsOf(type);
  for (const field of object.entries) {
    const fieldType = known.get(field.name);
    if (!fieldType)
      field.error(`${UNKNOWN_FIELD} ${quote(field.name)} in ${type}.`, misplaced(field.name, type, holder));
    else if (field.exists) walk(field, fieldType, { rules, holder: type, gate: gate ?? gateOf(type, field.name) });
  }
  for (const [name, fieldType] of known) {
    if (!fieldType.required) continue;
    const field = object.get(name);
    // The client's models want all that the OpenAPI calls required, even if empty or behind a feature gate.
    if (object.scope.pythonClient && !field.exists) required(field);
    else if (rules && !OPTIONAL.has(`${type}.${name}`)) behind(gate, required)(field);
  }
  if (rules) behind(gate, ...rulesFor(type))(object);
}

/** What to do about an unknown field: it is misspelt, indented wrongly, or newer than the schema. */
function misplaced(name: string, type: string, holder: string | undefined): string {
  if (isDirective(name)) return "A directive needs something to act on: check that this item's name is in the base.";
  const known = fieldsOf(type);
  if (fieldsOf(holder).has(name)) return `Move it one level up: it is a field of ${holder ?? ""}.`;
  const inner = [...known].find(([, field]) => fieldsOf(field.type).has(name));
  const near = nearest(name, known.keys());
  if (near && (!inner || nearest(near, [name]) === name) && !(inner && name.length < 6))
    return `Did you mean ${quote(near)}?`;
  if (inner) return `Move it under ${inner[0]}${inner[1].of === "list" ? ", into an item" : ""}.`;
  return `Remove it. If it is newer than Kubernetes ${KUBERNETES_VERSION}, check with --server.`;
}
