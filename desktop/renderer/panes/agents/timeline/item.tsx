import {
  AtSign,
  Brain,
  Circle,
  CircleCheck,
  CircleDot,
  Info,
  MessageCircleQuestion,
  ShieldCheck,
  ShieldQuestion,
  ShieldX,
  TriangleAlert,
} from "lucide-react";
import { memo } from "react";
import type { Answer, BodyOf, TimelineItem } from "#protocol/agents/items.ts";
import { formatTime } from "../../../ui/format.ts";
import { Badge, ErrorCard, Output } from "../../../ui/states.tsx";
import { Markdown } from "../../markdown/markdown.tsx";
import { Step } from "./step.tsx";
import { TimelineImage } from "./timeline-image.tsx";
import { hasDetails, ToolDetails, ToolStatus, toolIcon } from "./tool.tsx";

const ENDINGS: Record<BodyOf<"end">["reason"], string | undefined> = {
  end_turn: undefined,
  max_tokens: "Stopped: the model's answer reached its limit",
  max_turn_requests: "Stopped: the turn reached its limit of requests",
  refusal: "Stopped: the model refused",
  cancelled: "Stopped",
  failed: "The turn failed",
  unsent: "This prompt was not sent",
};
const PLAN_STATUSES = {
  pending: [Circle, "To do"],
  in_progress: [CircleDot, "In progress"],
  completed: [CircleCheck, "Done"],
} as const;

interface ItemProps {
  item: TimelineItem;
  unfolded: boolean;
  toggle: (id: number) => void;
}

export const Item = memo(function Item({ item: { id, at, body }, unfolded, toggle }: ItemProps) {
  const fold = { unfolded, onToggle: () => toggle(id) };
  switch (body.kind) {
    case "prompt":
      return <Prompt body={body} at={at} />;
    case "message":
      return <Markdown text={body.text} />;
    case "image":
      return <TimelineImage image={body.image} />;
    case "thought":
      return (
        <Step
          icon={Brain}
          title={unfolded ? "Thought" : body.text.trimStart().slice(0, 200).replaceAll("**", "")}
          {...fold}
        >
          <Markdown text={body.text} />
        </Step>
      );
    case "tool":
      return (
        <Step icon={toolIcon(body)} title={body.title} end={<ToolStatus status={body.status} />} {...fold}>
          {hasDetails(body) && <ToolDetails tool={body} />}
        </Step>
      );
    case "plan":
      return <Plan entries={body.entries} />;
    case "approval": {
      const icon = body.answer ? (body.answer.outcome === "approved" ? ShieldCheck : ShieldX) : ShieldQuestion;
      const title = outcomeOf(body.answer, "Allowed", "Rejected");
      return (
        <Step icon={icon} title={body.toolItem === undefined ? `${title}: ${body.tool.title}` : title} {...fold}>
          <p>{body.reason ?? body.tool.title}</p>
          <ToolDetails tool={body.tool} />
        </Step>
      );
    }
    case "question":
      return (
        <Step
          icon={MessageCircleQuestion}
          title={`${outcomeOf(body.answer, "Answered", "Declined")}: ${body.text}`}
          {...fold}
        >
          <p>{body.text}</p>
        </Step>
      );
    case "notice":
      return (
        <div className="notice" data-tone={{ info: "neutral", warning: "warning", error: "danger" }[body.level]}>
          {body.level === "info" ? <Info /> : <TriangleAlert />}
          <p>{body.text}</p>
          {body.detail && <Output label="Details">{body.detail}</Output>}
        </div>
      );
    case "end":
      // When the agent's process has ended, a card above the composer already shows the error and offers Resume, so one
      // line is enough here.
      if (body.problem && ["agent_exited", "agent_stale", "agent_closed"].includes(body.problem.code))
        return (
          <Step icon={TriangleAlert} title={body.problem.message} {...fold}>
            {body.problem.detail && <Output label="Details">{body.problem.detail}</Output>}
          </Step>
        );
      if (body.problem) return <ErrorCard error={body.problem} />;
      return <p className="turn-end">{ENDINGS[body.reason]}</p>;
    default:
      return null;
  }
});

function Prompt({ body: { text, files, images }, at }: { body: BodyOf<"prompt">; at: number }) {
  const unmentioned = files.filter((path) => !text.includes(`@${path}`));
  return (
    <div className="prompt" title={formatTime(at)}>
      <p>{text}</p>
      {unmentioned.length + images.length > 0 && (
        <div className="row attachments">
          {images.map((image) => (
            <TimelineImage key={image} image={image} />
          ))}
          {unmentioned.map((path) => (
            <Badge key={path}>
              <AtSign />
              {path}
            </Badge>
          ))}
        </div>
      )}
    </div>
  );
}

function Plan({ entries }: Pick<BodyOf<"plan">, "entries">) {
  return (
    <ol className="plan" aria-label="Plan">
      {entries.map(({ text, status }, index) => {
        const [Icon, label] = PLAN_STATUSES[status];
        return (
          <li key={index} data-status={status}>
            <Icon role="img" aria-label={label} />
            {text}
          </li>
        );
      })}
    </ol>
  );
}

function outcomeOf(answer: Answer | null, approved: string, rejected: string): string {
  if (!answer) return "Waiting for an answer";
  if (answer.outcome === "withdrawn") return "Withdrawn";
  return `${answer.outcome === "approved" ? approved : rejected} ${answer.by ? `from ${answer.by.name}` : "by the access level"}`;
}
