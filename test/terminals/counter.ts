import { expect } from "vitest";
import type { TestTerminal } from "../support/terminal.ts";
import { waitFor } from "../support/wait.ts";

/** Prints `n=1;`, `n=2;` and so on, a line every 10 ms. */
export const COUNTER = 'i=0; while :; do echo "n=$((i+=1));"; sleep 0.01; done';

export function countedSoFar(terminal: TestTerminal): number[] {
  return [...terminal.text({ scrollback: true }).matchAll(/^n=(\d+);/gm)].map((match) => Number(match[1]));
}

export function waitForMore(terminal: TestTerminal, than = countedSoFar(terminal).length) {
  const hasMore = () => countedSoFar(terminal).length > than + 50;
  return waitFor("the counter to go on", hasMore, { evidence: () => terminal.text() });
}

export function expectUnbroken(numbers: number[]): void {
  expect(numbers).toEqual(numbers.map((_, index) => index + 1));
}
