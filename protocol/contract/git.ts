import type { Area } from "./declare.ts";

export const gitArea = { methods: {}, attachments: {}, collections: {} } as const satisfies Area;
