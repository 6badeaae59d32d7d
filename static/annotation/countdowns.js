// A trial's countdowns. The server says how much of each is left, and enforces it, so a reload changes nothing.

const TICK_MS = 100;

export class Countdowns {
  // `onEnd` has what to do when each kind of countdown has run out.
  constructor(area, onEnd) {
    Object.assign(this, { area, onEnd, running: [], timer: null });
    this.noteArrival();
  }

  // The times count from when the server sent them, which is just before this. So the page is never early.
  noteArrival() {
    this.arrivedAt = performance.now();
  }

  start() {
    clearInterval(this.timer);
    this.running = [...this.area.querySelectorAll(".countdown")];
    if (!this.running.length) return;
    this.timer = setInterval(() => this.tick(), TICK_MS);
    this.tick();
  }

  isRunning(kind) {
    return this.running.some((countdown) => countdown.dataset.until === kind);
  }

  tick() {
    for (const countdown of this.running) {
      const leftMs = Number(countdown.dataset.ms) - (performance.now() - this.arrivedAt);
      const [shown, seconds] = [countdown.querySelector("b"), String(Math.max(0, Math.ceil(leftMs / 1000)))];
      if (shown.textContent !== seconds) shown.textContent = seconds;
      if (leftMs > 0) continue;
      this.running = this.running.filter((each) => each !== countdown);
      countdown.classList.add("ended");
      this.onEnd[countdown.dataset.until]();
    }
    if (!this.running.length) clearInterval(this.timer);
  }
}
