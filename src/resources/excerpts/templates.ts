/** The template of a ReplicaSet or a Job. */
import { identityShape } from "../shared/meta.js";
import { type Infer, schema } from "../shared/schema.js";
import { flattenTemplate } from "../shared/template.js";
import { object, type Raw } from "../shared/values.js";

export const templateSchema = schema((kit) =>
  kit.object({ type: kit.literal("template"), ...identityShape(kit), template: kit.labels }),
);
export type TemplateRecord = Infer<typeof templateSchema>;

export function templateOf(controller: Raw, namespace: string, name: string): TemplateRecord | undefined {
  const template = flattenTemplate(object(controller.spec).template);
  return template && { type: "template", namespace, name, uid: name, template };
}
