// The form #view says what is in view, and is kept in the address. Every change fetches it anew.
(() => {
  const view = document.getElementById("view");
  const chart = document.getElementById("lines");
  const picks = document.getElementById("picks");
  const trouble = document.getElementById("trouble");
  const statistics = document.getElementById("statistics");
  const exclusions = document.getElementById("exclusions");
  const dragMode = () => document.querySelector("[name=drag]:checked").value;
  let fetching;

  async function fetched(url, signal) {
    const response = await fetch(url, { signal, headers: { Accept: "application/json" } });
    if (response.redirected) location.reload(); // the session has ended
    if (response.ok) return response;
    throw new Error(response.status === 400 ? await response.text() : "The portal could not draw this.");
  }

  async function show() {
    fetching?.abort();
    const { signal } = (fetching = new AbortController());
    const query = new URLSearchParams(new FormData(view));
    history.replaceState(null, "", `?${query}`);
    const full = query.getAll("channel").length >= picks.dataset.most;
    for (const box of picks.querySelectorAll("input")) box.disabled = full && !box.checked;
    chart.ariaBusy = "true";
    try {
      await draw(await (await fetched(`${view.dataset.lines}?${query}`, signal)).json());
      trouble.hidden = true;
      const figures = await (await fetched(`${view.dataset.statistics}?${query}`, signal)).text();
      statistics.style.minHeight = `${statistics.offsetHeight}px`; // so that the page does not jump
      statistics.querySelectorAll(".drawn").forEach((old) => Plotly.purge(old));
      statistics.innerHTML = figures;
      await Charts.drawAll();
      statistics.style.minHeight = "";
    } catch (error) {
      if (signal.aborted) return;
      trouble.hidden = false;
      trouble.textContent = error instanceof TypeError ? "The portal cannot be reached." : error.message;
    }
    if (!signal.aborted) chart.ariaBusy = "false";
  }

  async function draw({ data, layout }) {
    const first = !chart.classList.contains("drawn");
    Object.assign(layout, { dragmode: dragMode(), selectdirection: "h" });
    await Charts.draw(chart, { data, layout }, { displayModeBar: false, doubleClick: false, showTips: false });
    if (!first) return;
    chart.on("plotly_relayout", (change) => {
      if ("xaxis.range[0]" in change || "xaxis.range[1]" in change) look(chart.layout.xaxis.range);
    });
    chart.on("plotly_doubleclick", () => look(["", ""]));
    chart.on("plotly_selected", (selection) => selection?.range && mark(selection.range.x));
  }

  // A hand cannot drag to the millisecond, so positions are rounded unless the view is very close.
  function tidy(ends) {
    if (typeof ends[0] === "number") return ends.map((end) => Number(end.toFixed(ends[1] - ends[0] > 60 ? 0 : 3)));
    const close = milliseconds(ends[1]) - milliseconds(ends[0]) < 60000;
    return ends.map((end) => end.replace("T", " ").slice(0, close ? 23 : 19));
  }

  const milliseconds = (date) => Date.parse(`${date.replace(" ", "T")}${date.length > 10 ? "Z" : ""}`);

  function look(ends) {
    [view.elements.start.value, view.elements.end.value] = tidy(ends);
    show();
  }

  function mark(ends) {
    const { start, end, note } = exclusions.querySelector("form").elements;
    [start.value, end.value] = tidy(ends);
    note.focus();
  }

  function widen() {
    const ends = chart.layout.xaxis.range;
    const dated = typeof ends[0] === "string";
    const [start, end] = dated ? ends.map(milliseconds) : ends;
    const wider = [start - (end - start), end + (end - start)];
    look(dated ? wider.map((time) => new Date(time).toISOString()) : wider);
  }

  view.addEventListener("submit", (event) => {
    event.preventDefault();
    show();
  });
  document.addEventListener("change", ({ target }) => {
    if (target.name === "drag") Plotly.relayout(chart, { dragmode: dragMode() });
    else if (target.form === view && target.type !== "text") show();
  });
  document.addEventListener("click", ({ target }) => {
    if ("whole" in target.dataset) look(["", ""]);
    if ("widen" in target.dataset) widen();
    if ("takeView" in target.dataset) mark(chart.layout.xaxis.range);
  });
  exclusions.addEventListener("htmx:afterSettle", show);
  show();
})();
