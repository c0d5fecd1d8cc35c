import { type ComponentType, useEffect, useState } from "react";
import { VibexError } from "#protocol/errors.ts";
import { Loading } from "./states.tsx";

/**
 * A view whose code loads when it is first shown. React's own `lazy` uses Suspense, which delays the view by 300 ms
 * even if the code loads sooner.
 */
export function lazy<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  let loaded: ComponentType<Props> | undefined;
  return function Lazy(props) {
    const [{ View, error }, setState] = useState<{ View?: ComponentType<Props>; error?: Error }>({ View: loaded });
    useEffect(() => {
      if (View) return;
      load().then(
        (module) => setState({ View: (loaded = module.default) }),
        (cause: unknown) => setState({ error: new VibexError("ui_load_failed", undefined, { cause }) }),
      );
    }, [View]);
    if (error) throw error;
    return View ? <View {...props} /> : <Loading />;
  };
}
