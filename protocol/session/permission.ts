/** From least to most. Each level may do all that those before it may. */
export const PERMISSIONS = ["read-only", "approve-only", "full-control"] as const;
export type Permission = (typeof PERMISSIONS)[number];

export function permits(held: Permission, needed: Permission): boolean {
  return PERMISSIONS.indexOf(held) >= PERMISSIONS.indexOf(needed);
}
