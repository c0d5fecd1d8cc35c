import type { Area } from "./declare.ts";

export const upkeepArea = { methods: {}, attachments: {}, collections: {} } as const satisfies Area;
