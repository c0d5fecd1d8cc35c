import { setImmediate } from "node:timers/promises";
import { MAX_INDEXED_FILES } from "#protocol/contract/file-limits.ts";
import type { FoundFile } from "#protocol/contract/files.ts";
import type { Layout } from "../../../host/layout.ts";
import { fold, queryTerms, scorePath } from "./fuzzy.ts";
import { ripgrep } from "./ripgrep.ts";

/**
 * How long an index is reused, which is long enough to type one query. Nothing watches the whole tree for changes, so
 * after this the names are read again.
 */
const INDEX_LIFE_MS = 30_000;
/** A few milliseconds of work, after which the event loop can handle keystrokes. */
const PATHS_PER_SLICE = 16_384;

interface Names {
  readonly paths: string[];
  readonly folded: string[];
  truncated: boolean;
}

/** The names of each workspace's files, held only while someone is looking for one. */
export class FileIndex {
  readonly #layout: Layout;
  readonly #held = new Map<string, { names: Promise<Names>; reading: boolean }>();

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  async find(
    root: string,
    { query, limit, fresh }: { query: string; limit: number; fresh: boolean },
    signal: AbortSignal,
  ): Promise<{ files: FoundFile[]; truncated: boolean }> {
    const terms = queryTerms(query);
    if ((fresh || terms.length === 0) && !this.#held.get(root)?.reading) this.forget(root);
    const { paths, folded, truncated } = await this.#names(root);

    let best: { index: number; score: number }[] = [];
    let worst = Number.NEGATIVE_INFINITY;
    const trim = (): void => {
      const inOrder = (a: number, b: number): number => ((paths[a] ?? "") < (paths[b] ?? "") ? -1 : 1);
      best = best.sort((a, b) => b.score - a.score || inOrder(a.index, b.index)).slice(0, limit);
      worst = best[limit - 1]?.score ?? worst;
    };
    for (let index = 0; index < paths.length; index++) {
      if (index % PATHS_PER_SLICE === PATHS_PER_SLICE - 1) await setImmediate(undefined, { signal });
      const score = scorePath(paths[index] ?? "", folded[index] ?? "", terms);
      if (score > worst && best.push({ index, score }) > 2 * limit) trim();
    }
    trim();
    const files = best.map(({ index }) => {
      const found: FoundFile = { path: paths[index] ?? "", positions: [] };
      scorePath(found.path, folded[index] ?? "", terms, found.positions);
      return { ...found, positions: [...new Set(found.positions)].sort((a, b) => a - b) };
    });
    return { files, truncated };
  }

  forget(root: string): void {
    this.#held.delete(root);
  }

  #names(root: string): Promise<Names> {
    const known = this.#held.get(root);
    if (known) return known.names;
    const held = { names: this.#read(root), reading: true };
    this.#held.set(root, held);
    const drop = (): unknown => this.#held.get(root) === held && this.#held.delete(root);
    held.names.then(() => {
      held.reading = false;
      setTimeout(drop, INDEX_LIFE_MS).unref();
    }, drop);
    return held.names;
  }

  async #read(root: string): Promise<Names> {
    const names: Names = { paths: [], folded: [], truncated: false };
    let pending = "";
    for await (const output of ripgrep(this.#layout, root, ["--files", "--null"])) {
      const lines = (pending + output).split("\0");
      pending = lines.pop() ?? "";
      for (const line of lines) {
        if (names.paths.length === MAX_INDEXED_FILES) return { ...names, truncated: true };
        const path = line.slice("./".length);
        names.paths.push(path);
        names.folded.push(fold(path));
      }
    }
    return names;
  }
}
