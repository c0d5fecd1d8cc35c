export const runtimeTables = `
CREATE TABLE identity (
  one INTEGER PRIMARY KEY CHECK (one = 1),
  privateKey TEXT NOT NULL,
  generation INTEGER NOT NULL
) STRICT;

CREATE TABLE devices (
  id TEXT PRIMARY KEY,
  publicKey TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  permission TEXT NOT NULL,
  pairedAt INTEGER NOT NULL,
  lastSeenAt INTEGER NOT NULL,
  revokedAt INTEGER
) STRICT;

CREATE TABLE pairingCodes (
  hash TEXT PRIMARY KEY,
  permission TEXT NOT NULL,
  expiresAt INTEGER NOT NULL,
  claimedBy TEXT
) STRICT;

CREATE TABLE mutations (
  id INTEGER PRIMARY KEY,
  deviceId TEXT NOT NULL,
  key TEXT NOT NULL,
  method TEXT NOT NULL,
  outcome TEXT,
  UNIQUE (deviceId, key)
) STRICT;

CREATE TABLE audit (
  id INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  deviceId TEXT,
  deviceName TEXT NOT NULL,
  action TEXT NOT NULL,
  subject TEXT NOT NULL,
  outcome TEXT NOT NULL
) STRICT;

CREATE TABLE terminals (
  id TEXT PRIMARY KEY,
  workspaceId TEXT NOT NULL REFERENCES workspaces (id),
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  generation INTEGER NOT NULL,
  pid INTEGER,
  exitCode INTEGER,
  command TEXT NOT NULL,
  cwd TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  UNIQUE (workspaceId, name)
) STRICT;
`;
