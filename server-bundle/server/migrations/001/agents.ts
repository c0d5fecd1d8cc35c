export const agentTables = "";
