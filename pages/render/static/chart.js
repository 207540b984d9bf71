// Draws a Plotly figure whose marks are links. Streamlit's own chart reports no clicks on a Sankey diagram,
// and would have to be redrawn to move the cursor.

const PLOTLY_SETTINGS = { displayModeBar: false, showTips: false, doubleClick: false, typesetMath: false };
const plots = new Set();
let plotlyLoaded;

function loadPlotly() {
  return (plotlyLoaded ??= new Promise((resolve, reject) => {
    const script = element("script", { src: "./vendor/plotly.js" });
    document.head.append(Object.assign(script, { onload: () => resolve(window.Plotly), onerror: reject }));
  }));
}

// The selected turn comes from the page around the chart, so that choosing one leaves the figure alone.
function placeCursors() {
  const x = parseFloat(document.querySelector(".cb [data-cursor]")?.dataset.cursor);
  for (const plot of plots) {
    const [cursor, axis] = [plot.nextElementSibling, plot._fullLayout?.xaxis];
    const offset = axis?.l2p ? axis.l2p(x) : NaN;
    cursor.hidden = !(offset >= 0 && offset <= axis._length);
    if (!cursor.hidden) cursor.style.translate = `${axis._offset + offset}px`;
  }
}

// A mark changes parameters or leads to another page. A heat map has a link for each row and a query for each column.
function follow({ customdata, data, pointNumber }) {
  if (customdata?.set) return change(customdata.set);
  const { rows, columns } = data?.meta ?? {};
  const href = customdata?.href ?? (rows && `${rows[pointNumber[0]]}&${columns[pointNumber[1]]}`);
  if (href) navigate(new URL(href, location.href));
}

function zoomTo(selection) {
  const ends = (selection?.points ?? []).flatMap((point) => point.customdata?.span ?? []);
  if (ends.length) change({ range: `${Math.min(...ends)}-${Math.max(...ends)}`, turn: null });
}

const resizing = new ResizeObserver((entries) => {
  for (const { target: plot } of entries) {
    if (!plot.isConnected) {
      plots.delete(plot);
      resizing.unobserve(plot);
      setTimeout(() => window.Plotly.purge(plot), 1000);
    } else if (Math.abs(plot.clientWidth - plot._fullLayout.width) > 1) {
      window.Plotly.relayout(plot, { width: plot.clientWidth });
    }
  }
});

async function drawChart(chart) {
  if (!chart.firstChild) chart.innerHTML = '<div class="plot"></div><div class="cursor" hidden></div>';
  const [plot, text] = [chart.firstChild, chart.dataset.figure];
  if (plot.shown === text) return;
  const { data, layout } = JSON.parse((plot.shown = text));
  plot.style.height = `${layout.height}px`;
  const Plotly = await loadPlotly();
  if (plot.shown !== text || !plot.isConnected) return;
  await Plotly.react(plot, data, layout, PLOTLY_SETTINGS);
  if (!plots.has(plot)) {
    plots.add(plot);
    plot.on("plotly_click", ({ points }) => follow(points[0]));
    plot.on("plotly_selected", zoomTo);
    plot.on("plotly_afterplot", placeCursors);
    resizing.observe(plot);
  }
  placeCursors();
}

const drawCharts = (root) => root.querySelectorAll("[data-chart]").forEach(drawChart);
