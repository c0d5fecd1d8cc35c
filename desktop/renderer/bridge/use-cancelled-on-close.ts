import { useEffect, useState } from "react";

/** Returns a signal that aborts when the view unmounts. Pass it to a call to cancel that call on the host. */
export function useCancelledOnClose(): AbortSignal {
  const [controller] = useState(() => new AbortController());
  useEffect(() => () => controller.abort(), [controller]);
  return controller.signal;
}
