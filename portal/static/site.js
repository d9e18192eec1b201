// The few behaviours that pages ask for with data attributes.
"use strict";

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if ("submit" in target.dataset) target.form.requestSubmit();
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  // Browsers keep the clipboard from pages that are not served over TLS or from loopback.
  if (!navigator.clipboard) return prompt("Copy this:", target.dataset.copy);
  await navigator.clipboard.writeText(target.dataset.copy);
  target.textContent = "Copied";
});

// <input data-filter="#list"> hides the children of the list that lack its text.
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.filter) return;
  const wanted = target.value.toLowerCase();
  for (const item of document.querySelector(target.dataset.filter).children) {
    item.hidden = !item.textContent.toLowerCase().includes(wanted);
  }
});

document.addEventListener("keydown", (event) => {
  // Enter in a filter would otherwise send the form around it.
  if (event.key === "Enter" && event.target.dataset.filter) event.preventDefault();
});

// A field inside a closed fold cannot be pointed at when it is wrong.
document.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);

// <button data-needs-ticks="2"> is disabled until that many boxes of its form are ticked.
function countTicks() {
  for (const button of document.querySelectorAll("[data-needs-ticks]")) {
    button.disabled = !(button.form?.querySelectorAll("input:checked").length >= button.dataset.needsTicks);
  }
}
addEventListener("pageshow", countTicks);
document.addEventListener("change", countTicks);

// A page reloads when its job ends, which would call off a link or a form that was just sent.
// A download also counts as leaving, so the hold must lapse.
let leavingUntil = 0;
addEventListener("beforeunload", () => (leavingUntil = Date.now() + 5000));
document.addEventListener("htmx:beforeOnLoad", (event) => {
  if (Date.now() < leavingUntil && event.detail.xhr.getResponseHeader("HX-Refresh")) event.preventDefault();
});

function closeMenus({ target, key }) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (key === "Escape" && menu.contains(target)) menu.firstElementChild.focus();
    if (key === "Escape" || !menu.contains(target)) menu.open = false;
  }
}
document.addEventListener("click", closeMenus);
document.addEventListener("keyup", closeMenus);
