// Draws a Plotly figure whose marks are links. Streamlit's own chart reports no clicks on a Sankey diagram.

const PLOTLY_SETTINGS = { displayModeBar: false, showTips: false, doubleClick: false, typesetMath: false };
let plotlyLoaded;

function loadPlotly() {
  return (plotlyLoaded ??= new Promise((resolve, reject) => {
    const script = element("script", { src: "./vendor/plotly.js" });
    document.head.append(Object.assign(script, { onload: () => resolve(window.Plotly), onerror: reject }));
  }));
}

// A mark changes parameters or leads to another page. A heat map has a link for each row and a query for each column.
function follow({ customdata, data, pointNumber }) {
  if (customdata?.set) return change(customdata.set);
  const { rows, columns } = data?.meta ?? {};
  const href = customdata?.href ?? (rows && `${rows[pointNumber[0]]}&${columns[pointNumber[1]]}`);
  if (href) navigate(new URL(href, location.href));
}

const resizing = new ResizeObserver((entries) => {
  for (const { target: plot } of entries) {
    if (!plot.isConnected) {
      resizing.unobserve(plot);
      setTimeout(() => window.Plotly.purge(plot), 1000);
    } else if (Math.abs(plot.clientWidth - plot._fullLayout.width) > 1) {
      window.Plotly.relayout(plot, { width: plot.clientWidth });
    }
  }
});

async function drawChart(chart) {
  const [plot, text] = [chart.firstChild ?? chart.appendChild(element("div", { class: "plot" })), chart.dataset.figure];
  if (plot.shown === text) return;
  const { data, layout } = JSON.parse((plot.shown = text));
  plot.style.height = `${layout.height}px`;
  const Plotly = await loadPlotly();
  await afterPaint(); // the rest of the page first
  if (plot.shown !== text || !plot.isConnected) return;
  await Plotly.react(plot, data, layout, PLOTLY_SETTINGS);
  if (plot.isWatched) return;
  plot.isWatched = true;
  plot.on("plotly_click", ({ points }) => follow(points[0]));
  resizing.observe(plot);
}

// The server has the figure as it should be printed, and its data. See downloads.py.
async function saveChart({ target }) {
  const menu = target.closest?.(".cb [data-offer] > button")?.parentElement;
  if (!menu) return;
  const [response, format] = [await fetch(`./chart/${menu.dataset.offer}.json`), target.value];
  if (!response.ok) return location.reload(); // the server has restarted
  const { figure, csv } = await response.json();
  const { width, height } = figure.layout;
  const href =
    format === "csv"
      ? `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${csv}`)}`
      : await (await loadPlotly()).toImage(figure, { format, width, height, scale: format === "png" ? 4 : 1 });
  const file = URL.createObjectURL(await (await fetch(href)).blob());
  element("a", { href: file, download: `${menu.dataset.name}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(file), 60_000);
}

document.addEventListener("click", saveChart);

const drawCharts = (root) => root.querySelectorAll("[data-chart]").forEach(drawChart);
