export const CART = `import { priceOf } from "./prices.ts";

export interface Line {
  readonly product: string;
  readonly count: number;
}

/** In cents, with the discount taken off. */
export function total(lines: readonly Line[], discount = 0): number {
  const sum = lines.reduce((before, line) => before + priceOf(line.product) * line.count, 0);
  return Math.round(sum * (1 - discount));
}

export function isEmpty(lines: readonly Line[]): boolean {
  return lines.length === 0;
}

export function describe(lines: readonly Line[]): string {
  return lines.map(({ product, count }) => count + " x " + product).join(", ");
}
`;

export const SHOP = {
  "src/cart.ts": CART,
  "src/prices.ts": "export const priceOf = (product: string) => product.length * 100;\n",
  "package.json": '{ "name": "shop" }\n',
  "README.md": "# Shop\n\nA cart that adds up.\n",
};

export const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** Each part would set `window.ran` if it were taken as HTML or followed. It has no semicolon, which ends an agent's step. */
export const HOSTILE_MARKDOWN = [
  "<script>window.ran = 1</script>",
  '<img src=x onerror="window.ran = 1">',
  "[script link](javascript:window.ran=1) [file link](file:///etc/passwd) [web link](http://127.0.0.1:1/page)",
  "![tracker](http://127.0.0.1:1/pixel.png)",
].join("\n\n");
