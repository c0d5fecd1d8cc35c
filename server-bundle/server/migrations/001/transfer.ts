export const transferTables = "";
