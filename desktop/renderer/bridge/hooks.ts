export { useRemoteQuery as useQuery } from "./queries.ts";
export { useAttachment } from "./use-attachment.ts";
export { useTask as useLoaded } from "./use-task.ts";
