"use strict";

// Only the rows on view are in the document, so thousands of cases sort and filter at once.
function caseTable(table, rows) {
  const step = 15, filter = document.getElementById("filter"), more = document.getElementById("more");
  const headers = [...table.tHead.rows[0].cells];
  const alphabet = new Intl.Collator(undefined, { numeric: true });
  let shown = step;

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const found = rows.filter(([cells]) => cells.some((cell) => cell.toLowerCase().includes(wanted)));
    table.tBodies[0].replaceChildren();
    for (const [cells] of found.slice(0, shown)) {
      const line = table.tBodies[0].insertRow();
      cells.forEach((cell, i) => Object.assign(line.insertCell(), { textContent: cell, className: headers[i].className }));
    }
    const count = Math.min(shown, found.length).toLocaleString("en");
    document.getElementById("count").textContent = `Showing ${count} of ${found.length.toLocaleString("en")}.`;
    more.hidden = shown >= found.length;
  }

  function sortBy(header, column, sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1) {
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows.sort(([aText, aKey], [bText, bKey]) => {
      const a = aKey[column] ?? null, b = bKey[column] ?? null;
      if (a === null && b === null) return sign * alphabet.compare(aText[column], bText[column]);
      return a === null ? 1 : b === null ? -1 : sign * (a - b);
    });
    draw();
  }

  headers.forEach((header, column) => header.addEventListener("click", () => sortBy(header, column)));
  filter.addEventListener("input", () => { shown = step; draw(); });
  more.addEventListener("click", () => { shown *= 4; draw(); });
  sortBy(headers.at(-1), headers.length - 1, -1);
}

// Pointing at a feature fades the edges that are not its own.
function traceEdges(graph) {
  graph.addEventListener("pointerover", (event) => {
    const node = event.target.closest(".mark-node");
    for (const edge of graph.querySelectorAll(".mark-edge")) {
      edge.classList.toggle("faded", node !== null && !edge.classList.contains(node.classList[1]));
    }
  });
}

const data = document.getElementById("rows");
if (data) caseTable(document.getElementById("cases"), JSON.parse(data.textContent));
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => { part.open = true; }));
document.querySelectorAll(".graph").forEach(traceEdges);
