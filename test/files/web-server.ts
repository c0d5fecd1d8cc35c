import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { WebSocketServer } from "ws";

// Runs on a test host: HTTP and WebSocket on IPv4, and on the next port one that answers once its input has ended.
const port = Number(process.argv[2]);
const server = createServer((request, response) => request.pipe(response)).listen(port, "127.0.0.1");
new WebSocketServer({ server }).on("connection", (socket) => socket.on("message", (data) => socket.send(data)));

createTcpServer({ allowHalfOpen: true }, (socket) => {
  socket.on("end", () => socket.end(`${socket.bytesRead}`)).resume();
}).listen(port + 1, process.argv[3]);
