import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn } from "./shared/declaration.js";
import { createdAtOf, METADATA, metaShape } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { message, text, time, word } from "./shared/values.js";

const SPEC = table({
  attacher: [1, "string"],
  source: [2, table({ persistentVolumeName: [1, "string"] })],
  nodeName: [3, "string"],
});
const VOLUME_ERROR = table({ message: [2, "string"] });
const STATUS = table({ attached: [1, "bool"], attachError: [3, VOLUME_ERROR], detachError: [4, VOLUME_ERROR] });
const FIELDS = table({ metadata: [1, METADATA], spec: [2, SPEC], status: [3, STATUS] });

const attachmentSchema = schema((kit) =>
  kit.object({
    type: kit.literal("attachment"),
    ...metaShape(kit),
    volume: kit.name.optional(),
    node: kit.name,
    driver: kit.name,
    attached: kit.flag,
    attachError: kit.message.optional(),
    detachError: kit.message.optional(),
  }),
);
export type AttachmentRecord = Infer<typeof attachmentSchema>;

export const volumeAttachments = builtIn({
  group: "storage.k8s.io",
  kind: "VolumeAttachment",
  plural: "volumeattachments",
  namespaced: false,
  type: "attachment",
  fields: FIELDS,
  schema: attachmentSchema,
  slim: slimAttachment,
  indexes: { volume: ({ volume }) => [volume ?? ""] },
});

function slimAttachment(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): AttachmentRecord {
  const { metadata, spec, status } = raw;
  return {
    type: "attachment",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(metadata?.deletionTimestamp),
    volume: text(spec?.source?.persistentVolumeName),
    node: word(spec?.nodeName) ?? "",
    driver: word(spec?.attacher) ?? "",
    attached: status?.attached === true,
    attachError: message(status?.attachError?.message),
    detachError: message(status?.detachError?.message),
  };
}
