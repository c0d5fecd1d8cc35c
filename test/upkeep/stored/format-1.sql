-- Written by test/upkeep/store-format.ts. The private key is that of a test host that no longer exists.
PRAGMA user_version = 1;
PRAGMA foreign_keys = OFF;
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
CREATE TABLE agentPolicies (
  workspaceId TEXT PRIMARY KEY REFERENCES workspaces (id) ON DELETE CASCADE,
  access TEXT NOT NULL
) STRICT;
INSERT INTO projects VALUES ('p-a94aa65227', 'app', '/home/user1/app', 1798878612602);
INSERT INTO workspaces VALUES ('home', 'home', NULL, 'active', NULL, 0);
INSERT INTO workspaces VALUES ('w-b9a71d3904', 'feature', 'p-a94aa65227', 'active', '/home/user1/vibex-worktrees/app/feature', 1798878613305);
INSERT INTO notebooks VALUES ('w-b9a71d3904', 1, '# Notes

It''s naïve 😀');
INSERT INTO layouts VALUES ('w-b9a71d3904', '{}');
INSERT INTO identity VALUES (1, '-----BEGIN PRIVATE KEY-----
MC4CAQAwBQYDK2VwBCIEIOnSlhw8bJ0mYi5DmRuzyfZi8H/w2PBSLX6CQ6HW3FDc
-----END PRIVATE KEY-----
', 1);
INSERT INTO devices VALUES ('d-6f5b4d70ac', 'BMZ5pOokOtoNKJVG-zkdBYGprdSEC1ndGscoKTh-Qvg', 'laptop', 'full-control', 1798878612084, 1798878612085, NULL);
INSERT INTO pairingCodes VALUES ('28aa117d056241d110f282fb79daf0e430c52f9f5787d2fde4fd48edf4cd9239', 'full-control', 1798878911521, 'd-6f5b4d70ac');
INSERT INTO mutations VALUES (1, 'd-6f5b4d70ac', '2a4611cf-92e5-412e-90f7-46be231be574', 'project.add', '{"output":{"id":"p-a94aa65227","name":"app","rootPath":"/home/user1/app","createdAt":1798878612602}}');
INSERT INTO mutations VALUES (2, 'd-6f5b4d70ac', 'b36689b6-129f-4ec7-9388-f9c03b669359', 'workspace.create', '{"output":{"id":"w-b9a71d3904","name":"feature","projectId":"p-a94aa65227","state":"active","codeTarget":"worktree","path":"/home/user1/vibex-worktrees/app/feature","branch":"feature","missing":false,"createdAt":1798878613305}}');
INSERT INTO mutations VALUES (3, 'd-6f5b4d70ac', '02b76b46-504c-4d4e-b2a1-c3b1cbede024', 'notebook.write', '{"output":{"revision":1}}');
INSERT INTO mutations VALUES (4, 'd-6f5b4d70ac', '83da92cd-7858-4d12-8002-4ab438faf34d', 'layout.write', '{"output":{}}');
INSERT INTO mutations VALUES (5, 'd-6f5b4d70ac', '5935dace-121f-4b9b-9cde-3ffa21b2757b', 'terminal.create', '{"output":{"id":"t-bb757cba14","name":"build","workspaceId":"w-b9a71d3904","state":"running","generation":1,"pid":197,"exitCode":null,"command":["cat"],"cwd":"/home/user1/vibex-worktrees/app/feature","foreground":"cat","createdAt":1798878613388}}');
INSERT INTO mutations VALUES (6, 'd-6f5b4d70ac', '41e34a08-d966-479a-87bb-5513d4191c1b', 'agent.policy.set', '{"output":{}}');
INSERT INTO mutations VALUES (7, 'd-6f5b4d70ac', '3991a2ad-e495-4be2-9f22-52d32138aa16', 'agent.create', '{"output":{"id":"a-a456b34c17","name":"helper","title":null,"workspaceId":"w-b9a71d3904","preset":null,"state":"idle","access":"edits","requests":[],"problem":null,"resumable":true,"pid":229,"createdAt":1798878614451}}');
INSERT INTO mutations VALUES (8, 'd-6f5b4d70ac', '461f9361-24ff-4f89-b52a-a352d9b0eba5', 'agent.prompt', '{"output":{"agent":"a-a456b34c17","prompt":"p-5f7b111a04","after":0}}');
INSERT INTO audit VALUES (1, 1798878612084, 'd-6f5b4d70ac', 'laptop', 'device.paired', 'permission=full-control', 'ok');
INSERT INTO audit VALUES (2, 1798878612615, 'd-6f5b4d70ac', 'laptop', 'project.add', 'path=app', 'ok');
INSERT INTO audit VALUES (3, 1798878613314, 'd-6f5b4d70ac', 'laptop', 'workspace.create', 'project=app name=feature', 'ok');
INSERT INTO audit VALUES (4, 1798878613448, 'd-6f5b4d70ac', 'laptop', 'terminal.create', 'workspace=w-b9a71d3904 name=build', 'ok');
INSERT INTO audit VALUES (5, 1798878613454, 'd-6f5b4d70ac', 'laptop', 'agent.policy.set', 'workspace=w-b9a71d3904', 'ok');
INSERT INTO audit VALUES (6, 1798878616503, 'd-6f5b4d70ac', 'laptop', 'agent.create', 'workspace=w-b9a71d3904 name=helper', 'ok');
INSERT INTO audit VALUES (7, 1798878616713, 'd-6f5b4d70ac', 'laptop', 'agent.prompt', 'agent=helper', 'ok');
INSERT INTO audit VALUES (8, 1798878616808, 'd-6f5b4d70ac', 'laptop', 'backup.read', '', 'ok');
INSERT INTO terminals VALUES ('t-bb757cba14', 'w-b9a71d3904', 'build', 'running', 1, 197, NULL, '["cat"]', '/home/user1/vibex-worktrees/app/feature', 1798878613388);
INSERT INTO agents VALUES ('a-a456b34c17', 'w-b9a71d3904', '{"name":"helper","workspaceId":"w-b9a71d3904","preset":null,"command":["/opt/scripted/agent.sh"],"patienceSeconds":null,"createdAt":1798878614451,"id":"a-a456b34c17","generation":1,"access":"edits","statusNumber":7,"status":{"state":"idle","title":"say Stored reply;image","requests":[],"problem":null,"resumable":true,"pid":229,"conversation":"scripted-229-1798878616443","details":{"commands":[{"name":"review","description":"Review the changes"}],"usage":{"used":1200,"size":200000,"cost":{"amount":0.01,"currency":"USD"}},"settings":[{"id":"mode","name":"Mode","category":"mode","value":"bold","choices":[{"value":"careful","name":"Careful"},{"value":"bold","name":"Bold"}]},{"id":"engine","name":"Model","category":"model","value":"small","choices":[{"value":"small","name":"Small"},{"value":"large","name":"Large"}]}],"turn":null,"queue":[],"takesImages":true,"signInMethods":[{"id":"print","name":"Print a link","inTerminal":false},{"id":"browser","name":"Open a browser","inTerminal":false},{"id":"dialog","name":"Use a terminal","inTerminal":true}],"signInLinks":[]}}}');
INSERT INTO agentEvents VALUES ('a-a456b34c17', 1, 1, 1798878616580, '{"kind":"prompt","prompt":"p-5f7b111a04","text":"say Stored reply;image","files":[],"images":[]}', NULL);
INSERT INTO agentEvents VALUES ('a-a456b34c17', 2, 2, 1798878616607, '{"kind":"message","text":"Stored reply"}', NULL);
INSERT INTO agentEvents VALUES ('a-a456b34c17', 3, 3, 1798878616609, '{"kind":"image","image":"e427046b9065448356fbf74a566c314d"}', NULL);
INSERT INTO agentEvents VALUES ('a-a456b34c17', 4, 4, 1798878616636, '{"kind":"end","prompt":"p-5f7b111a04","reason":"end_turn"}', NULL);
INSERT INTO agentImages VALUES ('a-a456b34c17', 'e427046b9065448356fbf74a566c314d', 'image/png', X'89504E470D0A1A0A0000000D49484452000000010000000108060000001F15C4890000000D4944415478DA63FCCFC0500F000485018084A98C210000000049454E44AE426082');
INSERT INTO agentPolicies VALUES ('w-b9a71d3904', 'edits');
