import type * as z from "zod";
import type { Attachment, Method, ServerApi } from "#protocol/contract/declare.ts";
import { type Contract, contract } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import { MUTATION_DEADLINE_MS, QUERY_DEADLINE_MS } from "#protocol/limits.ts";
import { type Permission, permits } from "#protocol/session/permission.ts";
import type { Handlers } from "#protocol/wire/api.ts";
import { type Call, lookUp, type Service } from "#protocol/wire/callee.ts";
import { explainReadOnlyFolder } from "../../host/read-only-folder.ts";
import type { Device } from "./access/devices.ts";
import type { CallContext } from "./context.ts";
import type { Foundation } from "./foundation.ts";
import type { Mutations } from "./mutations.ts";

/** A handler for every method and attachment of the contract. */
export type AllHandlers = Handlers<ServerApi<Contract>, CallContext>;

type MethodHandler = (input: unknown, context: CallContext) => unknown;
type AttachmentHandler = (input: unknown, stream: unknown, context: CallContext) => Promise<void>;

/** Serves one device: the permission, input, deadline, idempotency and audit of each call all come from the contract. */
export function dispatch(foundation: Foundation, handlers: AllHandlers, mutations: Mutations, device: Device): Service {
  const { audit, log, layout } = foundation;

  function authorizeAndParse(name: string, entry: Method | Attachment, input: unknown): unknown {
    if (!permits(device.permission, entry.permission)) audit.record(device, name, input, "permission_denied");
    requirePermission(device, entry.permission, name);
    return parse(entry.input, input ?? {});
  }

  function report(name: string, thrown: unknown): VibexError {
    const error = explainReadOnlyFolder(layout, VibexError.from(thrown));
    if (error.code === "internal")
      log.error({ method: name, stack: (error.cause as Error | undefined)?.stack }, "failed");
    return error;
  }

  return {
    async call({ method: name, input: raw, key = "", deadlineMs: wanted }, call) {
      const method = lookUp<Method>(contract.methods, name);
      const input = authorizeAndParse(name, method, raw);
      const usual = method.deadlineMs ?? (method.mutates ? MUTATION_DEADLINE_MS : QUERY_DEADLINE_MS);
      const run = ({ signal, progress }: Call, isRepeat: boolean): unknown =>
        withDeadline(Math.min(usual, wanted ?? usual), signal, (bounded) =>
          lookUp<MethodHandler>(handlers, name)(input, { signal: bounded, progress, device, key, isRepeat }),
        );
      try {
        if (!method.mutates) return await run(call, false);
        if (!key) throw new VibexError("invalid_input", `${name} changes things, so it needs an idempotency key.`);
        const settled = (outcome: string): void => {
          if (!method.unaudited) audit.record(device, name, input, outcome);
        };
        return await mutations.run({ deviceId: device.id, key, name, method, run, settled }, call);
      } catch (error) {
        throw report(name, error);
      }
    },
    async attach(name, raw, stream) {
      const attachment = lookUp<Attachment>(contract.attachments, name);
      const input = authorizeAndParse(name, attachment, raw);
      if (attachment.permission !== "read-only") audit.record(device, name, input);
      stream.validate = (message) => parse(attachment.up, message);
      const context = { signal: stream.signal, progress: () => {}, device, key: "", isRepeat: false };
      try {
        await lookUp<AttachmentHandler>(handlers, name)(input, stream, context);
      } catch (error) {
        throw report(name, error);
      }
    },
  };
}

export function requirePermission(device: Device, needed: Permission, action: string): void {
  if (permits(device.permission, needed)) return;
  throw new VibexError("permission_denied", `${action} needs ${needed}, and this device is ${device.permission}.`);
}

function parse(schema: z.ZodType, value: unknown): unknown {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join(".") || "input"}: ${message}`);
  throw new VibexError("invalid_input", problems.join("; "));
}

/**
 * Rejects with `deadline_exceeded` if an asynchronous handler takes too long. A synchronous handler stays synchronous.
 */
function withDeadline(milliseconds: number, signal: AbortSignal, task: (signal: AbortSignal) => unknown): unknown {
  const deadline = new AbortController();
  const result = task(AbortSignal.any([signal, deadline.signal]));
  if (!(result instanceof Promise) || milliseconds === Number.POSITIVE_INFINITY) return result;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      const error = new VibexError("deadline_exceeded", `The host took more than ${milliseconds / 1000} s.`);
      reject(error);
      deadline.abort(error);
    }, milliseconds);
    void result.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
