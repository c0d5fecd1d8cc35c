import { useEffect, useState } from "react";

/** A signal that aborts when the view goes away, which cancels on the host the calls that were given it. */
export function useCancelledOnClose(): AbortSignal {
  const [controller] = useState(() => new AbortController());
  useEffect(() => () => controller.abort(), [controller]);
  return controller.signal;
}
