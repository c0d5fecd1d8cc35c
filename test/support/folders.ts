import { join } from "node:path";
import envPaths from "env-paths";

export const repositoryRoot = join(import.meta.dirname, "..", "..");

/** Outside the checkout, so that images and packed layers outlive a run and a clone. Safe to delete. */
export const testCache = envPaths("vibex-remote-tests", { suffix: "" }).cache;
