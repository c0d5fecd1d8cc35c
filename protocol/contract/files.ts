import type { Area } from "./declare.ts";

export const filesArea = { methods: {}, attachments: {}, collections: {} } as const satisfies Area;
