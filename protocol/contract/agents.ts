import type { Area } from "./declare.ts";

export const agentsArea = { methods: {}, attachments: {}, collections: {} } as const satisfies Area;
