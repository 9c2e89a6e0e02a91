/** Label selectors and node selectors, as pods, claims and volumes have them. */
import { type FieldsOf, message as table } from "../../kube/codec/protobuf/message.js";
import { type Infer, schema } from "./schema.js";
import { joined, mapAll, NO_ITEMS, scalar, stringMap, text } from "./values.js";

const REQUIREMENT = table({ key: [1, "string"], operator: [2, "string"], values: [3, "string", "list"] });
const TERM = table({ matchExpressions: [1, REQUIREMENT, "list"], matchFields: [2, REQUIREMENT, "list"] });
export const NODE_SELECTOR = table({ nodeSelectorTerms: [1, TERM, "list"] });
export const LABEL_SELECTOR = table({ matchLabels: [1, "string", "map"], matchExpressions: [2, REQUIREMENT, "list"] });

export const requirementSchema = schema(({ object, name, names }) =>
  object({ key: name, operator: name, values: names }),
);
export type Requirement = Infer<typeof requirementSchema>;

/** Any one term, all of its requirements. No terms allow every node. A `matchFields` key stays `metadata.name`. */
export const nodeTermsSchema = schema((kit) => kit.list(kit.list(requirementSchema(kit))));
export type NodeTerms = Infer<typeof nodeTermsSchema>;

export function slimNodeSelector(raw: FieldsOf<typeof NODE_SELECTOR> | undefined): NodeTerms {
  return mapAll(raw?.nodeSelectorTerms, (term) =>
    mapAll(joined(term.matchExpressions, term.matchFields), slimRequirement),
  );
}

/** `matchLabels` become `In` requirements. An empty selector gives none, and an absent one gives undefined. */
export function slimLabelSelector(
  raw: FieldsOf<typeof LABEL_SELECTOR> | undefined,
): readonly Requirement[] | undefined {
  if (!raw) return undefined;
  const exact = Object.entries(stringMap(raw.matchLabels)).map(([key, value]): Requirement => ({
    key,
    operator: "In",
    values: [value],
  }));
  exact.sort((a, b) => (a.key < b.key ? -1 : 1));
  return exact.concat(mapAll(raw.matchExpressions, slimRequirement));
}

function slimRequirement(raw: FieldsOf<typeof REQUIREMENT>): Requirement {
  // An empty value is a real one: many nodes carry labels such as node-role.kubernetes.io/worker="".
  const values = Array.isArray(raw.values) ? mapAll(raw.values, (value) => scalar(value) ?? "") : NO_ITEMS;
  return { key: text(raw.key) ?? "", operator: text(raw.operator) ?? "", values };
}
