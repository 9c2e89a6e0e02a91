/** Credentials in URLs, headers and options. */
import { after, REDACTED, quoted, type Rule } from "./rule.js";

const SECRET_KEY = /sig|token|credential|secret|passw|pwd|key|auth|policy|hmac|verify|jwt|session|^code$/i;
/** Long, but they name a repository or a registry, which a diagnosis needs. */
const PLAIN_KEY = /^(?:scope|service|ns|digest|fieldSelector|labelSelector)$/;
/** Registries sign with parameters of any name, even of one letter; what signs is never shorter than this. */
const SIGNATURE_LENGTH = 20;

export const URL_RULES: readonly Rule[] = [
  // scheme://user:password@host. What stands before @sha256: is an image's tag, and :5000/ is a port.
  [/(:\/\/[^\s/:"]*:)(?:[^\s/"]+|(?!\d*\/)[^\s"@]{1,128})(?=@(?!sha\d+:))/g, after],
  // scheme://token@host
  [/(:\/\/)[\w.~%-]{16,}(?=@(?!sha\d+:))/g, after],
  // user:password@tcp(host), as Go's MySQL driver writes it.
  [/(\w:)[^\s:"]+(?=@(?:tcp|unix)\()/g, after],
  [
    /([?&]|\\u0026|&amp;)([\w.-]{1,64})=([^\s&"'<>\\]*[^\s&"'<>\\:,.;)])/g,
    (match, lead, key, value) =>
      SECRET_KEY.test(key) || (value.length >= SIGNATURE_LENGTH && !PLAIN_KEY.test(key))
        ? `${lead}${key}=${REDACTED}`
        : match,
  ],
  [/\b(Authorization"?: ?\[?"?(?:Bearer|Basic) )[\w.~+/=-]+/gi, after],
  quoted("invalid header field value ", () => REDACTED),
  // Flags and mount options, wherever a program repeats them.
  [
    /((?:passw(?:or)?d|token|(?:api|access|secret)[-_]?key)=|--(?:password|token) (?!-))(?!\[redacted)(?:'[^'\n]*'?|"[^"\n]*"?|[^\s,"\\]+)/gi,
    after,
  ],
];
