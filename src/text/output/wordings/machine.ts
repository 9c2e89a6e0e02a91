/** The wrong processor, and memory, disks and ports that have run out. */
import type { Wording } from "./wording.js";

export const MACHINE: readonly Wording[] = [
  // A script with no #! line fails with the same words. The entry points of official images have one.
  { pattern: /(?<!docker-entrypoint)\.(?:sh|py|js|rb|pl)"?: exec format error/i },
  { reason: "WrongArchitecture", pattern: /exec format error|wrong ELF class|CPU does not support x86-64-v\d/i },
  { reason: "WrongArchitecture", pattern: /can only be run on \w{1,16} processors|incompatible architecture/ },

  // A limit on threads, not on the heap.
  { pattern: /unable to create (?:new )?native thread/ },
  { reason: "OutOfMemory", pattern: /java\.lang\.OutOfMemoryError|insufficient memory for the Java Runtime/ },
  { reason: "OutOfMemory", pattern: /JavaScript heap out of memory|Fatal (?:JavaScript|process) out of memory/ },
  { reason: "OutOfMemory", pattern: /(?:runtime|fatal error): (?:out of memory|cannot allocate memory)/ },
  {
    reason: "OutOfMemory",
    pattern: /(?:\b|Array|No)MemoryError\b|System\.OutOfMemoryException|^(?:(?:FATAL|Error): )?[Oo]ut of memory[.!]?$/,
  },
  { reason: "OutOfMemory", pattern: /memory allocation of \d{1,20} bytes failed|std::bad_alloc/ },
  { reason: "OutOfMemory", pattern: /Allowed memory size of \d{1,20} bytes exhausted/ },

  // The kernel gives the same error when it runs out of watches, semaphores or shared memory.
  {
    pattern: /No space left on device|ENOSPC/i,
    beside: /inotify|fsnotify|\bwatch(?:er|ers)?\b|semaphore|shared memory/i,
  },
  { reason: "DiskFull", pattern: /No space left on device|\bENOSPC\b|Disk quota exceeded|\bdisk (?:is )?full\b/i },

  { pattern: /(?:listen unix|unix:|\.sock(?:et)?\b).{0,200}(?:already in use|EADDRINUSE)|EADDRINUSE.{0,200}\.sock/i },
  { reason: "PortInUse", pattern: /address (?:already |is already )?in use|EADDRINUSE|\bAddrInUse\b/i },
  { reason: "PortInUse", pattern: /\bport \d{1,5} (?:is |was )?(?:already )?in use|Connection in use: \(/i },
];
