import { keeperName, notAnswering, notableKeepers } from "#protocol/installation/keeper-status.ts";
import { useRemoteQuery } from "../bridge/queries.ts";
import { adviceFor } from "../ui/advice.ts";
import { Setting } from "../ui/setting.tsx";
import { Badge, WithCode } from "../ui/states.tsx";

/** A keeper that stops answering sends no event, so the page has to poll. */
const REFRESH_MS = 4_000;

/** A row for each keeper that does not answer, or that still runs work on another build. */
export function KeeperRows({ host }: { host: string }) {
  const { data } = useRemoteQuery(host, "runtime.status", {}, { pollMs: REFRESH_MS });
  return notableKeepers(data?.keepers).map((keeper) => (
    <Setting
      key={keeper.pid}
      title={
        keeper.isAnswering ? (
          `Still running on ${keeper.version === data?.version ? "another build of " : ""}version ${keeper.version}`
        ) : (
          <>
            {keeperName(keeper)}
            <Badge tone="danger">not answering</Badge>
          </>
        )
      }
      description={
        <>
          {keeper.work.length > 0 && <div>{keeper.work.join(", ")}</div>}
          {keeper.isAnswering ? (
            "A terminal moves to the server's build when you restart it, and an agent when you close and resume it."
          ) : (
            <WithCode text={adviceFor(notAnswering(keeper))} />
          )}
        </>
      }
    />
  ));
}
