// Redraws the loss curve in place each time the list of fits is fetched.
"use strict";

document.addEventListener("htmx:afterSwap", () => {
  const source = document.getElementById("loss-data");
  const panel = document.getElementById("loss");
  if (!source) return;
  panel.hidden = false;
  panel.querySelector(".note").textContent = source.parentElement.dataset.fit;
  Charts.draw(panel.querySelector(".chart"), JSON.parse(source.textContent), { displayModeBar: false });
  source.remove();
});
