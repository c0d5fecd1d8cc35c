/** Thrown where the built-in client would behave differently from ssh. The message is a clause that says why. */
export class NeedsSystemSsh extends Error {
  override readonly name = "NeedsSystemSsh";
}
