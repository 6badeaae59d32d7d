// The trials' page. It shows one screen after another, and sends each answer until it is stored.

import { Countdowns } from "./countdowns.js";
import { startDisplays } from "./displays.js";
import { EventLog, watch } from "./events.js";
import { enableHighlighting, prepareHighlighting } from "./highlighting.js";
import { deliver, pause, picturesShown } from "./network.js";
import { isComposing, isShortcut, Questions } from "./questions.js";

const TYPING_PAUSE_MS = 3000;
const LONGEST_TIME_MS = 2 ** 31 - 1;
// If so many loads of one screen ended without the page being left, its own display froze or crashed it.
const MOST_DISPLAY_STARTS = 2;

const byId = (id) => document.getElementById(id);
const whole = (ms) => Math.min(Math.round(ms), LONGEST_TIME_MS);

export function runTrials(form) {
  const trial = byId("trial");
  const comment = byId("comment");
  const questions = new Questions(trial);
  let position = Number(form.dataset.position);
  // Null while no screen can be answered.
  let paintedAt = null;
  let hiddenAt = null;
  let typedAt = -Infinity;
  let isAdviceOnItsWay = false;
  // What is known of the present screen beside its answers. All of it outlasts a reload.
  const blankState = () => ({ shownMs: 0, awayMs: 0, scripted: false, isOver: false, displayStarts: 0 });
  let state = blankState();

  const commentText = () => comment.value.toWellFormed?.() ?? comment.value;
  const isOpen = () => paintedAt !== null && !state.isOver;
  const shownMs = () => whole(state.shownMs + (isOpen() ? performance.now() - paintedAt : 0));
  const log = new EventLog(form.dataset.events, { shownMs, onChange: keepDraft });
  const countdowns = new Countdowns(trial, { advice: fetchAdvice, end: endByTime, answer: showWhetherEarly });
  const isEarly = () => isAdviceOnItsWay || countdowns.isRunning("advice") || countdowns.isRunning("answer");

  // What is entered but not yet stored outlasts a reload, where the browser allows storage.
  function keepDraft() {
    const draft = { ...state, shownMs: shownMs(), position, answer: questions.answer, comment: comment.value };
    withStorage((storage) => storage.setItem(form.dataset.api, JSON.stringify({ ...draft, events: log.unsent })));
  }

  function restoreDraft() {
    const draft = withStorage((storage) => JSON.parse(storage.getItem(form.dataset.api)));
    if (draft?.position !== position) return log.begin(position);
    const { answer, comment: text, events = [], ...rest } = draft;
    state = { ...state, ...rest };
    questions.answer = answer;
    comment.value = text;
    comment.closest("details").open = Boolean(text);
    log.begin(position, events);
    log.add("reloaded");
  }

  async function displaysStarted() {
    if (!trial.querySelector(".own-display")) return;
    const shown = position;
    const whileShown = (action) => (...values) => shown === position && action(...values);
    state.displayStarts += 1;
    keepDraft();
    await startDisplays(trial, {
      tellsWhy: "preview" in document.body.dataset,
      hasFrozen: state.displayStarts > MOST_DISPLAY_STARTS,
      onEvent: whileShown((name, value) => log.add("display", name, value)),
      onFailure: whileShown((reason) => log.add("display_failed", "", reason)),
      onAnswer: whileShown((name, value) => !state.isOver && !questions.areDisabled && questions.fill(name, value)),
    });
  }

  async function reveal() {
    questions.addClearButtons();
    prepareHighlighting(trial);
    countdowns.start();
    showWhetherEarly();
    await picturesShown(displaysStarted());
    await document.fonts.load('20px "Explainee Mono"').catch(() => {});
    await new Promise(requestAnimationFrame);
    // A tall trial must not open scrolled past its prediction, or past a trap's instruction.
    scrollTo(0, 0);
    // What changes in an animation frame is painted at that frame's end.
    form.classList.add("ready");
    paintedAt = performance.now();
    form.removeAttribute("aria-busy");
    trial.focus({ preventScroll: true });
  }

  function showWhetherEarly() {
    byId("send").setAttribute("aria-disabled", isEarly() && !state.isOver);
  }

  async function fetchAdvice() {
    const held = trial.querySelector(".held");
    if (isAdviceOnItsWay || state.isOver || !held || questions.areDisabled) return;
    isAdviceOnItsWay = true;
    showWhetherEarly();
    const wasAskedFor = Boolean(held.querySelector(".actions"));
    const asked = position;
    const reply = await deliver(form.dataset.advice, JSON.stringify({ position, time_ms: shownMs() }));
    byId("offline").hidden = true;
    // The time may have run out meanwhile, and the participant have gone on.
    if (asked !== position || questions.areDisabled) return;
    if (reply.position !== position) return location.reload();
    held.innerHTML = reply.html;
    if (wasAskedFor) held.focus({ preventScroll: true });
    await picturesShown(displaysStarted());
    if (asked === position) isAdviceOnItsWay = false;
    showWhetherEarly();
  }

  // The page does not go on by itself. Otherwise a study would run to its end with nobody there.
  function endByTime() {
    if (questions.areDisabled) return;
    state = { ...state, shownMs: shownMs(), isOver: true };
    trial.classList.add("over");
    trial.querySelector(".time-is-up").hidden = false;
    document.querySelector("dialog")?.close();
    showWhetherEarly();
    keepDraft();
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

  function isComplete() {
    const missing = questions.pointOutMissing();
    const isOnlyAChoice = questions.all.length === 1 && missing?.querySelector("[type=radio]");
    byId("unanswered").hidden = !isOnlyAChoice;
    byId("incomplete").hidden = !missing || Boolean(isOnlyAChoice || missing.querySelector(".problem"));
    return !missing;
  }

  async function submit() {
    if (paintedAt === null || (!state.isOver && (isEarly() || !isComplete()))) return;
    state.shownMs = shownMs();
    paintedAt = null;
    keepDraft();
    const sentComment = commentText();
    const ranOut = { key: "timed_out", kind: "timed_out", target: "", value: "", time_ms: state.shownMs };
    const body = JSON.stringify({
      position,
      answer: questions.answer,
      comment: sentComment,
      time_ms: state.shownMs,
      away_ms: whole(state.awayMs),
      automated: state.scripted || navigator.webdriver === true,
      events: [...log.end(), ...(state.isOver ? [ranOut] : [])],
    });
    form.setAttribute("aria-busy", "true");
    questions.disable();
    const next = await deliver(form.dataset.api, body);
    countdowns.noteArrival();
    await deliverLaterTyping(sentComment);
    if (!next.isRefused) withStorage((storage) => storage.removeItem(form.dataset.api));
    if (next.position === null) return location.reload();
    form.classList.remove("ready");
    position = form.dataset.position = form.querySelector("progress").value = next.position;
    byId("count").textContent = position + 1;
    trial.className = "";
    trial.innerHTML = next.html;
    comment.value = "";
    questions.areDisabled = isAdviceOnItsWay = false;
    state = blankState();
    log.begin(position);
    reveal();
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  form.addEventListener("click", (event) => {
    if (event.target === byId("send")) state.scripted ||= !event.isTrusted;
    if (event.target.matches(".held > .actions button")) fetchAdvice();
    // After a click, digits go on to the next open question.
    if (event.target.type === "radio" && event.detail && questions.firstEmpty()) trial.focus({ preventScroll: true });
  });
  for (const type of ["input", "change", "click", "keyup"]) {
    form.addEventListener(type, (event) => {
      if (paintedAt !== null) keepDraft();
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
    const hasChosen = counts && isOpen() && questions.press(event);
    if (isEnter || hasChosen) event.preventDefault();
    if (hasChosen || (isEnter && counts)) state.scripted ||= !event.isTrusted;
    if (isEnter && counts && (state.isOver || event.target === byId("send") || questions.enter(byId("send")))) submit();
  });
  document.addEventListener("visibilitychange", () => {
    if (hiddenAt !== null && paintedAt !== null) {
      const away = performance.now() - Math.max(hiddenAt, paintedAt);
      state.awayMs += away;
      log.add("away", "", whole(away));
    }
    hiddenAt = document.hidden ? performance.now() : null;
    if (document.hidden) log.send();
  });
  addEventListener("pagehide", () => {
    if (state.displayStarts <= MOST_DISPLAY_STARTS) state.displayStarts = 0;
    if (!questions.areDisabled) keepDraft();
  });
  enableHighlighting(trial);
  watch(trial, questions, log);
  restoreDraft();
  reveal();
}

function withStorage(action) {
  try {
    return action(sessionStorage);
  } catch {
    // The browser allows no storage, so nothing outlasts a reload.
    return null;
  }
}
