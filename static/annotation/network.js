// Getting answers to the server and pictures from it, over a connection that may drop at any time.

const LONGEST_PAUSE_MS = 8000;
export const REQUEST_TIMEOUT_MS = 15000;
const QUIET_LOADING_MS = 1000;

const byId = (id) => document.getElementById(id);
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Waits before another attempt, but no longer than until the connection is back.
export function pauseBeforeRetry(attempt) {
  return new Promise((resolve) => {
    addEventListener("online", resolve, { once: true });
    pause(Math.min(500 * 2 ** attempt, LONGEST_PAUSE_MS)).then(resolve);
  });
}

function hasArrived(element) {
  if (element.matches("img")) return element.complete && element.naturalWidth > 0;
  try {
    return element.sheet.cssRules.length > 0;
  } catch {
    return false;
  }
}

// Requests a picture or a style sheet again until it has arrived.
async function arrival(element) {
  const attribute = element.matches("img") ? "src" : "href";
  const address = element[attribute];
  // A request that hangs is given up, each time later, so that a slow connection gets through in the end.
  const outcome = (attempt) =>
    new Promise((resolve) => {
      element.onload = element.onerror = resolve;
      pause(REQUEST_TIMEOUT_MS * 2 ** Math.min(attempt, 4)).then(resolve);
    });
  if (element.complete === false) await outcome(0);
  else if (!hasArrived(element) && document.readyState !== "complete") {
    // Safari can run this script while a style sheet is still on its way.
    await Promise.race([outcome(0), new Promise((resolve) => addEventListener("load", resolve))]);
  }
  for (let attempt = 1; !hasArrived(element); attempt += 1) {
    await pauseBeforeRetry(attempt - 1);
    if (hasArrived(element)) break;
    // Another address gets past a hanging request, and past a broken reply in the cache.
    element[attribute] = `${address}?attempt=${attempt}`;
    if ((await outcome(attempt))?.type === "load") break;
  }
  await element.decode?.().catch(() => {});
}

// Waits for the page's pictures, for the style sheets that colour its heatmaps, and for anything `further`.
export async function picturesShown(further) {
  const notice = setTimeout(() => (byId("loading").hidden = false), QUIET_LOADING_MS);
  const elements = document.querySelectorAll("main img[src^='/'], link[rel=stylesheet][href^='/']");
  await Promise.all([further, ...[...elements].map(arrival)]);
  clearTimeout(notice);
  byId("loading").hidden = true;
}

export function post(address, body, options = {}) {
  return fetch(address, {
    method: "POST",
    credentials: "omit",
    headers: typeof body === "string" ? { "Content-Type": "application/json" } : {},
    body,
    signal: AbortSignal.timeout?.(REQUEST_TIMEOUT_MS),
    ...options,
  });
}

// Repeats the request until the server has answered it. The server stores each answer once.
export async function deliver(address, body) {
  for (let attempt = 0; ; attempt += 1) {
    try {
      const response = await post(address, body);
      if (response.ok || response.status === 409) return await response.json();
      // Repeating would not help: the page will show where the participant stands.
      if ([400, 404, 413].includes(response.status)) return { position: null, isRefused: true };
    } catch {
      // No connection, or no answer in time.
    }
    byId("offline").hidden = false;
    await pauseBeforeRetry(attempt);
  }
}
