import type { ElicitationSchema } from "@agentclientprotocol/sdk";
import { Field, type FieldValue } from "#protocol/agents/items.ts";
import { VibexError } from "#protocol/errors.ts";
import { fieldsOf } from "./tools.ts";

/** The fields of an agent's form, or undefined if it has one of a kind that cannot be shown. */
export function toFields({ properties = {}, required }: ElicitationSchema): Field[] | undefined {
  const fields = Object.entries(properties).map(([name, schema]) => {
    const property = fieldsOf(schema);
    const { enum: plain, oneOf, anyOf } = property.type === "array" ? fieldsOf(property.items) : property;
    const choices = plain ?? oneOf ?? anyOf;
    return {
      name,
      title: property.title ?? name,
      description: property.description ?? undefined,
      type: property.type,
      required: required?.includes(name) ?? false,
      choices: Array.isArray(choices) ? choices.map(toChoice) : undefined,
      default: property.default ?? undefined,
    };
  });
  return Field.array().safeParse(fields).data;
}

/** The values with defaults filled in. Throws, naming the field, where one does not fit. */
export function checkValues(fields: readonly Field[], given: Record<string, FieldValue>): Record<string, FieldValue> {
  const unknown = Object.keys(given).find((name) => !fields.some((field) => field.name === name));
  if (unknown !== undefined) throw refusal(`The question has no field ${JSON.stringify(unknown)}.`);
  const entries = fields.flatMap((field) => {
    const value = Object.hasOwn(given, field.name) ? given[field.name] : field.default;
    if (value === undefined && !field.required) return [];
    if (value !== undefined && fits(field, value)) return [[field.name, value] as const];
    const wanted = field.choices?.map((choice) => choice.value).join(", ");
    throw refusal(`${field.name} needs ${wanted ? `a choice from: ${wanted}` : `a value of the type ${field.type}`}.`);
  });
  return Object.fromEntries(entries);
}

function fits({ type, choices }: Field, value: FieldValue): boolean {
  const isChoice = (one: unknown): boolean => choices?.some((choice) => choice.value === one) ?? true;
  if (type === "array") return Array.isArray(value) && value.every(isChoice);
  return type === "integer" ? Number.isInteger(value) : typeof value === type && isChoice(value);
}

function toChoice(option: unknown): unknown {
  if (typeof option === "string") return { value: option, name: option };
  const { const: value, title, description } = fieldsOf(option);
  return { value, name: title, description: description ?? undefined };
}

function refusal(message: string): VibexError {
  return new VibexError("invalid_input", message, { next: "The question still waits. Answer it again." });
}
