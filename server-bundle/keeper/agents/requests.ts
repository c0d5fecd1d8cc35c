import { realpath } from "node:fs/promises";
import {
  CreateElicitationRequest,
  type CreateElicitationResponse,
  type PermissionOption,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
} from "@agentclientprotocol/sdk";
import type { Answer, BodyOf, Tool } from "#protocol/agents/items.ts";
import type { AgentSession } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Reply } from "../../keeper-api/agents.ts";
import type { AgentParts } from "./agent-parts.ts";
import { fromPiDialog } from "./pi-dialog.ts";
import { decide, type Verdict } from "./policy.ts";
import { checkValues, toFields } from "./questions.ts";
import { realPaths } from "./real-paths.ts";
import { boundedTool, clip } from "./tools.ts";

const MAX_WAITING_REQUESTS = 100;
const REMEMBERED_ANSWERS = 1000;

type Body = BodyOf<"approval" | "question">;
type Decision = Pick<Reply, "approve" | "option" | "values">;

interface Waiting {
  readonly body: Body;
  /** Asks the policy. Only an approval has it. */
  readonly checkPolicy?: () => Verdict;
  readonly resolve: (decision: Decision | undefined) => void;
}

/**
 * An agent's pending approvals and questions. The policy runs here in the keeper, so an allowed action needs no server.
 */
export class Requests {
  readonly #agent: AgentParts;
  readonly #waiting = new Map<number, Waiting>();
  readonly #answered = new Map<number, { answer: Answer; key?: string }>();
  /** Maps the agent's elicitation id to the request's id, for questions that ask the user to open a URL. */
  readonly #links = new Map<string, number>();
  /** Counts the calls of `withdrawAll`, so that a request whose paths were still being resolved is withdrawn too. */
  #withdrawals = 0;

  constructor(agent: AgentParts) {
    this.#agent = agent;
  }

