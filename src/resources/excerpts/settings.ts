/** What is kept of a container's env and command: the Services that they point at, and no value. */
import { type Address, addressesIn, awaitedIn } from "../../text/hosts.js";
import { isObject } from "../../model/objects.js";
import { object, type Raw, text } from "../shared/values.js";

const MOST_ADDRESSES = 32;
const SECRET_NAME =
  /PASS|PWD|SECRET|TOKEN|KEY(?!CLOAK)|CRED|AUTH$|USER(?:NAME)?$|NO_PROXY|ALLOWED|ORIGIN|LISTEN|BIND|ADVERTISE/i;
const HOST_NAME = /(?:HOST(?:NAME)?S?|ADDR(?:ESS(?:ES)?)?|SERVERS?|ENDPOINTS?|BROKERS?|SEEDS|UPSTREAM)$/i;
const VARIABLE = /\$(?:\((\w+)\)|\{(\w+)\}|(\w+))/g;
/** The usual way for a script to learn its namespace. */
const OWN_NAMESPACE = /\$\(cat \S*serviceaccount\/namespace\)/g;

export function itemsOf(value: unknown): Raw[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** A container's env values and its command line. They do not outlive the slimming. */
export class Settings {
  readonly env = new Map<string, string>();
  private readonly command: string;

  constructor(
    private readonly container: Raw,
    private readonly namespace: string,
  ) {
    for (const { name, value, valueFrom } of itemsOf(container.env)) {
      const isNamespace = object(object(valueFrom).fieldRef).fieldPath === "metadata.namespace";
      const known = isNamespace ? namespace : value;
      if (typeof name === "string" && (typeof known === "string" || typeof known === "number"))
        this.env.set(name, String(known));
    }
    const words = [container.command, container.args].flat().filter((word) => typeof word === "string");
    this.command = words.join(" ");
  }

  /** `env` names the variable. Without it the address is from the command. */
  addresses(isInit: boolean): (Address & { env?: string; waits?: boolean })[] {
    const command = this.expanded(this.command);
    const fromEnv = [...this.env].flatMap(([name, value]) => {
      if (SECRET_NAME.test(name) && !value.includes("://")) return [];
      const port = Number(this.env.get(name.replace(HOST_NAME, "PORT"))) || undefined;
      return addressesIn(this.expanded(value), HOST_NAME.test(name)).map((found) => ({
        host: found.host,
        port: found.port ?? (Number.isInteger(port) && HOST_NAME.test(name) && Number(port) > 0 ? port : undefined),
        env: text(name),
      }));
    });
    const awaited = isInit ? awaitedIn(command).map((found) => ({ ...found, waits: true })) : [];
    return [...awaited, ...addressesIn(command), ...fromEnv].slice(0, MOST_ADDRESSES);
  }

  /** Whether a setting gives this number, which is then likely to be a port that the program opens. */
  mentions(port: number): boolean {
    const number = new RegExp(String.raw`(?<![\w.-]|[a-z]:)${port}(?![\w.-])|(?:localhost|0\.0\.0\.0):${port}\b`);
    // Istio lists the ports and probes of the other containers.
    const own = [...this.env].filter(([name]) => !/^ISTIO_(?:META|KUBE_APP|PROMETHEUS)/.test(name));
    return number.test(this.command) || own.some(([, value]) => number.test(value));
  }

  /** The Secrets and ConfigMaps that its env comes from. */
  sources(): string[] {
    const references = [
      ...itemsOf(this.container.envFrom),
      ...itemsOf(this.container.env).map(({ valueFrom }) => object(valueFrom)),
    ];
    const names = references.flatMap(({ secretRef, secretKeyRef, configMapRef, configMapKeyRef }) => {
      const secret = text(object(secretRef ?? secretKeyRef).name);
      const configMap = text(object(configMapRef ?? configMapKeyRef).name);
      return secret ? `Secret ${secret}` : configMap ? `ConfigMap ${configMap}` : [];
    });
    return [...new Set(names)];
  }

  /** A variable that may hold a secret stays as it is written, and so is never taken for a host. */
  private expanded(value: string): string {
    return value.replace(OWN_NAMESPACE, this.namespace).replace(VARIABLE, (whole, ...names: (string | undefined)[]) => {
      const name = names[0] ?? names[1] ?? names[2] ?? "";
      const known = SECRET_NAME.test(name) ? undefined : this.env.get(name);
      return known !== undefined && known.length < 256 ? known : whole;
    });
  }
}
