import { enlargeOnTap } from "./enlarging.js";
import { Questions } from "./questions.js";

const LONGEST_PAUSE_MS = 8000;
const REQUEST_TIMEOUT_MS = 15000;
const TYPING_PAUSE_MS = 3000;
const LONGEST_TIME_MS = 2 ** 31 - 1;
const QUIET_LOADING_MS = 1000;
const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 40;

const byId = (id) => document.getElementById(id);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;
// Safari marks the Enter that ends a composition, as of Chinese text, only by this code.
const isComposing = (event) => event.isComposing || event.keyCode === 229;

// Waits before another attempt, but no longer than until the connection is back.
function pauseBeforeRetry(attempt) {
  return new Promise((resolve) => {
    addEventListener("online", resolve, { once: true });
    pause(Math.min(500 * 2 ** attempt, LONGEST_PAUSE_MS)).then(resolve);
  });
}

// The rest of a double click, a double tap or a held key must not act on whatever has appeared meanwhile.
function ignoreCarriedOverInput() {
  const screen = () => document.querySelector("#trials.ready:not([aria-busy])")?.dataset.position ?? "";
  let first = null;
  let isCarriedOver = false;
  let keyTarget = null;
  const listen = (type, isIgnored) => {
    const listener = (event) => {
      if (!isIgnored(event)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener(type, listener, { capture: true, passive: false });
  };
  // Safari on a phone does not count taps.
  const isSecondTap = (event, { screenX, screenY }) =>
    first?.screen !== screen() &&
    event.timeStamp - first?.at < DOUBLE_TAP_MS &&
    Math.hypot(screenX - first.x, screenY - first.y) < DOUBLE_TAP_PIXELS;
  listen("touchstart", (event) => event.target.matches("input, button") && isSecondTap(event, event.changedTouches[0]));
  listen("mousedown", (event) => {
    isCarriedOver = event.detail > 1 && first?.screen !== screen();
    if (!isCarriedOver) first = { screen: screen(), at: event.timeStamp, x: event.screenX, y: event.screenY };
    return isCarriedOver;
  });
  listen("click", (event) => event.detail > 1 && isCarriedOver);
  listen("keydown", (event) => {
    if (!event.repeat) keyTarget = event.target;
    const movesOn = /^(Tab|Arrow|Page)/.test(event.key);
    return event.repeat && !movesOn && !isShortcut(event) && event.target !== keyTarget;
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

// Waits for the page's pictures, and for the style sheets that colour its heatmaps.
async function picturesShown() {
  const notice = setTimeout(() => (byId("loading").hidden = false), QUIET_LOADING_MS);
  await Promise.all([...document.querySelectorAll("main img[src^='/'], link[rel=stylesheet][href^='/']")].map(arrival));
  clearTimeout(notice);
  byId("loading").hidden = true;
}

// Nobody agrees to a text or passes instructions without their pictures.
async function runText() {
  const buttons = document.querySelectorAll("button[value=agree], button[value=start]");
  for (const button of buttons) button.disabled = true;
  await picturesShown();
  for (const button of buttons) button.disabled = false;
}

// Lets a link without an id continue the study. Where the browser refuses storage, each visit is a new one.
async function rememberOrGoBack({ link, token, stranger }) {
  const earlier = localStorage.getItem(link);
  if (stranger !== undefined && earlier && earlier !== token) {
    document.body.hidden = true;
    const response = await fetch(link, { method: "POST", body: new URLSearchParams({ earlier, new: token }) });
    if (response.ok) return location.replace((await response.json()).page);
    // Only "not found" says that the earlier visit is worth nothing.
    if (response.status !== 404) throw new Error(response.statusText);
    document.body.hidden = false;
  }
  if (token) localStorage.setItem(link, token);
}

function runScreen(form) {
  const measure = () => {
    form.elements.width.value = innerWidth;
    byId("narrow").hidden = innerWidth >= Number(form.dataset.leastWidth);
  };
  addEventListener("resize", measure);
  measure();
  const plates = new Questions(form);
  form.addEventListener("submit", (event) => plates.pointOutMissing() && event.preventDefault());
  form.addEventListener("keydown", (event) => {
    const isInABox = event.key === "Enter" && event.target.matches("input") && !isComposing(event);
    if (isInABox && (event.repeat || !plates.enter(byId("send")))) event.preventDefault();
  });
}

// Repeats the request until the server has answered it. The server stores each answer once.
async function deliver(address, body) {
  for (let attempt = 0; ; attempt += 1) {
    try {
      const response = await fetch(address, {
        method: "POST",
        credentials: "omit",
        headers: typeof body === "string" ? { "Content-Type": "application/json" } : {},
        body,
        signal: AbortSignal.timeout?.(REQUEST_TIMEOUT_MS),
      });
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

function runTrials(form) {
  const trial = byId("trial");
  const comment = byId("comment");
  const questions = new Questions(trial);
  let position = Number(form.dataset.position);
  let paintedAt = null;
  let hiddenAt = null;
  let awayMs = 0;
  let scripted = false;
  let typedAt = -Infinity;
  const commentText = () => comment.value.toWellFormed?.() ?? comment.value;

  // What is entered but not yet sent outlasts a reload, where the browser allows storage.
  function keepDraft(draft) {
    try {
      if (draft) sessionStorage.setItem(form.dataset.api, JSON.stringify(draft));
      else sessionStorage.removeItem(form.dataset.api);
    } catch {
      // Then it does not.
    }
  }

  function restoreDraft() {
    try {
      const draft = JSON.parse(sessionStorage.getItem(form.dataset.api));
      if (draft?.position !== position) return;
      questions.answer = draft.answer;
      comment.value = draft.comment;
      comment.closest("details").open = Boolean(draft.comment);
    } catch {
      // Nothing was kept.
    }
  }

  async function reveal() {
    questions.addClearButtons();
    await picturesShown();
    await document.fonts.load('20px "Explainee Mono"').catch(() => {});
    await new Promise(requestAnimationFrame);
    // A tall trial must not open scrolled past its prediction, or past a trap's instruction.
    scrollTo(0, 0);
    // What changes in an animation frame is painted at that frame's end.
    form.classList.add("ready");
    paintedAt = performance.now();
    awayMs = 0;
    form.removeAttribute("aria-busy");
    trial.focus({ preventScroll: true });
  }

  // What was typed while the answer was on its way belongs to this trial too.
  async function deliverLaterTyping(sent) {
    byId("offline").hidden = true;
    while (commentText() !== sent) {
      while (document.activeElement === comment && performance.now() - typedAt < TYPING_PAUSE_MS) await pause(100);
      sent = commentText();
      await deliver(location.pathname, new URLSearchParams({ step: "comment", position, comment: sent }));
      byId("offline").hidden = true;
    }
  }

  async function submit() {
    if (paintedAt === null) return;
    const missing = questions.pointOutMissing();
    const isOnlyAChoice = questions.all.length === 1 && missing?.querySelector("[type=radio]");
    byId("unanswered").hidden = !isOnlyAChoice;
    byId("incomplete").hidden = !missing || Boolean(isOnlyAChoice || missing.querySelector(".problem"));
    if (missing) return;
    const whole = (ms) => Math.min(Math.round(ms), LONGEST_TIME_MS);
    const sentComment = commentText();
    const body = JSON.stringify({
      position,
      answer: questions.answer,
      comment: sentComment,
      time_ms: whole(performance.now() - paintedAt),
      away_ms: whole(awayMs),
      automated: scripted || navigator.webdriver === true,
    });
    paintedAt = null;
    form.setAttribute("aria-busy", "true");
    for (const question of questions.all) question.disabled = true;
    const next = await deliver(form.dataset.api, body);
    await deliverLaterTyping(sentComment);
    if (!next.isRefused) keepDraft(null);
    if (next.position === null) return location.reload();
    form.classList.remove("ready");
    position = form.dataset.position = form.querySelector("progress").value = next.position;
    byId("count").textContent = position + 1;
    trial.innerHTML = next.html;
    comment.value = "";
    scripted = false;
    reveal();
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  form.addEventListener("click", (event) => {
    if (event.target === byId("send")) scripted ||= !event.isTrusted;
    // After a click, digits go on to the next open question.
    if (event.target.type === "radio" && event.detail && questions.firstEmpty()) trial.focus({ preventScroll: true });
  });
  for (const type of ["input", "change", "click", "keyup"]) {
    form.addEventListener(type, (event) => {
      if (paintedAt !== null) keepDraft({ position, answer: questions.answer, comment: comment.value });
      if (type !== "input") return;
      event.target.closest("fieldset")?.classList.remove("missing");
      byId("unanswered").hidden = byId("incomplete").hidden = true;
    });
  }
  comment.addEventListener("input", () => (typedAt = performance.now()));
  document.addEventListener("keydown", (event) => {
    if (isComposing(event) || isShortcut(event)) return;
    const isEnter = event.key === "Enter" && !event.target.matches("a, summary, textarea, [type=button]");
    // A key held down must not answer the trials that follow.
    const counts = !event.repeat && paintedAt !== null;
    const hasChosen = counts && questions.press(event);
    if (isEnter || hasChosen) event.preventDefault();
    if (hasChosen || (isEnter && counts)) scripted ||= !event.isTrusted;
    if (isEnter && counts && (event.target === byId("send") || questions.enter(byId("send")))) submit();
  });
  document.addEventListener("visibilitychange", () => {
    if (hiddenAt !== null && paintedAt !== null) awayMs += performance.now() - Math.max(hiddenAt, paintedAt);
    hiddenAt = document.hidden ? performance.now() : null;
  });
  restoreDraft();
  reveal();
}

// A page that the back button restores from memory would show a step that is over.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Or a reload would put the next stage's page at the last one's scroll position.
history.scrollRestoration = "manual";

if (document.body.dataset.link) rememberOrGoBack(document.body.dataset).catch(() => (document.body.hidden = false));
ignoreCarriedOverInput();
enlargeOnTap();
if (byId("screen")) runScreen(byId("screen"));
if (byId("trials")) runTrials(byId("trials"));
else runText();
