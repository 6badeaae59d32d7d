// A researcher's own display. It runs two frames deep: the outer one, templates/annotation/display_frame.html,
// comes with the policy that cuts both off from the network, this page and all storage. Only messages pass.

import { pause, pauseBeforeRetry, REQUEST_TIMEOUT_MS } from "./network.js";

const STARTING_MS = 10000;
const MOST_MESSAGES_A_SECOND = 500;
const TALLEST_PIXELS = 4000;
const LONGEST_NAME = 40;

// A poor connection is not the display's fault, so this tries until the server has answered.
async function fetched(address) {
  for (let attempt = 0; ; attempt += 1) {
    try {
      const signal = AbortSignal.timeout?.(REQUEST_TIMEOUT_MS * 2 ** Math.min(attempt, 4));
      const response = await fetch(address, { credentials: "omit", signal });
      if (response.ok) return await response.blob();
      if (response.status === 404) return null;
    } catch {
      // No connection, or no answer in time.
    }
    await pauseBeforeRetry(attempt);
  }
}

// The frame can load nothing, so each picture goes in whole, as a data: address.
async function embedPictures(piece) {
  await Promise.all((piece?.parts ?? []).map(embedPictures));
  const picture = piece?.picture && (await fetched(piece.picture));
  if (!picture) return;
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(picture);
  });
  piece.picture = reader.result;
}

function isWithin(source, frame) {
  while (source && source !== frame.contentWindow && source !== source.parent) source = source.parent;
  return Boolean(source) && source === frame.contentWindow;
}

function asJson(value) {
  try {
    return JSON.stringify(value) ?? "";
  } catch {
    return "";
  }
}

async function start(place, { onEvent, onAnswer, onFailure, tellsWhy, hasFrozen }) {
  const notice = place.querySelector(".alert");
  const item = JSON.parse(place.dataset.item);
  const [html] = await Promise.all([
    place.dataset.html ?? fetched(place.dataset.address).then((file) => file?.text()),
    embedPictures(item.input),
    embedPictures(item.explanation),
  ]);
  const frame = Object.assign(document.createElement("iframe"), { title: place.dataset.title, referrerPolicy: "no-referrer" });
  frame.setAttribute("sandbox", "allow-scripts");
  let [hasHtml, isReady, second, count] = [false, false, 0, 0];
  let settle;
  const settled = new Promise((resolve) => (settle = resolve));

  // After an error in a display that has started, the rest of it may still work.
  const fail = (reason, { staysUp = false } = {}) => {
    onFailure?.(reason);
    if (tellsWhy && !notice.querySelector("code")) {
      notice.append(document.createElement("br"), Object.assign(document.createElement("code"), { textContent: reason }));
    }
    notice.hidden = staysUp && !tellsWhy;
    if (staysUp) return;
    removeEventListener("message", receive);
    frame.remove();
    settle();
  };

  function receive({ source, data, timeStamp }) {
    if (!frame.isConnected) return removeEventListener("message", receive);
    if (!isWithin(source, frame)) return;
    if (timeStamp - second > 1000) [second, count] = [timeStamp, 0];
    if ((count += 1) > MOST_MESSAGES_A_SECOND) return fail(`It sent over ${MOST_MESSAGES_A_SECOND} messages in a second.`);
    const text = (value) => (typeof value === "string" ? value : "");
    if (source === frame.contentWindow) {
      if (data === "navigated") return fail("It tried to leave its page.");
      if (hasHtml) return;
      hasHtml = true;
      source.postMessage(html, "*");
      pause(STARTING_MS).then(() => frame.isConnected && !isReady && fail(`It did not start within ${STARTING_MS / 1000} seconds.`));
    } else if (data?.type === "loaded") source.postMessage(item, "*");
    else if (data?.type === "ready") settle((isReady = true));
    else if (data?.type === "height") frame.style.height = `${Math.min(Number.isFinite(data.value) ? data.value : 0, TALLEST_PIXELS)}px`;
    else if (data?.type === "error") fail(text(data.value) || "An error without a message.", { staysUp: isReady });
    else if (data?.type === "event") onEvent?.(text(data.name).slice(0, LONGEST_NAME), asJson(data.value));
    else if (data?.type === "answer") onAnswer?.(text(data.name), data.value);
  }

  if (hasFrozen || !html) return fail(hasFrozen ? "It froze the page." : "Its file was not found.");
  addEventListener("message", receive);
  for (let attempt = 0; !hasHtml && place.isConnected; attempt += 1) {
    frame.src = place.dataset.frame + (attempt ? `?attempt=${attempt}` : "");
    place.append(frame);
    const loaded = new Promise((resolve) => (frame.onload = resolve));
    await Promise.race([settled, loaded.then(() => pauseBeforeRetry(attempt + 2)), pause(REQUEST_TIMEOUT_MS * 2 ** Math.min(attempt, 4))]);
  }
  if (place.isConnected) await settled;
}

// Starts the own displays in an area, and returns when each has started or failed.
export function startDisplays(area, options = {}) {
  const places = [...area.querySelectorAll(".own-display:not([data-started])")];
  for (const place of places) place.dataset.started = "";
  return Promise.all(places.map((place) => start(place, options)));
}
