import type { ErrorShape } from "../errors.ts";

/** What `vibex-server check-up` prints. */
export interface CheckUp {
  /** On the disk that holds the server's data. */
  readonly freeBytes: number;
  readonly dataProblem?: ErrorShape;
  /** Set where the host ends the account's processes when it logs out. */
  readonly logoutWarning?: string;
}
