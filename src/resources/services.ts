import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity, Labels } from "../model/values.js";
import { builtIn } from "./shared/declaration.js";
import { createdAtOf, METADATA, metaShape } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { count, mapAll, stringMap, text, time } from "./shared/values.js";

/** A target port is a number or a name, which protobuf and JSON write differently. So Services are read as JSON. */
const PORT = table({ protocol: ["json", "string"], port: ["json", "int"], targetPort: ["json", "string"] });
const SPEC = table({
  ports: ["json", PORT, "list"],
  selector: ["json", "string", "map"],
  clusterIP: ["json", "string"],
  type: ["json", "string"],
  publishNotReadyAddresses: ["json", "bool"],
});
const FIELDS = table({ metadata: [1, METADATA], spec: ["json", SPEC] });

const serviceSchema = schema((kit) =>
  kit.object({
    type: kit.literal("service"),
    ...metaShape(kit),
    /** Absent where something other than a selector gives it its endpoints. */
    selector: kit.labels.optional(),
    /** `None` for a headless Service. */
    clusterIP: kit.name.optional(),
    publishesUnready: kit.flag,
    /** `target` is a number or a port's name. */
    ports: kit.list(kit.object({ port: kit.count, protocol: kit.name, target: kit.name })),
  }),
);
export type ServiceRecord = Infer<typeof serviceSchema>;

export const services = builtIn({
  group: "",
  kind: "Service",
  plural: "services",
  namespaced: true,
  dispensable: true,
  onDemand: true,
  jsonOnly: true,
  type: "service",
  fields: FIELDS,
  schema: serviceSchema,
  slim: slimService,
  indexes: { namespace: ({ namespace }) => [namespace] },
});

/** A Service with no selector selects nothing. */
export function selects({ selector }: ServiceRecord, labels: Labels): boolean {
  for (const key in selector) if (labels[key] !== selector[key]) return false;
  return selector !== undefined;
}

function slimService({ metadata, spec }: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): ServiceRecord {
  const selector = stringMap(spec?.selector);
  return {
    type: "service",
    namespace,
    name,
    uid,
    createdAt: createdAtOf({ metadata }),
    deletedAt: time(metadata?.deletionTimestamp),
    selector: spec?.type === "ExternalName" || Object.keys(selector).length === 0 ? undefined : selector,
    clusterIP: text(spec?.clusterIP),
    publishesUnready: spec?.publishNotReadyAddresses === true,
    ports: mapAll(spec?.ports, (each) => {
      const port = count(each.port) ?? 0;
      return {
        port,
        protocol: text(each.protocol) ?? "TCP",
        target: text(each.targetPort) ?? String(count(each.targetPort) || port),
      };
    }),
  };
}
