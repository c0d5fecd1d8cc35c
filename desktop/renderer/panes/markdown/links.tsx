import { createContext, type ReactNode, use } from "react";
import { useEntity } from "../../bridge/app-state.ts";
import { openLink } from "../../ui/open-link.ts";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { focusPanel } from "../common/panel-focus.ts";
import { openFile } from "../editor/open-file.ts";
import { useImage } from "../editor/use-image.ts";
import { type LinkTarget, linkTarget } from "./link-target.ts";

const WEB_LINK = /^https?:\/\//i;

/** The workspace and folder that relative links are resolved against. */
export const LinkBase = createContext<WorkspaceRef & { readonly folder?: string }>({ host: "", workspaceId: "" });

export function Link({ href = "", children }: { href?: string; children?: ReactNode }) {
  const { workspaceRef, target } = useTarget(href);
  if (target) {
    const { path, line } = target;
    const open = () =>
      href.endsWith("/")
        ? focusPanel("files", path)
        : openFile(workspaceRef, path, { at: line ? { line } : undefined });
    return (
      <span role="link" tabIndex={0} title={path} onClick={open} onKeyUp={({ key }) => key === "Enter" && open()}>
        {children}
      </span>
    );
  }
  if (!WEB_LINK.test(href)) return <span title={href}>{children}</span>;
  return (
    <a
      href={href}
      title={href}
      rel="noopener noreferrer"
      onClick={(event) => {
        event.preventDefault();
        openLink(href);
      }}
    >
      {children}
    </a>
  );
}

/** Shows an image from the workspace. A web image becomes a link, so that nothing is fetched without a click. */
export function Image({ src = "", alt = "" }: { src?: string; alt?: string }) {
  const { workspaceRef, target } = useTarget(src);
  const { data } = useImage(workspaceRef, target?.path ?? "");
  if (!target) return <Link href={src}>{alt || "Image"}</Link>;
  return data ? <img src={data.address} alt={alt} /> : <span className="faint">{alt || target.path}</span>;
}

function useTarget(address: string): { workspaceRef: WorkspaceRef; target: LinkTarget | undefined } {
  const { host, workspaceId, folder = "" } = use(LinkBase);
  const root = useEntity(host, "workspaces", workspaceId)?.path;
  return {
    workspaceRef: { host, workspaceId },
    target: root === undefined ? undefined : linkTarget(address, root, folder),
  };
}
