// Draws a Plotly figure whose marks are links. Streamlit's own chart reports no clicks on a Sankey diagram,
// and would have to be redrawn to move the cursor.

const ready = () => window.camebench ?? new Promise((resolve) => addEventListener("camebench-ready", resolve, { once: true }));

// The selected turn comes from the page around the chart, so that choosing one leaves the figure alone.
function placeCursor(plot) {
  const cursor = plot.parentElement.querySelector(".cursor");
  const axis = plot._fullLayout?.xaxis;
  const x = parseFloat(document.querySelector(".cb [data-cursor]")?.dataset.cursor);
  const offset = axis?.l2p ? axis.l2p(x) : NaN;
  cursor.hidden = !(offset >= 0 && offset <= axis._length);
  if (!cursor.hidden) cursor.style.translate = `${axis._offset + offset}px`;
}

function zoomTo(selection) {
  const ends = (selection?.points ?? []).flatMap((point) => point.customdata?.span ?? []);
  if (ends.length) window.camebench.change({ range: `${Math.min(...ends)}-${Math.max(...ends)}`, turn: null });
}

async function draw(plot, text, figure) {
  await ready();
  const Plotly = await window.camebench.loadPlotly();
  if (plot.shown !== text || !plot.isConnected) return;
  await Plotly.react(plot, figure.data, figure.layout, { displayModeBar: false, showTips: false, doubleClick: false, typesetMath: false });
  if (!plot.resizing) {
    plot.on("plotly_click", ({ points }) => points[0].customdata?.set && window.camebench.change(points[0].customdata.set));
    plot.on("plotly_selected", zoomTo);
    plot.on("plotly_afterplot", () => placeCursor(plot));
    plot.resizing = new ResizeObserver(() => {
      if (plot.isConnected && Math.abs(plot.clientWidth - plot._fullLayout.width) > 1) Plotly.relayout(plot, { width: plot.clientWidth });
    });
    plot.resizing.observe(plot);
  }
  placeCursor(plot);
}

export default function ({ parentElement, data }) {
  if (!parentElement.querySelector(".cb-chart")) {
    parentElement.insertAdjacentHTML("beforeend", '<div class="cb-chart"><div class="plot"></div><div class="cursor" hidden></div></div>');
  }
  const plot = parentElement.querySelector(".plot");
  if (plot.shown !== data.figure) {
    const figure = JSON.parse((plot.shown = data.figure));
    plot.style.height = `${figure.layout.height}px`;
    draw(plot, data.figure, figure);
  }
  const follow = () => placeCursor(plot);
  addEventListener("camebench-shown", follow);
  return () => {
    removeEventListener("camebench-shown", follow);
    setTimeout(() => {
      if (plot.isConnected) return;
      plot.resizing?.disconnect();
      window.Plotly?.purge(plot);
    }, 1000);
  };
}
