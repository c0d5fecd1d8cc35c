/** Thrown where the built-in client would not do just what ssh does. The message says why, as a clause. */
export class NeedsSystemSsh extends Error {
  override readonly name = "NeedsSystemSsh";
}