  list(): AgentSession["requests"] {
    return [...this.#waiting].map(([id, { body }]) => ({
      id,
      kind: body.kind,
      title: clip(body.kind === "approval" ? body.tool.title : body.text, 200),
    }));
  }

  async approval(request: RequestPermissionRequest, signal: AbortSignal): Promise<RequestPermissionResponse> {
    const withdrawals = this.#withdrawals;
    const { id: toolItem, tool } = this.#agent.transcript.tool(fromPiDialog(request.toolCall) ?? request.toolCall);
    const options = offered(request.options);
    const checkPolicy = await this.#preparePolicyCheck(tool);
    const body: Body = {
      kind: "approval",
      tool: boundedTool(tool),
      toolItem,
      reason: checkPolicy().reason,
      options,
      answer: null,
    };
    const decision = withdrawals === this.#withdrawals ? await this.#wait({ body, checkPolicy }, signal) : undefined;
    const optionId = decision?.option ?? options.find(({ approves }) => approves === decision?.approve)?.id;
    return { outcome: optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
  }

  async question(request: CreateElicitationRequest, signal: AbortSignal): Promise<CreateElicitationResponse> {
    const link = CreateElicitationRequest.isUrl(request) && /^https?:\/\//i.test(request.url) ? request : undefined;
    const fields = CreateElicitationRequest.isForm(request) ? toFields(request.requestedSchema) : undefined;
    if (!link && !fields) {
      this.#agent.transcript.notice(
        "warning",
        "The agent asked a question of a kind that cannot be shown.",
        request.message,
      );
      return { action: "decline" };
    }
    const url = link?.url ?? null;
    const body: Body = { kind: "question", text: clip(request.message), fields: fields ?? [], url, answer: null };
    const decision = await this.#wait({ body }, signal, link?.elicitationId);
    if (!decision) return { action: "cancel" };
    return decision.approve ? { action: "accept", content: fields && decision.values } : { action: "decline" };
  }

  /** The first answer wins. */
  answer({ request: id, approve, option, values, by, key }: Reply): void {
    const body = this.#waiting.get(id)?.body;
    if (!body) {
      const earlier = this.#answered.get(id);
      if (earlier?.key === key) return;
      const who = earlier?.answer.by ? ` by ${earlier.answer.by.name}` : "";
      throw new VibexError("request_answered", earlier && `That request was already ${earlier.answer.outcome}${who}.`);
    }
    const fits = ({ id, approves }: { id: string; approves: boolean }): boolean =>
      approves === approve && id === (option ?? id);
    if (body.kind === "approval" && (approve || option !== undefined) && !body.options.some(fits)) {
      throw new VibexError("invalid_input", `The agent offers no such way to ${approve ? "approve" : "reject"}.`);
    }
    const checked = body.kind === "question" && approve ? checkValues(body.fields, values) : {};
    this.#settle(id, { approve, option, values: checked }, by, key);
  }

  /** Answers each pending request that the policy now allows or denies. */
  applyPolicy(): void {
    for (const [id, { checkPolicy }] of this.#waiting) {
      const decision = checkPolicy?.().decision ?? "ask";
      if (decision !== "ask") this.#settle(id, { approve: decision === "allow", values: {} });
    }
  }

  linkVisited(elicitationId: string): void {
    this.#settle(this.#links.get(elicitationId) ?? 0, undefined);
  }

  withdrawAll(): void {
    this.#withdrawals++;
    for (const id of this.#waiting.keys()) this.#settle(id, undefined);
  }

  async #preparePolicyCheck({ action, paths: named }: Tool): Promise<() => Verdict> {
    const { cwd, env, protectedFolder: folder } = this.#agent.launch;
    const real = (path: string): Promise<string> => realpath(path).catch(() => path);
    const [workspace, home, protectedFolder] = await Promise.all([real(cwd), real(env.HOME ?? "/"), real(folder)]);
    const paths: (string | null)[] = [];
    // Resolve the paths one at a time. An agent may name thousands, and keystrokes would wait behind them all.
    for (const path of named) paths.push(...(this.#agent.isStopping ? [null] : await realPaths(path, cwd)));
    return () => decide({ access: this.#agent.access, action, paths, workspace, home, protectedFolder });
  }

  #wait(request: Omit<Waiting, "resolve">, signal: AbortSignal, link?: string): Promise<Decision | undefined> {
    if (signal.aborted || this.#agent.isStopping || this.#waiting.size >= MAX_WAITING_REQUESTS) {
      return Promise.resolve(undefined);
    }
    return new Promise((resolve) => {
      const decision = request.checkPolicy?.().decision ?? "ask";
      if (decision !== "ask") {
        const approve = decision === "allow";
        this.#agent.transcript.put({
          ...request.body,
          answer: { outcome: approve ? "approved" : "rejected", by: null },
        });
        return resolve({ approve, values: {} });
      }
      const id = this.#agent.transcript.put(request.body);
      this.#waiting.set(id, { ...request, resolve });
      if (link !== undefined) this.#links.set(link, id);
      signal.addEventListener("abort", () => this.#settle(id, undefined));
      this.#agent.log.statusChanged();
    });
  }

  #settle(id: number, decision: Decision | undefined, by: Answer["by"] = null, key?: string): void {
    const waiting = this.#waiting.get(id);
    if (!waiting) return;
    const answer: Answer = { outcome: decision ? (decision.approve ? "approved" : "rejected") : "withdrawn", by };
    this.#waiting.delete(id);
    for (const [link, request] of this.#links) if (request === id) this.#links.delete(link);
    this.#answered.set(id, { answer, key });
    const [oldest] = this.#answered.keys();
    if (oldest !== undefined && this.#answered.size > REMEMBERED_ANSWERS) this.#answered.delete(oldest);
    this.#agent.transcript.put({ ...waiting.body, answer }, id);
    this.#agent.log.statusChanged();
    waiting.resolve(decision);
  }
}

/**
 * Hides an "always" option if there is a "once" option. After "always" the agent stops asking, which would bypass the
 * policy and the audit.
 */
function offered(options: readonly PermissionOption[]): BodyOf<"approval">["options"] {
  const has = (kind: string): boolean => options.some((option) => option.kind === kind);
  return options
    .filter(({ kind }) => kind.endsWith("_once") || !has(kind.replace("_always", "_once")))
    .map(({ optionId, name, kind }) => ({ id: optionId, name, approves: kind.startsWith("allow") }));
}
