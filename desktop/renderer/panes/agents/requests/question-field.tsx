import type { FieldValue, Field as Question } from "#protocol/agents/items.ts";
import { Checkbox, Field, Input } from "../../../ui/form.tsx";

export function QuestionField({ field }: { field: Question }) {
  const { name, title, description, type, required, choices, default: initial } = field;
  if (type === "boolean")
    return (
      <Checkbox name={name} label={[title, description].filter(Boolean).join(": ")} defaultChecked={initial === true} />
    );
  if (choices)
    return (
      <fieldset className="field question-choices">
        <legend>{title}</legend>
        {description && <p className="faint small">{description}</p>}
        {choices.map((choice) => (
          <Checkbox
            key={choice.value}
            type={type === "array" ? "checkbox" : "radio"}
            name={name}
            value={choice.value}
            required={required && type !== "array"}
            defaultChecked={[initial].flat().includes(choice.value)}
            label={
              <span>
                {choice.name} <span className="faint">{choice.description}</span>
              </span>
            }
          />
        ))}
      </fieldset>
    );
  const number = type !== "string" && { type: "number", step: type === "integer" ? 1 : "any" };
  return (
    <Field label={title} hint={description}>
      <Input name={name} required={required} defaultValue={initial?.toString()} {...number} />
    </Field>
  );
}

/** Reads the answers from the form. Empty text and number fields are omitted. */
export function valuesOf(fields: readonly Question[], form: FormData): Record<string, FieldValue> {
  const entries = fields.flatMap(({ name, type }): [string, FieldValue][] => {
    const given = form.getAll(name).filter((value) => typeof value === "string");
    if (type === "boolean") return [[name, given.length > 0]];
    if (type === "array") return [[name, given]];
    return given[0] ? [[name, type === "string" ? given[0] : Number(given[0])]] : [];
  });
  return Object.fromEntries(entries);
}
