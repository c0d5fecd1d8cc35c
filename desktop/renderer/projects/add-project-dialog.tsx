import "./projects.css";
import { CornerLeftUp, Folder, FolderGit2 } from "lucide-react";
import { useState } from "react";
import type { Project } from "#protocol/contract/workspaces.ts";
import { hasCode } from "#protocol/errors.ts";
import { collectionOf, useOnline } from "../bridge/app-state.ts";
import { useRemoteQuery } from "../bridge/queries.ts";
import { call } from "../bridge/remote.ts";
import { useCancelledOnClose } from "../bridge/use-cancelled-on-close.ts";
import { hostName } from "../hosts/host-display.tsx";
import { confirm, FormDialog } from "../ui/dialog.tsx";
import { Field, Input, Segmented } from "../ui/form.tsx";
import { Badge, Pending } from "../ui/states.tsx";
import { showWorkspace } from "../workbench/navigation.ts";

export default function AddProjectDialog({ host, close }: { host: string; close: () => void }) {
  const [source, setSource] = useState<"folder" | "clone">("folder");
  const [path, setPath] = useState("~/");
  const [url, setUrl] = useState("");
  const [destination, setDestination] = useState("");
  const [progress, setProgress] = useState("");
  const signal = useCancelledOnClose();
  const clone = () =>
    call(
      host,
      "project.clone",
      { url: url.trim(), path: destination.trim() || undefined },
      { signal, onProgress: ({ label }) => setProgress(label) },
    ).finally(() => setProgress(""));
  const submit = async () => {
    const project = await (source === "clone" ? clone() : importFolder(host, path.trim()));
    if (!project) return;
    showWorkspace({ host, workspaceId: await rootWorkspace(host, project) });
    close();
  };
  return (
    <FormDialog
      title={`Add a project on ${hostName(host)}`}
      className="wide"
      action={source === "clone" ? "Clone" : "Add project"}
      disabled={!(source === "clone" ? url : path).trim()}
      aside={<span className="faint small truncate">{progress}</span>}
      onClose={close}
      onSubmit={submit}
    >
      <div>
        <Segmented
          label="Source"
          value={source}
          options={{ folder: "Folder on the host", clone: "Clone a repository" }}
          onChange={setSource}
        />
      </div>
      {source === "folder" ? (
        <>
          <Field label="Folder">
            <Input autoFocus value={path} onChange={(event) => setPath(event.target.value)} />
          </Field>
          <Folders host={host} path={path} onPick={setPath} />
        </>
      ) : (
        <>
          <Field label="Repository URL" hint="The host clones it, with the host's own Git credentials.">
            <Input value={url} onChange={(event) => setUrl(event.target.value)} />
          </Field>
          <Field label="Into">
            <Input
              placeholder="A new folder in the home folder"
              value={destination}
              onChange={(event) => setDestination(event.target.value)}
            />
          </Field>
        </>
      )}
    </FormDialog>
  );
}

/** Lists the host's folders that match the path typed so far. */
function Folders({ host, path, onPick }: { host: string; path: string; onPick: (path: string) => void }) {
  const nameStart = path.lastIndexOf("/") + 1;
  const namePrefix = path === "~" ? "" : path.slice(nameStart).toLowerCase();
  const input = { path: path.slice(0, nameStart) || "~", hidden: namePrefix.startsWith(".") };
  const { data, error } = useRemoteQuery(host, "folder.browse", input);
  const online = useOnline(host);
  const folders = data?.folders.filter(({ name }) => name.toLowerCase().includes(namePrefix)) ?? [];
  const enter = (folder: string) => onPick(folder.replace(/\/?$/, "/"));
  const parent = data?.parent;
  return (
    <div className="folders" role="group" aria-label="Folders">
      {!data && (error ? <p className="empty faint">{error.message}</p> : <Pending online={online} />)}
      {parent && !namePrefix && (
        <button type="button" className="list-row" onClick={() => enter(parent)}>
          <CornerLeftUp />
          Parent folder
        </button>
      )}
      {folders.map((folder) => (
        <button key={folder.path} type="button" className="list-row" onClick={() => enter(folder.path)}>
          {folder.isRepository ? <FolderGit2 /> : <Folder />}
          <span className="grow truncate">{folder.name}</span>
          {folder.isRepository && <Badge tone="accent">Git</Badge>}
        </button>
      ))}
      {data?.truncated && <p className="list-row faint">More folders are not listed. Type the whole name.</p>}
    </div>
  );
}

async function importFolder(host: string, path: string): Promise<Project | undefined> {
  try {
    return await call(host, "project.add", { path });
  } catch (error) {
    if (!hasCode(error, "not_a_repository")) throw error;
    const description = `${path} is in no Git repository, and a project needs one.`;
    const agreed = await confirm({ title: "Make it a Git repository?", description, action: "Run git init" });
    return agreed ? await call(host, "project.add", { path, init: true }) : undefined;
  }
}

async function rootWorkspace(host: string, project: Project): Promise<string> {
  const existing = collectionOf(host, "workspaces").find(({ projectId }) => projectId === project.id);
  return (existing ?? (await call(host, "workspace.create", { project: project.id, name: "main" }))).id;
}
