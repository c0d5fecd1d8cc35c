import type { Link, LinkOptions } from "./link.ts";
import { openSshLink } from "./ssh/open.ts";
import type { Target } from "./target.ts";

/** Reaches a host and logs in. Each link is loaded only when it is used, but `ssh -G` starts at once. */
export async function openLink(target: Target, options: LinkOptions): Promise<Link> {
  switch (target.kind) {
    case "ssh":
      return openSshLink(target, options);
    case "wsl":
      return (await import("./wsl/link.ts")).openWslLink(target, options);
    case "local":
      return (await import("./local/link.ts")).openLocalLink();
  }
}
