/** `Normal` events that a diagnosis needs. `type=Warning` alone would miss an unending pull, for one. */
const USEFUL_NORMAL = new Set([
  "Pulling",
  "Pulled",
  "Killing",
  "SuccessfulAttachVolume",
  "ExternalProvisioning",
  "FailedBinding",
  "WaitForFirstConsumer",
  "Provisioning",
  "TriggeredScaleUp",
  "NotTriggerScaleUp",
  "Nominated",
  // YuniKorn's.
  "Scheduling",
  "Informational",
  "GangScheduling",
  "SuccessfulCreate",
  "SuccessfulDelete",
  "SuccessfulCreatePod",
  "JobAlreadyActive",
  "CreatedHeadPod",
  "CreatedWorkerPod",
]);

const HARMLESS_WARNINGS = new Set(["MissingClusterDNS", "DNSConfigForming"]);

/** Sources drop every other event as they read it. */
export function isUsefulEvent(warning: boolean, reason: string): boolean {
  return warning ? !HARMLESS_WARNINGS.has(reason) : USEFUL_NORMAL.has(reason);
}
