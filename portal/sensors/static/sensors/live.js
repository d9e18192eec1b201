// Redraws the live charts in place, so that a zoom outlasts each refresh.
"use strict";

(() => {
  const now = document.getElementById("now");
  const title = document.title;

  function show() {
    const charts = JSON.parse(document.getElementById("live-charts")?.textContent ?? "{}");
    for (const panel of document.querySelectorAll("[data-live-chart]")) {
      const chart = charts[panel.dataset.liveChart];
      panel.hidden = !chart;
      if (chart) Charts.draw(panel.querySelector(".chart"), { ...chart, layout: { ...chart.layout, uirevision: 1 } });
    }
    // In the tab's title too, and read aloud only when they change.
    const alarms = [...now.querySelectorAll("[data-alarm]")].map((each) => each.dataset.alarm).join(" · ");
    const spoken = document.getElementById("alarms");
    if (spoken.textContent !== alarms) spoken.textContent = alarms;
    document.title = alarms ? `⚠ ${alarms} · ${title}` : title;
  }

  now.addEventListener("htmx:afterSettle", show);
  now.addEventListener("htmx:afterRequest", ({ detail }) => {
    document.getElementById("offline").hidden = Boolean(detail.successful);
  });
  show();
})();
