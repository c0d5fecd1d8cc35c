export const workspaceTables = `
CREATE TABLE projects (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  rootPath TEXT NOT NULL UNIQUE,
  createdAt INTEGER NOT NULL
) STRICT;

CREATE TABLE workspaces (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  projectId TEXT REFERENCES projects (id),
  state TEXT NOT NULL DEFAULT 'active',
  worktreePath TEXT UNIQUE,
  createdAt INTEGER NOT NULL DEFAULT 0,
  UNIQUE (projectId, name)
) STRICT;

CREATE TABLE notebooks (
  id TEXT PRIMARY KEY REFERENCES workspaces (id) ON DELETE CASCADE,
  revision INTEGER NOT NULL,
  text TEXT NOT NULL
) STRICT;

CREATE TABLE layouts (
  id TEXT PRIMARY KEY REFERENCES workspaces (id) ON DELETE CASCADE,
  layout TEXT NOT NULL
) STRICT;

INSERT INTO workspaces (id, name) VALUES ('home', 'home');
`;
