// Requests to the server, and the banner that says when they do not get through.
import { write } from "./dom.js";
import { askForLink, secret } from "./link.js";

const SLOW = 2500; // milliseconds without a reply before the banner shows
const troubles = new Map(); // of the requests that are still trying. The banner shows the latest's

export class Refusal extends Error {} // the server's reason, which the banner shows

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

const post = (action, body, options) =>
  fetch(`/api/${action}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${secret()}` },
    body: JSON.stringify(body),
    ...options,
  });

async function attempt(action, body) {
  const unreachable = { status: 503, reply: { error: "The server cannot be reached." } };
  try {
    const response = await post(action, body, { signal: AbortSignal.timeout(8000) });
    const { status, statusText, headers } = response;
    if (headers.get("Content-Type") === "application/json") return { status, reply: await response.json() };
    // A proxy answers with a page of its own when the server is down, or to have someone sign in.
    if (status === 200 || status >= 502) return unreachable;
    return { status, reply: { error: `${status} ${statusText}.` } };
  } catch {
    return unreachable;
  }
}

function setTrouble(request, text) {
  if (text) troubles.set(request, text);
  else if (!troubles.delete(request)) return;
  write("alert", [...troubles.values()].at(-1) ?? "");
}

// Tries until the server replies, which is safe because it records a repeated request once.
export async function call(action, body = {}, failure = "Not connected.") {
  const request = Symbol(action);
  const warn = (cause) => setTrouble(request, `${failure} ${cause} Keep this page open: it is trying again.`);
  const slow = setTimeout(warn, SLOW, "The server is not answering.");
  for (;;) {
    const { status, reply } = await attempt(action, body);
    clearTimeout(slow);
    if (status >= 502) {
      warn(reply.error);
      await pause(1000);
      continue;
    }
    setTrouble(request, "");
    if (status === 200) return reply;
    if (status === 401) askForLink();
    throw new Refusal(reply.error);
  }
}

// Resolves to the server's name for the file. It is not tried again, since a file can be large.
export async function upload(file) {
  const headers = { Authorization: `Bearer ${secret()}`, "File-Name": encodeURIComponent(file.name) };
  const response = await fetch("/upload", { method: "POST", headers, body: file }).catch(() => null);
  if (response?.status === 413) throw new Refusal("The server, or its proxy, takes no file this large. Add it in parts.");
  const reply = await response?.json().catch(() => null);
  if (!reply?.upload) throw new Refusal(reply?.error ?? "The file did not reach the server. Try again.");
  return reply.upload;
}

// For a page that is closing. Nothing waits for the reply.
export function tell(action) {
  post(action, {}, { keepalive: true }).catch(() => null);
}

addEventListener("unhandledrejection", (event) => {
  write("alert", event.reason.message);
  if (event.reason instanceof Refusal) event.preventDefault(); // it is no fault of the page
});
