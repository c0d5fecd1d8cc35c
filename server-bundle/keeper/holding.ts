import type { Api, Handlers } from "#protocol/wire/api.ts";

/** One kind of work that the keeper holds: terminals, agents or commands. */
export interface Holding<A extends Api> {
  readonly handlers: Handlers<A, void>;
  /** Whether anything would be lost if the keeper exited now. */
  holdsWork(): boolean;
  endAll(): Promise<void>;
}
