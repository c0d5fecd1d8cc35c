/** What is fixed about an error code. The troubleshooting page is generated from these. */
export interface ErrorKind {
  /** What the code means, in one sentence. */
  readonly meaning: string;
  /** What to do about it, unless the error brings more exact advice. */
  readonly next: string;
  /** Set where trying again unchanged can help. A connection retries only these by itself. */
  readonly retryable?: true;
}

export type ErrorTable = Readonly<Record<string, ErrorKind>>;
