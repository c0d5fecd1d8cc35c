import { once } from "node:events";
import { posix } from "node:path";
import { type Command, InvalidArgumentError, Option } from "@commander-js/extra-typings";
import type { Runtime } from "#client/runtime.ts";
import { MAX_FOLDER_ENTRIES, MAX_INDEXED_FILES, MAX_SEARCH_MATCHES } from "#protocol/contract/file-limits.ts";
import type { SearchMatch } from "#protocol/contract/files.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import { OFFLINE_TIMEOUT_MS } from "#protocol/limits.ts";
import type { AttachInputOf, AttachmentName, DownOf } from "#protocol/wire/api.ts";
import { messagesOf, type StreamItem } from "#protocol/wire/stream.ts";
import type { Cli } from "../cli.ts";
import { collect, oneLine, wholeNumber } from "../format.ts";
import { readStdin } from "../read-stdin.ts";

const anyCount = wholeNumber(0, Number.MAX_SAFE_INTEGER);

export function addFilesCommands(program: Command, cli: Cli): void {
  const file = program.command("file").description("list, read, change, find and search a workspace's files");
  const command = (name: string, description: string) =>
    file
      .command(name)
      .description(description)
      .argument("<target>")
      .option("-w, --workspace <workspace>", "the workspace, by name or id; by default the home folder");

  command("list", "list a folder")
    .argument("[path]", "the folder", parsePath, ".")
    .action(async (target, path, { workspace }) => {
      const listing = await cli.connect(target).call("file.list", { workspace, path });
      cli.print(listing, [...listing.folders.map((name) => `${name}/`), ...listing.files].map(oneLine).join("\n"));
      if (listing.truncated) cli.note(`The folder has more than these ${MAX_FOLDER_ENTRIES} entries.`);
    });

  command("read", "print a file's bytes; with --json, its text and revision")
    .argument("<path>", "from the workspace's root", parsePath)
    .option("--offset <bytes>", "where to begin", anyCount)
    .option("--length <bytes>", "how much to print at most", anyCount)
    .action(async (target, path, { workspace, offset, length }) => {
      if (cli.options.json && (offset ?? length) !== undefined) {
        throw new VibexError("invalid_input", "A range is printed as bytes.", { next: "Leave out --json." });
      }
      const runtime = cli.connect(target);
      if (cli.options.json) return cli.print(await runtime.call("file.readText", { workspace, path }), "");
      await receive(runtime, "file.read", { workspace, path, offset, length }, async ({ bytes }) => {
        if (bytes && !process.stdout.write(bytes)) await once(process.stdout, "drain");
      });
    });

  command("write", "save stdin as a new text file, or over one that still has the given revision")
    .argument("<path>", "from the workspace's root", parsePath)
    .option("--revision <revision>", "from `file read --json`, or from the last write")
    .action(async (target, path, { workspace, revision }) => {
      const runtime = cli.connect(target);
      // Log in before reading a terminal's input, so that a typed password is not taken for the file's text.
      if (process.stdin.isTTY) await runtime.ready();
      // The host keeps an existing file's byte-order mark as it is. Only a new file takes one from the input.
      const text = await readStdin({ keepByteOrderMark: revision === undefined });
      const saved = await runtime.call("file.writeText", { workspace, path, text, revision: revision ?? null });
      cli.print(saved, `Saved ${oneLine(path)} as revision ${saved.revision}.`);
    });

  command("new", "create an empty file or a folder")
    .argument("<path>", "from the workspace's root", parsePath)
    .option("--folder", "create a folder")
    .action(async (target, path, { workspace, folder }) => {
      const kind = folder || path.endsWith("/") ? "folder" : "file";
      cli.print(await cli.connect(target).call("file.create", { workspace, path, kind }), `Created ${oneLine(path)}.`);
    });

  command("rename", "move a file or folder, replacing nothing")
    .argument("<path>", "from the workspace's root", parsePath)
    .argument("<new-path>", "with a last slash, the folder to move it into", parsePath)
    .action(async (target, path, typed, { workspace }) => {
      const to = typed.endsWith("/") ? typed + posix.basename(path) : typed;
      const moved = await cli.connect(target).call("file.rename", { workspace, path, to });
      cli.print(moved, `Renamed ${oneLine(path)} to ${oneLine(to)}.`);
    });

  command("delete", "delete a file, a link or an empty folder")
    .argument("<path>", "from the workspace's root", parsePath)
    .option("-r, --recursive", "delete a folder with all that it holds")
    .action(async (target, path, { workspace, recursive }) => {
      const deleted = await cli.connect(target).call("file.delete", { workspace, path, recursive });
      cli.print(deleted, `Deleted ${oneLine(path)}.`);
    });

  command("find", "find files by some characters of their path, best first")
    .argument("<query>")
    .option("--limit <count>", "how many to show", wholeNumber(1, 1000), 20)
    .action(async (target, query, { workspace, limit }) => {
      const found = await cli.connect(target).call("file.find", { workspace, query, limit, fresh: true });
      cli.print(found, found.files.map(({ path }) => oneLine(path)).join("\n"));
      if (found.truncated) cli.note(`Only the workspace's first ${MAX_INDEXED_FILES} files were looked at.`);
    });

  command("search", "print the lines that hold some text")
    .argument("<pattern>")
    .option("--regex", "take the pattern as a regular expression")
    .addOption(new Option("--case <rule>", "whether case counts").choices(["smart", "sensitive", "insensitive"]))
    .option("--word", "match whole words")
    .option("--glob <glob>", "search only these files, or with ! not these; may be repeated", collect)
    .option("--ignored", "also search what .gitignore leaves out")
    .option("--limit <lines>", "how many lines at most", wholeNumber(1, MAX_SEARCH_MATCHES), 2000)
    .action(async (target, pattern, { glob: globs, ...options }) => {
      const matches: SearchMatch[] = [];
      await receive(cli.connect(target), "file.search", { ...options, pattern, globs }, ({ message }) => {
        if (message?.type === "matches") {
          if (cli.options.json) matches.push(...message.matches);
          else
            cli.print(
              null,
              message.matches.map(({ path, line, text }) => `${oneLine(path)}:${line}:${text}`).join("\n"),
            );
        } else if (message?.type === "done") {
          cli.print({ matches, truncated: message.truncated }, "");
          if (message.truncated) cli.note(`Stopped at ${options.limit} lines. --limit allows more.`);
        }
      });
    });

  command("watch", "print each of these files or folders whenever it changes; with --json, one value a line")
    .argument("<paths...>")
    .action(async (target, paths, { workspace }) => {
      await cli.connect(target).follow("file.watch", {
        signal: cli.signal,
        input: () => ({ workspace, paths }),
        async use(stream) {
          for await (const event of messagesOf(stream)) {
            if (event.type === "watching" && !cli.options.json) cli.note(event.polling ?? "Watching. Ctrl-C ends it.");
            else cli.print(event, event.type === "changed" ? event.paths.map(oneLine).join("\n") : "");
          }
        },
      });
    });
}

/** Opens a download without waiting for the welcome. After a drop it retries only if no data has arrived yet. */
function receive<Name extends AttachmentName<RemoteApi>>(
  runtime: Runtime,
  name: Name,
  input: AttachInputOf<RemoteApi, Name>,
  onItem: (item: StreamItem<DownOf<RemoteApi, Name>>) => unknown,
): Promise<void> {
  return runtime.follow(name, {
    offlineTimeoutMs: OFFLINE_TIMEOUT_MS,
    input: () => input,
    async use(stream, { caller }) {
      let hasBegun = false;
      try {
        for await (const item of stream) {
          hasBegun = true;
          await onItem(item);
        }
      } catch (error) {
        if (!hasBegun || error !== caller.wire.reason) throw error;
        throw new VibexError("connection_lost", "The connection ended first, so the output is incomplete.");
      }
    },
  });
}

/** Refuses an unexpanded `~`. It would create a folder named `~`, and `rm -r ~` on that deletes the home folder. */
function parsePath(path: string): string {
  if (!/^~(\/|$)/.test(path)) return path;
  throw new InvalidArgumentError(
    "Paths start at the workspace's root, or without -w at the home folder: leave out ~/.",
  );
}
