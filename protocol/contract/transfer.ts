import type { Area } from "./declare.ts";

export const transferArea = { methods: {}, attachments: {}, collections: {} } as const satisfies Area;
