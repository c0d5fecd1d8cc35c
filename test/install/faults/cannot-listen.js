// A version whose server gets past its commit, and then cannot serve.
import { Server } from "node:http";

Server.prototype.listen = () => {
  throw new Error("This build cannot listen.");
};
