import { ChevronDown, MessageCircleQuestion, ShieldQuestion } from "lucide-react";
import { type MouseEvent, use, useState } from "react";
import type { BodyOf, FieldValue, TimelineItem } from "#protocol/agents/items.ts";
import { hasCode } from "#protocol/errors.ts";
import { call } from "../../../bridge/remote.ts";
import { Button } from "../../../ui/button.tsx";
import { Menu } from "../../../ui/menu.tsx";
import { Badge } from "../../../ui/states.tsx";
import { reportError } from "../../../ui/toast.tsx";
import { escapeBidiControls } from "../../common/escape-bidi-controls.ts";
import { AgentContext } from "../agent-context.ts";
import { ToolDetails } from "../timeline/tool.tsx";
import { QuestionField, valuesOf } from "./question-field.tsx";
import { SignInLink } from "./sign-in-link.tsx";

interface Reply {
  readonly approve: boolean;
  readonly option?: string;
  readonly values?: Record<string, FieldValue>;
}

interface CardProps<Kind extends "approval" | "question"> {
  body: BodyOf<Kind>;
  others: number;
  disabled: boolean;
  answer: (reply: Reply) => void;
}

/**
 * An approval or question that the agent is waiting on. It stays above the composer however the timeline is scrolled.
 */
export function RequestCard({
  item: { id, body },
  others,
  online,
}: {
  item: TimelineItem;
  others: number;
  online: boolean;
}) {
  const { host, agent } = use(AgentContext);
  const [answered, setAnswered] = useState(false);
  const answer = (reply: Reply) => {
    setAnswered(true);
    // The card is about to be removed, so move the focus to the composer rather than lose it.
    document.activeElement?.closest(".agent-dock")?.querySelector<HTMLElement>(".composer textarea")?.focus();
    call(host, "agent.answer", { agent, request: id, ...reply }).catch((error: unknown) => {
      if (hasCode(error, "request_answered")) return;
      setAnswered(false);
      reportError(error);
    });
  };
  const shared = { others, answer, disabled: answered || !online };
  if (body.kind === "approval") return <Approval body={body} {...shared} />;
  return body.kind === "question" && <Question body={body} {...shared} />;
}

function Approval({ body: { tool, reason, options }, others, disabled, answer }: CardProps<"approval">) {
  // The option that the host picks for a plain approval. That is an "always allow" only if the agent offers nothing
  // narrower, and then the button shows the option's name.
  const approval = options.find(({ approves }) => approves)?.name ?? "";
  // Ignore the second click of a double click, which would answer the next request before the user has read it.
  const onClick = (approve: boolean) => (event: MouseEvent) => event.detail <= 1 && answer({ approve });
  return (
    <section className="agent-card request" aria-label="Approval">
      <div className="row request-title" role="status">
        <ShieldQuestion />
        <span className="grow">{escapeBidiControls(tool.title)}</span>
        {others > 0 && <Badge tone="warning">{others} more</Badge>}
      </div>
      <div className="request-body" role="group" aria-label="What is asked" tabIndex={0}>
        {reason && <p className="muted">{reason}</p>}
        <ToolDetails tool={tool} />
      </div>
      <div className="row request-buttons">
        {options.length > 2 && (
          <Menu
            items={options.map(({ id, name, approves }) => ({
              label: name,
              run: () => answer({ approve: approves, option: id }),
            }))}
          >
            <Button variant="ghost" disabled={disabled}>
              Other answers <ChevronDown />
            </Button>
          </Menu>
        )}
        <Button disabled={disabled} onClick={onClick(false)}>
          Reject
        </Button>
        <Button variant="primary" disabled={disabled} onClick={onClick(true)}>
          {/always/i.test(approval) ? approval : "Allow"}
        </Button>
      </div>
    </section>
  );
}

function Question({ body: { text, fields, url }, others, disabled, answer }: CardProps<"question">) {
  return (
    <form
      className="agent-card request"
      aria-label="Question"
      onSubmit={(event) => {
        event.preventDefault();
        answer({ approve: true, values: valuesOf(fields, new FormData(event.currentTarget)) });
      }}
    >
      <div className="row request-title" role="status">
        <MessageCircleQuestion />
        <span className="grow">{text}</span>
        {others > 0 && <Badge tone="warning">{others} more</Badge>}
      </div>
      <div className="request-body">
        {url && <SignInLink link={url} />}
        {fields.map((field) => (
          <QuestionField key={field.name} field={field} />
        ))}
      </div>
      <div className="row request-buttons">
        <Button disabled={disabled} onClick={() => answer({ approve: false })}>
          Decline
        </Button>
        <Button type="submit" variant="primary" disabled={disabled}>
          {url ? "Done" : "Answer"}
        </Button>
      </div>
    </form>
  );
}
