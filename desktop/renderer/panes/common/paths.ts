export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/", path.length - 2) + 1);
}

/** Empty for a path at the workspace's root. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/", path.length - 2), 0));
}

export function joinPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

/** The folders that contain a path, outermost first and without the workspace's root. */
export function foldersAbove(path: string): string[] {
  const folder = folderOf(path);
  return folder ? [...foldersAbove(folder), folder] : [];
}

export function isAtOrBelow(path: string, top: string): boolean {
  return path === top || path.startsWith(`${top}/`);
}

/**
 * Normalizes a path, so that a file never gets two tabs. A `..` that leaves the workspace is kept, so that the host
 * rejects the path.
 */
export function resolvePath(folder: string, typed: string): string {
  const names: string[] = [];
  for (const name of joinPath(folder, typed).split("/")) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return names.join("/");
}
