// A graph that is too wide says so, and pointing at a feature fades the edges that are not its own.
function enliven(graph) {
  const cue = document.getElementById("sideways");
  new ResizeObserver(() => { cue.hidden = graph.scrollWidth <= graph.clientWidth; }).observe(graph);
  graph.scrollLeft = (graph.scrollWidth - graph.clientWidth) / 2;
  graph.addEventListener("pointerover", (event) => {
    const node = event.target.closest(".mark-node");
    for (const edge of graph.querySelectorAll(".mark-edge")) {
      edge.classList.toggle("faded", node !== null && !edge.classList.contains(node.classList[1]));
    }
  });
}

if (data.rows) caseTable(document.getElementById("cases"));
else document.getElementById("in-full").append(...data.cases.map((record) => make("section.card", drawCase(record, "h2"))));
document.querySelectorAll(".graph").forEach(enliven);
