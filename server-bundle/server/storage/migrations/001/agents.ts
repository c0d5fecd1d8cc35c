export const agentTables = `
CREATE TABLE agents (
  id TEXT PRIMARY KEY,
  workspaceId TEXT NOT NULL REFERENCES workspaces (id),
  record TEXT NOT NULL
) STRICT;

CREATE TABLE agentEvents (
  agentId TEXT NOT NULL REFERENCES agents (id),
  sequence INTEGER NOT NULL,
  item INTEGER NOT NULL,
  at INTEGER NOT NULL,
  body TEXT,
  text TEXT,
  UNIQUE (agentId, sequence)
) STRICT;

CREATE INDEX agentItems ON agentEvents (agentId, item, sequence) WHERE body IS NOT NULL;

CREATE TABLE agentImages (
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  id TEXT NOT NULL,
  mimeType TEXT NOT NULL,
  data BLOB NOT NULL,
  UNIQUE (agentId, id)
) STRICT;

CREATE TABLE agentTerminals (
  terminalId TEXT PRIMARY KEY,
  preset TEXT NOT NULL
) STRICT;

CREATE TABLE agentPolicies (
  workspaceId TEXT PRIMARY KEY REFERENCES workspaces (id) ON DELETE CASCADE,
  access TEXT NOT NULL
) STRICT;
`;
