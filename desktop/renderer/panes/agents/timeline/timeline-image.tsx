import { use } from "react";
import type { Image } from "#protocol/agents/items.ts";
import { useRemoteQuery } from "../../../bridge/queries.ts";
import { AgentContext } from "../agent-context.ts";

export function TimelineImage({ image }: { image: string }) {
  const { host, agent } = use(AgentContext);
  const { data, error } = useRemoteQuery(host, "agent.image", { agent, image });
  if (!data) return <p className="faint small">{error?.message ?? "An image"}</p>;
  return <img className="timeline-image" src={imageDataUrl(data)} alt="Attached" />;
}

export function imageDataUrl({ mimeType, data }: Image): string {
  return `data:${mimeType};base64,${data}`;
}
