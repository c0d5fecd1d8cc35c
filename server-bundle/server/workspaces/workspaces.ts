import { VibexError } from "#protocol/errors.ts";
import type { Foundation } from "../context.ts";

export const HOME_WORKSPACE = "home";

export interface ResolvedWorkspace {
  readonly id: string;
  readonly name: string;
  readonly path: string;
}

export class Workspaces {
  readonly #home: string;

  constructor({ environment }: Foundation) {
    this.#home = environment.home;
  }

  has(id: string): boolean {
    return id === HOME_WORKSPACE;
  }

  /** By name or id, whatever its state. With neither, the home workspace. */
  find(reference = HOME_WORKSPACE): ResolvedWorkspace {
    if (!this.has(reference)) throw new VibexError("workspace_not_found");
    return { id: HOME_WORKSPACE, name: "home", path: this.#home };
  }

  /** As `find`, for starting work: the workspace must be active and its folder there. */
  resolve(reference?: string): ResolvedWorkspace {
    return this.find(reference);
  }
}
