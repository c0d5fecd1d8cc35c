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
CREATE TABLE agentTerminals (
  terminalId TEXT PRIMARY KEY,
  preset TEXT NOT NULL
) STRICT;
CREATE TABLE agentPolicies (
  workspaceId TEXT PRIMARY KEY REFERENCES workspaces (id) ON DELETE CASCADE,
  access TEXT NOT NULL
) STRICT;
INSERT INTO projects VALUES ('p-d5dd160c8f', 'app', '/home/user1/app', 1798880342576);
INSERT INTO workspaces VALUES ('home', 'home', NULL, 'active', NULL, 0);
INSERT INTO workspaces VALUES ('w-0f6ec20d43', 'feature', 'p-d5dd160c8f', 'active', '/home/user1/vibex-worktrees/app/feature', 1798880342621);
INSERT INTO notebooks VALUES ('w-0f6ec20d43', 1, '# Notes

It''s naïve 😀');
INSERT INTO layouts VALUES ('w-0f6ec20d43', '{}');
INSERT INTO identity VALUES (1, '-----BEGIN PRIVATE KEY-----
MC4CAQAwBQYDK2VwBCIEIKZbYyLaqk9OuHnaVJpgfEEsdmiazpsaCncmg/pIHhmo
-----END PRIVATE KEY-----
', 1);
INSERT INTO devices VALUES ('d-cb50655320', 'dl-xxsRrepX-qhrEoezq78-EMuBMcBkaUWfsBrCfzsc', 'laptop', 'full-control', 1798880342441, 1798880342442, NULL);
INSERT INTO pairingCodes VALUES ('63b4e0bd9c6cc56b5d4c762cd4025495d67b6933d61f6338ab2640837ad4e9b7', 'full-control', 1798880642038, 'd-cb50655320');
INSERT INTO mutations VALUES (1, 'd-cb50655320', '6de8c9cf-ed09-4987-95fe-e7ea15066ccf', 'project.add', '{"output":{"id":"p-d5dd160c8f","name":"app","rootPath":"/home/user1/app","createdAt":1798880342576}}');
INSERT INTO mutations VALUES (2, 'd-cb50655320', '9ad76563-c30f-4d6e-9fa2-d2dd8943b5df', 'workspace.create', '{"output":{"id":"w-0f6ec20d43","name":"feature","projectId":"p-d5dd160c8f","state":"active","codeTarget":"worktree","path":"/home/user1/vibex-worktrees/app/feature","branch":"feature","missing":false,"createdAt":1798880342621}}');
INSERT INTO mutations VALUES (3, 'd-cb50655320', '73b9d4dd-366a-4c84-a53b-dc699cc271e5', 'notebook.write', '{"output":{"revision":1}}');
INSERT INTO mutations VALUES (4, 'd-cb50655320', '1169bcc2-3ea3-4727-af0b-178a5891886d', 'layout.write', '{"output":{}}');
INSERT INTO mutations VALUES (5, 'd-cb50655320', '4231be43-0cfd-4ab3-82ab-16f7b2afd91a', 'terminal.create', '{"output":{"id":"t-fb9e8a2c82","name":"build","workspaceId":"w-0f6ec20d43","state":"running","generation":1,"pid":204,"exitCode":null,"command":["cat"],"cwd":"/home/user1/vibex-worktrees/app/feature","foreground":"cat","createdAt":1798880342629}}');
INSERT INTO mutations VALUES (6, 'd-cb50655320', '6fffb9b8-b1f9-40f2-ae62-cf9a561339c6', 'agent.preset.save', '{"output":{"id":"plain","name":"plain","kind":"terminal","builtIn":false,"provider":null,"asks":true}}');
INSERT INTO mutations VALUES (7, 'd-cb50655320', 'c967e1b3-8ff6-4434-bca7-bd1b8b1743fc', 'agent.terminal', '{"output":{"id":"t-7601448e3e","name":"plain","workspaceId":"w-0f6ec20d43","state":"running","generation":1,"pid":206,"exitCode":null,"command":["/usr/bin/cat"],"cwd":"/home/user1/vibex-worktrees/app/feature","foreground":"cat","createdAt":1798880342679}}');
INSERT INTO mutations VALUES (8, 'd-cb50655320', 'c567ef09-036b-435d-8335-765e447108c9', 'agent.policy.set', '{"output":{}}');
INSERT INTO mutations VALUES (9, 'd-cb50655320', '1cb5d5f9-ca24-4553-98e6-fff3778b2aa2', 'agent.create', '{"output":{"id":"a-6f1007b08a","name":"helper","title":null,"workspaceId":"w-0f6ec20d43","preset":null,"state":"idle","access":"edits","requests":[],"problem":null,"resumable":true,"pid":239,"createdAt":1798880343162}}');
INSERT INTO mutations VALUES (10, 'd-cb50655320', '0d4e35bb-8281-456e-ad74-12a04664d879', 'agent.prompt', '{"output":{"agent":"a-6f1007b08a","prompt":"p-6bf998cf1c","after":0}}');
INSERT INTO audit VALUES (1, 1798880342441, 'd-cb50655320', 'laptop', 'device.paired', 'permission=full-control', 'ok');
INSERT INTO audit VALUES (2, 1798880342576, 'd-cb50655320', 'laptop', 'project.add', 'path=app', 'ok');
INSERT INTO audit VALUES (3, 1798880342622, 'd-cb50655320', 'laptop', 'workspace.create', 'project=app name=feature', 'ok');
INSERT INTO audit VALUES (4, 1798880342644, 'd-cb50655320', 'laptop', 'terminal.create', 'workspace=w-0f6ec20d43 name=build', 'ok');
INSERT INTO audit VALUES (5, 1798880342660, 'd-cb50655320', 'laptop', 'agent.preset.save', 'name=plain', 'ok');
INSERT INTO audit VALUES (6, 1798880342699, 'd-cb50655320', 'laptop', 'agent.terminal', 'workspace=w-0f6ec20d43 name=plain', 'ok');
INSERT INTO audit VALUES (7, 1798880342709, 'd-cb50655320', 'laptop', 'agent.policy.set', 'workspace=w-0f6ec20d43', 'ok');
INSERT INTO audit VALUES (8, 1798880343783, 'd-cb50655320', 'laptop', 'agent.create', 'workspace=w-0f6ec20d43 name=helper', 'ok');
INSERT INTO audit VALUES (9, 1798880343823, 'd-cb50655320', 'laptop', 'agent.prompt', 'agent=helper', 'ok');
INSERT INTO audit VALUES (10, 1798880343871, 'd-cb50655320', 'laptop', 'backup.read', '', 'ok');
INSERT INTO terminals VALUES ('t-fb9e8a2c82', 'w-0f6ec20d43', 'build', 'running', 1, 204, NULL, '["cat"]', '/home/user1/vibex-worktrees/app/feature', 1798880342629);
INSERT INTO terminals VALUES ('t-7601448e3e', 'w-0f6ec20d43', 'plain', 'running', 1, 206, NULL, '["/usr/bin/cat"]', '/home/user1/vibex-worktrees/app/feature', 1798880342679);
INSERT INTO agents VALUES ('a-6f1007b08a', 'w-0f6ec20d43', '{"name":"helper","workspaceId":"w-0f6ec20d43","preset":null,"command":["/opt/scripted/agent.sh"],"patienceSeconds":null,"createdAt":1798880343162,"id":"a-6f1007b08a","generation":1,"access":"edits","statusNumber":8,"status":{"state":"idle","title":"say Stored reply;image","requests":[],"problem":null,"resumable":true,"pid":239,"conversation":"scripted-239-1798880343769","details":{"commands":[{"name":"review","description":"Review the changes"}],"usage":{"used":1200,"size":200000,"cost":{"amount":0.01,"currency":"USD"}},"settings":[{"id":"mode","name":"Mode","category":"mode","value":"bold","choices":[{"value":"careful","name":"Careful"},{"value":"bold","name":"Bold"}]},{"id":"engine","name":"Model","category":"model","value":"small","choices":[{"value":"small","name":"Small"},{"value":"large","name":"Large"}]}],"turn":null,"queue":[],"takesImages":true,"signInMethods":[{"id":"print","name":"Print a link","inTerminal":false},{"id":"browser","name":"Open a browser","inTerminal":false},{"id":"dialog","name":"Use a terminal","inTerminal":true}],"signInLinks":[]}}}');
INSERT INTO agentEvents VALUES ('a-6f1007b08a', 1, 1, 1798880343804, '{"kind":"prompt","prompt":"p-6bf998cf1c","text":"say Stored reply;image","files":[],"images":[]}', NULL);
INSERT INTO agentEvents VALUES ('a-6f1007b08a', 2, 2, 1798880343824, '{"kind":"message","text":"Stored reply"}', NULL);
INSERT INTO agentEvents VALUES ('a-6f1007b08a', 3, 3, 1798880343841, '{"kind":"image","image":"e427046b9065448356fbf74a566c314d"}', NULL);
INSERT INTO agentEvents VALUES ('a-6f1007b08a', 4, 4, 1798880343849, '{"kind":"end","prompt":"p-6bf998cf1c","reason":"end_turn"}', NULL);
INSERT INTO agentImages VALUES ('a-6f1007b08a', 'e427046b9065448356fbf74a566c314d', 'image/png', X'89504E470D0A1A0A0000000D49484452000000010000000108060000001F15C4890000000D4944415478DA63FCCFC0500F000485018084A98C210000000049454E44AE426082');
INSERT INTO agentTerminals VALUES ('t-7601448e3e', 'plain');
INSERT INTO agentPolicies VALUES ('w-0f6ec20d43', 'edits');
