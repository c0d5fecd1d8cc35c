import * as z from "zod";

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** A schema written as a TypeScript type would be, with the limits that it checks. */
export function schemaText(schema: z.ZodType, io: "input" | "output", names: ReadonlyMap<unknown, string>): string {
  const override = ({ zodSchema, jsonSchema }: { zodSchema: unknown; jsonSchema: JsonSchema }) => {
    if (names.has(zodSchema)) jsonSchema.title = names.get(zodSchema);
  };
  return typeText(z.toJSONSchema(schema, { io, override, unrepresentable: "any" }));
}

function typeText(schema: z.core.JSONSchema._JSONSchema): string {
  if (typeof schema === "boolean") return schema ? "unknown" : "never";
  if (schema.title) return schema.title;
  if (schema.not) return "never";
  if (schema.$ref) return "…";
  if ("const" in schema) return JSON.stringify(schema.const);
  const choices = schema.enum?.map((value) => JSON.stringify(value)) ?? (schema.anyOf ?? schema.oneOf)?.map(typeText);
  if (choices) return choices.join(" | ");
  if (schema.allOf) return schema.allOf.map(typeText).join(" & ");
  if (schema.type === "object") return objectText(schema);
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeText).join(", ")}]`;
  if (schema.type === "array") {
    const items = [schema.items ?? true].flat().map(typeText).join(" | ");
    return `Array<${items}>${range(undefined, schema.maxItems)}`;
  }
  const type = [schema.type ?? "unknown"].flat().join(" | ");
  return type + range(schema.minimum, schema.maximum ?? schema.maxLength);
}

function objectText({ properties, required, additionalProperties }: JsonSchema): string {
  if (!properties) return `Record<string, ${typeText(additionalProperties ?? true)}>`;
  const fields = Object.entries(properties).map(([name, field]) => {
    const fallback = typeof field === "object" && "default" in field ? ` = ${JSON.stringify(field.default)}` : "";
    return `${name}${required?.includes(name) ? "" : "?"}: ${typeText(field)}${fallback}`;
  });
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
}

function range(min: number | undefined, max: number | undefined): string {
  if (max === undefined || max === Number.MAX_SAFE_INTEGER) return "";
  return `(${min === undefined || min === Number.MIN_SAFE_INTEGER ? "" : min}..${max})`;
}
