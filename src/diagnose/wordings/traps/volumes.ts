import { CLOUD_LOGIN_TRAPS } from "./cloud-identity.js";
import { MOUNT_TRAPS } from "./mounts.js";
import { SECRET_STORE_TRAPS } from "./secret-stores.js";
import { STORAGE_DRIVER_TRAPS } from "./storage-drivers.js";
import type { VolumeTrap } from "./trap.js";

/** A failed login comes first, since drivers wrap it in their own words. They also wrap mount's, which tell less. */
export const VOLUME_TRAPS: readonly VolumeTrap[] = [
  ...CLOUD_LOGIN_TRAPS,
  ...SECRET_STORE_TRAPS,
  ...STORAGE_DRIVER_TRAPS,
  ...MOUNT_TRAPS,
];
