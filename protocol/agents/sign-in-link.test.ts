import { expect, test } from "vitest";
import { callbackPort } from "./sign-in-link.ts";

test.for([
  ["https://example.test/auth?redirect_uri=http%3A%2F%2Flocalhost%3A1455%2Fback&state=x", 1455],
  ["https://example.test/?next=%2Fauth%3Fback%3Dhttp%253A%252F%252F127.0.0.1%253A8085", 8085],
  ["http://127.0.0.1:8000/?back=http://localhost:1455/", 1455],
  ["http://[::1]:9000/start", 9000],
  ["https://example.test:8443/device", undefined],
  ["http://localhost:80@example.test/", undefined],
  ["http://localhost.example.test:1455/", undefined],
  ["http://localhost:99999/", undefined],
] as const)("the sign-in link %s leads back to port %s", ([link, port]) => {
  expect(callbackPort(link)).toBe(port);
});
