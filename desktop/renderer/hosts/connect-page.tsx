import "./hosts.css";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { VibexError } from "#protocol/errors.ts";
import { useAppState } from "../bridge/app-state.ts";
import { bridge } from "../bridge/connection.ts";
import { useLocalQuery } from "../bridge/queries.ts";
import { Button } from "../ui/button.tsx";
import { Input } from "../ui/form.tsx";
import { ErrorCard, Loading } from "../ui/states.tsx";
import { openHost } from "./host-actions.ts";
import { HostDot, hostIcon, hostName, PHASES } from "./host-display.tsx";

export function ConnectPage() {
  const hosts = useAppState((state) => state.hosts);
  const { data, error } = useLocalQuery(["hosts.discover"], () => bridge().call("hosts.discover", {}));
  const [typed, setTyped] = useState("");
  const [connectError, setConnectError] = useState<VibexError>();
  const open = (target: string) =>
    void openHost(target).catch((thrown: unknown) => setConnectError(VibexError.from(thrown)));
  const query = typed.trim().toLowerCase();
  const matches = data?.candidates.filter(({ host }) => host.toLowerCase().includes(query)) ?? [];
  const problems = [connectError, error, ...(data?.problems ?? [])].filter((problem) => problem !== undefined);
  return (
    <div className="page">
      <div className="page-body narrow">
        <header>
          <img src="icon.svg" alt="" className="logo" />
          <h1>Connect to a host</h1>
          <p className="muted">
            Anywhere that <code>ssh</code> reaches. Terminals and agents run there, and carry on when you leave.
          </p>
        </header>
        <form
          className="row connect-form"
          onSubmit={(event) => {
            event.preventDefault();
            open(typed);
          }}
        >
          <Input
            autoFocus
            aria-label="Host"
            placeholder="user@host:port, or a name from your ssh config"
            value={typed}
            onChange={(event) => {
              setTyped(event.target.value);
              setConnectError(undefined);
            }}
          />
          <Button type="submit" variant="primary" disabled={!query}>
            Connect
          </Button>
        </form>
        {problems.map((problem) => (
          <ErrorCard key={problem.message} error={problem} />
        ))}
        {!data && !error && <Loading label="Looking for hosts" />}
        {matches.length > 0 && (
          <section aria-label="Known hosts">
            <h2 className="section-title">Found on this computer</h2>
            <div className="card">
              {matches.map(({ host, kind, detail }) => {
                const Icon = hostIcon(kind);
                const view = hosts.find(({ id, phase }) => id === host && phase !== "disconnected");
                return (
                  <button key={host} type="button" className="candidate" onClick={() => open(host)}>
                    <Icon />
                    <span className="truncate">{hostName(host)}</span>
                    <span className="grow truncate faint small">{detail}</span>
                    {view && <span className="faint small">{PHASES[view.phase].label}</span>}
                    {view ? <HostDot host={view} /> : <ChevronRight />}
                  </button>
                );
              })}
            </div>
          </section>
        )}
        <p className="faint small">The first connection installs a server in your home folder. It needs no root.</p>
      </div>
    </div>
  );
}
