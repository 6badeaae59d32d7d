import { Questions } from "./questions.js";

const LONGEST_PAUSE_MS = 8000;
const REQUEST_TIMEOUT_MS = 15000;
const TYPING_PAUSE_MS = 3000;
const LONGEST_TIME_MS = 2 ** 31 - 1;

const byId = (id) => document.getElementById(id);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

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
}

// Repeats the request until the server has answered it. The server stores each answer once.
async function deliver(address, body) {
  for (let wait = 500; ; wait = Math.min(2 * wait, LONGEST_PAUSE_MS)) {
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
      if (response.status === 400 || response.status === 404) return { position: null };
    } catch {
      // No connection, or no answer in time.
    }
    byId("offline").hidden = false;
    await new Promise((resolve) => {
      addEventListener("online", resolve, { once: true });
      pause(wait).then(resolve);
    });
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
    await document.fonts.load('20px "Explainee Mono"').catch(() => {});
    await Promise.allSettled([...trial.querySelectorAll("img")].map((image) => image.decode()));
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
    byId("incomplete").hidden = !missing || Boolean(isOnlyAChoice);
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
    keepDraft(null);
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
    if (event.target.matches("button")) {
      scripted ||= !event.isTrusted;
      // A double click must not pass a screen that asks nothing.
      if (event.detail > 1 && !questions.all.length) event.preventDefault();
    }
    // After a click, digits go on to the next open question.
    if (event.target.type === "radio" && event.detail && questions.firstEmpty()) trial.focus({ preventScroll: true });
  });
  for (const type of ["input", "click", "keyup"]) {
    form.addEventListener(type, (event) => {
      if (paintedAt !== null) keepDraft({ position, answer: questions.answer, comment: comment.value });
      if (type !== "input") return;
      event.target.closest("fieldset")?.classList.remove("missing");
      byId("unanswered").hidden = byId("incomplete").hidden = true;
    });
  }
  comment.addEventListener("input", () => (typedAt = performance.now()));
  document.addEventListener("keydown", (event) => {
    if (event.target.matches("textarea") || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    // By its place too: an AZERTY keyboard's number row gives digits only with Shift.
    const pressed = /^\d$/.exec(event.key)?.[0] ?? /^Digit(\d)$/.exec(event.code)?.[1];
    const digit = event.target.type === "number" ? undefined : pressed;
    const enter = event.key === "Enter" && !event.target.matches("a, summary");
    if (!digit && !enter) return;
    event.preventDefault();
    // A key held down must not answer the trials that follow.
    if (event.repeat || paintedAt === null) return;
    scripted ||= !event.isTrusted;
    if (digit) questions.choose(digit);
    else submit();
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
if (byId("screen")) runScreen(byId("screen"));
if (byId("trials")) runTrials(byId("trials"));
