// A tap on a picture shows it as large as the window allows.

const words = JSON.parse(document.getElementById("words").textContent);
// On a phone a picture already fills the width. It then grows beyond the window, and can be scrolled.
const LEAST_GROWTH = 1.8;

function enlarge(pictured) {
  const image = pictured.querySelector("img");
  const fitting = Math.min(0.92 * innerWidth, (0.8 * innerHeight * image.naturalWidth) / image.naturalHeight);
  const grown = Math.min(LEAST_GROWTH * image.width, Math.max(image.naturalWidth, 2 * image.width));
  const copy = pictured.cloneNode(true);
  copy.style.width = `${fitting > 1.2 * image.width ? fitting : Math.max(fitting, grown)}px`;
  const close = Object.assign(document.createElement("button"), { type: "button", textContent: words.close });
  const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged", ariaLabel: image.alt });
  dialog.append(close, copy);
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  // No key answers the trial behind it.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  document.body.append(dialog);
  dialog.showModal();
}

export function enlargeOnTap() {
  document.addEventListener("click", ({ target }) => {
    const button = target.closest(".enlarge");
    if (button) enlarge(button.querySelector(".pictured") ?? button.parentElement.querySelector(".pictured"));
  });
}
