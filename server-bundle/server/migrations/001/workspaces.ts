export const workspaceTables = `
CREATE TABLE workspaces (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL
) STRICT;

INSERT INTO workspaces (id, name) VALUES ('home', 'home');
`;
