// The charts of templates/lanes.html. The mark nearest to the pointer shows its tip and takes the click. A drag zooms.

const REACH = 20;
const LEAST_DRAG = 8;
let drag = null;

function pointsOf(plot) {
  plot.points ??= JSON.parse(plot.querySelector("[data-points]").dataset.points).map(
    ([x, y, height, tip, turn, span, entity]) => ({ x, y, height, tip, turn, span, entity }),
  );
  return plot.points;
}

function nearestPoint(plot, { clientX, clientY }) {
  const box = plot.getBoundingClientRect();
  let [nearest, least] = [null, REACH];
  for (const point of pointsOf(plot)) {
    const across = box.left + (box.width * point.x) / 100 - clientX;
    const down = Math.abs(box.top + (box.height * point.y) / 100 - clientY) - (box.height * point.height) / 200;
    const distance = Math.hypot(across, Math.max(0, down));
    if (distance < least) [nearest, least] = [point, distance];
  }
  return nearest;
}

function showTip(plot, event) {
  const [tip, point] = [plot.querySelector(".hovertext"), nearestPoint(plot, event)];
  tip.hidden = !point;
  if (!point) return;
  if (tip.textContent !== point.tip) tip.textContent = point.tip;
  const top = event.clientY > innerHeight - 140 ? `calc(${event.clientY - 8}px - 100%)` : `${event.clientY + 12}px`;
  tip.style.translate = `${event.clientX + 12}px ${top}`;
}

// In percent of the plot's width, or nothing while the pointer has hardly moved.
function draggedOver(event) {
  if (Math.abs(event.clientX - drag.from) < LEAST_DRAG || !pointsOf(drag.plot)[0].span) return null;
  const { left, width } = drag.plot.getBoundingClientRect();
  const place = (x) => Math.min(100, Math.max(0, (100 * (x - left)) / width));
  return [place(Math.min(drag.from, event.clientX)), place(Math.max(drag.from, event.clientX))];
}

function zoomTo(plot, [low, high]) {
  const ends = pointsOf(plot).flatMap(({ x, span }) => (low <= x && x <= high ? span : []));
  if (ends.length) change({ range: `${Math.min(...ends)}-${Math.max(...ends)}`, turn: null });
}

// The selected turn comes from the page around the chart, so that choosing one leaves the chart alone.
function placeCursor() {
  const plot = document.querySelector(".lanes .plot");
  if (!plot) return;
  const { low, high } = plot.dataset;
  const place = (100 * (parseFloat(document.querySelector(".cb [data-cursor]")?.dataset.cursor) - low)) / (high - low);
  const cursor = plot.querySelector(".cursor");
  cursor.hidden = !(place >= 0 && place <= 100);
  if (!cursor.hidden) cursor.style.left = `${place}%`;
}

const plotOf = (event) => event.target.closest?.(".lanes .plot");

const laneListeners = {
  pointerdown(event) {
    drag = !event.button && plotOf(event) ? { plot: plotOf(event), from: event.clientX } : null;
  },
  pointermove(event) {
    if (drag) {
      const [over, shade] = [draggedOver(event), drag.plot.querySelector(".dragged")];
      shade.hidden = !over;
      if (over) shade.style.inset = `0 ${100 - over[1]}% 0 ${over[0]}%`;
    }
    if (plotOf(event)) showTip(plotOf(event), event);
  },
  pointerout(event) {
    if (plotOf(event)) plotOf(event).querySelector(".hovertext").hidden = true;
  },
  pointerup(event) {
    if (!drag) return;
    const [{ plot }, over] = [drag, draggedOver(event)];
    drag = null;
    plot.querySelector(".dragged").hidden = true;
    if (over) return zoomTo(plot, over);
    const point = nearestPoint(plot, event);
    if (point) change({ turn: point.turn, ...(point.entity && { entity: point.entity }) });
  },
};
