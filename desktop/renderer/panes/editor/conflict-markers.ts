import { StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

/** The line numbers of one conflict's markers. `base` equals `middle` unless Git included the common ancestor. */
interface Conflict {
  readonly start: number;
  readonly base: number;
  readonly middle: number;
  readonly end: number;
}

/** Colours the sides of each conflict that Git left in a file, and offers to keep either or both. */
export const conflictMarkers = StateField.define<DecorationSet>({
  create: ({ doc }) => decorate(doc),
  update(decorations, { docChanged, changes, newDoc }) {
    if (!docChanged) return decorations;
    let mayHaveSome = decorations.size > 0;
    changes.iterChanges((_fromA, _toA, _fromB, _toB, inserted) => {
      mayHaveSome ||= /[<=>]{7}/.test(inserted.toString());
    });
    return mayHaveSome ? decorate(newDoc) : decorations;
  },
  provide: (field) => EditorView.decorations.from(field),
});

function decorate(doc: Text): DecorationSet {
  const ranges = [...conflictsIn(doc)].flatMap((conflict) => {
    const { start, base, middle, end } = conflict;
    const lines = Array.from({ length: end - start + 1 }, (_, offset) => {
      const line = start + offset;
      const side = line < base ? "current" : line > middle ? "incoming" : "between";
      return Decoration.line({ class: `conflict-${side}` }).range(doc.line(line).from);
    });
    const choices = Decoration.widget({ widget: new Choices(conflict), block: true, side: -1 });
    return [choices.range(doc.line(start).from), ...lines];
  });
  return Decoration.set(ranges, true);
}

function* conflictsIn(doc: Text): Generator<Conflict> {
  let open: { start: number; base?: number; middle?: number } | undefined;
  let number = 0;
  for (const line of doc.iterLines()) {
    number++;
    const marker = /^([<|=>])\1{6}(?:\s|$)/.exec(line)?.[1];
    if (marker === "<") open = { start: number };
    else if (open && marker === "|" && !open.middle) open.base ??= number;
    else if (open && marker === "=") open.middle ??= number;
    else if (open?.middle && marker === ">") {
      yield { start: open.start, base: open.base ?? open.middle, middle: open.middle, end: number };
      open = undefined;
    }
  }
}

class Choices extends WidgetType {
  readonly #conflict: Conflict;

  constructor(conflict: Conflict) {
    super();
    this.#conflict = conflict;
  }

  toDOM(view: EditorView): HTMLElement {
    const { start, base, middle, end } = this.#conflict;
    const row = document.createElement("div");
    row.className = "row conflict-choices";
    const offer = (label: string, ...sides: [after: number, before: number][]) => {
      const button = row.appendChild(document.createElement("button"));
      button.className = "button plain compact";
      button.textContent = label;
      button.onclick = () => {
        const { doc } = view.state;
        const kept = sides.map(([after, before]) => doc.sliceString(doc.line(after + 1).from, doc.line(before).from));
        const to = Math.min(doc.line(end).to + 1, doc.length);
        view.dispatch({ changes: { from: doc.line(start).from, to, insert: kept.join("") } });
        view.focus();
      };
    };
    offer("Keep current", [start, base]);
    offer("Keep incoming", [middle, end]);
    offer("Keep both", [start, base], [middle, end]);
    return row;
  }
}
