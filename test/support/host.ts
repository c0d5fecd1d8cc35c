import { execa } from "execa";
import { type StartedTestContainer, Wait } from "testcontainers";
import { type Account, describeContainer, Machine, type MachineOptions } from "./machine.ts";
import { TcpProxy } from "./proxy.ts";
import { waitFor } from "./wait.ts";

export interface HostOptions extends MachineOptions {
  /** Lines that win over docker/sshd_config. `Match User` blocks let one host serve several policies. */
  readonly sshdConfig?: string;
}

const configFile = "/etc/ssh/sshd_config.d/test.conf";
const listening = "Server listening on 0.0.0.0";
/** Asks the kernel. A wait for the log can miss its line on a restart, whose time Docker notes after the process starts. */
const LISTENS_ON_22 = "grep -q ' 00000000:0016 00000000:0000 0A ' /proc/net/tcp";

/** Starts a container with an SSH server, behind a proxy of its own. */
export async function startHost(options: HostOptions = {}): Promise<Host> {
  const files = { ...options.files, ...(options.sshdConfig && { [configFile]: `${options.sshdConfig}\n` }) };
  const description = await describeContainer({ ...options, files });
  const container = await description
    .withExposedPorts(22)
    .withWaitStrategy(Wait.forSuccessfulCommand(LISTENS_ON_22))
    .start();
  return new Host(container, options, await TcpProxy.start(container.getMappedPort(22)));
}

export class Host extends Machine {
  readonly proxy: TcpProxy;

  constructor(container: StartedTestContainer, options: HostOptions, proxy: TcpProxy) {
    super(container, options);
    this.proxy = proxy;
  }

  /** The SSH port on 127.0.0.1, through the proxy. It stays the same over a restart. */
  get port(): number {
    return this.proxy.port;
  }

  /** The SSH port on 127.0.0.1 without the proxy, for measurements. */
  get directPort(): number {
    return this.container.getMappedPort(22);
  }

  /** Where other hosts reach this one, on port 22. */
  get address(): string {
    return this.container.getIpAddress("bridge");
  }

  /** As `ssh-ed25519 AAAA…`. */
  async hostKey(type: "ed25519" | "ecdsa" | "rsa" = "ed25519"): Promise<string> {
    const line = await this.exec(["cat", `/etc/ssh/ssh_host_${type}_key.pub`]);
    return line.split(" ", 2).join(" ");
  }

  async authorize(account: Account, publicKey: string): Promise<void> {
    const script = 'umask 077 && mkdir -p .ssh && echo "$1" >>.ssh/authorized_keys';
    await account.exec(["sh", "-c", script, "sh", publicKey.trim()]);
  }

  /** Everything that the SSH server has logged. */
  async log(): Promise<string> {
    const { stderr } = await execa("docker", ["logs", this.id]);
    return stderr;
  }

  /** Replaces `sshdConfig` for new connections, and rereads the host keys. Open connections stay. */
  async configureSshd(sshdConfig: string): Promise<void> {
    const starts = async () => (await this.log()).split(listening).length;
    await waitFor("sshd's first line", async () => (await starts()) > 1);
    const before = await starts();
    await this.writeFile(configFile, `${sshdConfig}\n`);
    await this.exec('/usr/sbin/sshd -t && kill -HUP "$(cat /run/sshd.pid)"');
    await waitFor("sshd to reload", async () => (await starts()) > before, { evidence: () => this.log() });
  }

  /** A power cut and a boot: every process is killed, and files stay, but for a tmpfs. The kernel's boot id stays. */
  async restart(): Promise<void> {
    // Docker frees the port meanwhile, and may give it to another host.
    this.proxy.refuse();
    await this.container.restart();
    this.proxy.targetPort = this.directPort;
    this.proxy.restore();
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await this.proxy[Symbol.asyncDispose]();
    await super[Symbol.asyncDispose]();
  }
}
