/** A module of its own, to be imported when it is needed: a pod's service account has no YAML to read. */
export { parseDocument } from "yaml";
