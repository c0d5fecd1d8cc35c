/** What an SSH target names. Whatever it leaves out comes from the ssh config. */
export interface SshTarget {
  /** An ssh_config alias, a name or an address, without brackets. */
  readonly host: string;
  readonly user?: string;
  readonly port?: number;
}
