// The page's one request. See `humanbaseline/views/sync.py`.

import { csrfToken } from "../benchsmith/csrf.js";

const TIMEOUT_MS = 20_000;
// Browsers let a request outlive its page only if it is under 64 kB, and a character takes up to 3 bytes.
const KEEPALIVE_LENGTH = 20_000;

export class SignedOut extends Error {}

export async function send(message) {
  const body = JSON.stringify(message);
  const stop = new AbortController();
  const timeout = setTimeout(() => stop.abort(), TIMEOUT_MS);
  try {
    const response = await fetch("sync/", {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
      body,
      keepalive: document.hidden && body.length < KEEPALIVE_LENGTH,
      redirect: "error",
      signal: stop.signal,
    });
    if (response.status === 403) throw new SignedOut();
    // A Wi-Fi portal also answers 200, but not with this.
    const reply = response.ok ? await response.json() : {};
    if (!reply.receipts) throw new Error(`No receipt: ${response.status}`);
    return reply;
  } finally {
    clearTimeout(timeout);
  }
}

// Spread out, so that thousands of pages do not all come back in the same instant.
export function roughly(milliseconds) {
  return milliseconds * (0.5 + Math.random());
}
