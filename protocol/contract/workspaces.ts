import type { Area } from "./declare.ts";

export const workspacesArea = { methods: {}, attachments: {}, collections: {} } as const satisfies Area;
