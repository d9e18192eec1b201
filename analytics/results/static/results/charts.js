// Draws every <div class="chart"> from the JSON inside it, in the page's own colours.
"use strict";

const Charts = (() => {
  const HEIGHT = 340;
  const PRINT_WIDTH = 680; // A4 less its margins
  const PAPER = { ink: "#17212b", muted: "#55626f", line: "#dde2e8", surface: "#ffffff" };
  const CONFIG = {
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
  };
  const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  const pageColours = () => Object.fromEntries(Object.keys(PAPER).map((name) => [name, token(name)]));
  const drawn = () => [...document.querySelectorAll(".chart.drawn")];

  function template({ ink, muted, line, surface }) {
    const axis = {
      gridcolor: line, linecolor: line, zerolinecolor: line, automargin: true, ticklabelstandoff: 4,
      exponentformat: "e", minexponent: 6, separatethousands: true,
      tickfont: { color: muted }, title: { standoff: 10, font: { size: 12, color: muted } },
    };
    return {
      layout: {
        font: { family: token("font"), size: 12, color: ink },
        paper_bgcolor: surface,
        plot_bgcolor: surface,
        margin: { l: 56, r: 16, t: 30, b: 44 },
        legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal", itemsizing: "constant" },
        hoverlabel: { bgcolor: surface, bordercolor: line, font: { color: ink }, namelength: -1 },
        modebar: { bgcolor: surface, color: muted, activecolor: ink },
        xaxis: axis,
        yaxis: axis,
      },
    };
  }

  const restyle = (element, colours, width) =>
    Plotly.relayout(element, { template: template(colours), width: width ?? element.clientWidth });

  const resizing = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const resized = target.clientWidth && target.clientWidth !== target.layout?.width;
      if (resized && !matchMedia("print").matches) Plotly.relayout(target, { width: target.clientWidth });
    }
  });

  async function draw(element, { data, layout }, config = {}) {
    const sized = { height: HEIGHT, ...layout, width: element.clientWidth || PRINT_WIDTH };
    await Plotly.react(element, data, { ...sized, template: template(pageColours()) }, { ...CONFIG, ...config });
    element.classList.add("drawn");
    resizing.observe(element);
    return element;
  }

  async function drawAll() {
    let source;
    while ((source = document.querySelector(".chart > script[type='application/json']"))) {
      const element = source.parentElement;
      source.remove();
      await draw(element, JSON.parse(source.textContent));
      await new Promise((resume) => setTimeout(resume)); // lets the page answer between charts
    }
  }

  // A saved image leaves its caption behind, so it carries the title and cautions itself.
  function download(figure, format) {
    const chart = figure.querySelector(".chart");
    const caption = [...figure.querySelectorAll("figcaption :is(.title, .caution)")];
    const title = { text: caption.map((part) => part.innerHTML).join(" · "), x: 0.01, y: 0.98, font: { size: 14 } };
    const layout = { ...chart.layout, title, template: template(PAPER), margin: { ...chart.layout.margin, t: 72 } };
    const size = { width: 1000, height: chart.layout.height + 80, scale: format === "png" ? 2 : 1 };
    Plotly.downloadImage({ data: chart.data, layout }, { format, filename: caption[0].textContent, ...size });
  }

  document.addEventListener("click", ({ target }) => {
    if (target.dataset.image) download(target.closest("figure"), target.dataset.image);
  });
  const followPage = () => drawn().forEach((element) => restyle(element, pageColours()));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followPage);
  addEventListener("beforeprint", () => drawn().forEach((element) => restyle(element, PAPER, PRINT_WIDTH)));
  addEventListener("afterprint", followPage);
  document.addEventListener("DOMContentLoaded", drawAll);
  document.addEventListener("htmx:afterSettle", drawAll);

  return { draw, drawAll };
})();
