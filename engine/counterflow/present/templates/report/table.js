// The table of cases. Only the rows on view are in the document, so thousands sort and filter at once.
const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

async function recordOf(index) {
  const number = Math.floor(index / data.chunkSize), chunk = data.chunks[number];
  if (typeof chunk === "string") {
    data.chunks[number] = new Response(new Blob([bytes(chunk)]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  }
  return (await data.chunks[number])[index % data.chunkSize];
}

function crc32(text) {
  let sum = -1;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

function caseTable(table) {
  const STEP = 15, CHANGE = 2, SORT_KEYS = [null, 0, null, 1, 2];
  const [search, filter, clear, more, found, count, featured] =
    ["search", "filter", "clear", "more", "found", "count", "featured"].map((id) => document.getElementById(id));
  const headers = [...table.tHead.rows[0].cells], alphabet = new Intl.Collator(undefined, { numeric: true });
  const unlisted = data.unlisted.map(([words, sums]) => [words, new Uint32Array(bytes(sums).buffer)]);
  const rows = data.order.map((index) => {
    const [id, status, cells, keys] = data.rows[index];
    return { index, id: id.trim().toLowerCase(), status, cells, keys, text: `${cells[0]}\n${cells[CHANGE]}\n${data.statuses[status]}`.toLowerCase() };
  });
  const opened = new Map();
  let shown = STEP, order = "the fixable ones first, and the worst of each kind";

  // An id may be typed with or without the word "case".
  function exactly(wanted) {
    for (const id of [wanted, wanted.replace(/^case\s+/, ""), `case ${wanted}`]) {
      const listed = rows.filter((row) => row.id === id), sum = crc32(id);
      const [standing] = unlisted.find(([, sums]) => sums.includes(sum)) ?? [];
      if (listed.length || standing) return [listed, listed.length ? "" : standing];
    }
    return [[], ""];
  }

  function draw() {
    const typed = search.value.trim(), wanted = typed.toLowerCase();
    const [label, members] = data.filters[filter.value] ?? [], mask = members && bytes(members);
    const inside = (row) => !mask || (mask[row.index >> 3] >> (row.index & 7)) & 1;
    const [exact, standing] = wanted ? exactly(wanted) : [[], ""];
    const matches = [...exact, ...rows.filter((row) => inside(row) && row.text.includes(wanted) && !exact.includes(row))];
    const named = /^case\b/i.test(typed) ? typed : `Case ${typed}`;
    found.textContent = standing ? `${named} ${standing}`
      : !exact.every(inside) ? `${named} is outside the filter.`
      : wanted && !matches.length && !mask ? `“${typed}” ${data.unknown}` : "";
    found.hidden = !found.textContent;
    table.tBodies[0].replaceChildren(...matches.slice(0, shown).flatMap(lines));
    const [some, all, whole] = [Math.min(shown, matches.length), matches.length, rows.length].map((n) => n.toLocaleString("en"));
    const narrowed = [label, typed && `matching “${typed}”`].filter(Boolean).join(", ");
    count.replaceChildren(`Showing ${some} of ${all} ${data.noun}${matches.length === 1 ? "" : "s"}`,
      ...(narrowed ? [": ", make("b", narrowed), ` (of ${whole} listed)`] : []), matches.length > 1 && !exact.length ? `; ${order}.` : ".");
    table.hidden = !matches.length;
    more.hidden = shown >= matches.length;
    clear.hidden = !narrowed;
    for (const each of document.querySelectorAll("[data-filter]")) each.ariaPressed = each.dataset.filter === filter.value;
  }

  function lines(row) {
    const opener = Object.assign(make("button.opener", row.cells[0]), { ariaExpanded: opened.has(row) });
    const contents = [opener, ...row.cells.slice(1)];
    contents[CHANGE] = [badge(row.status), make("span", row.cells[CHANGE])];
    const line = make("tr.row", contents.map((content, column) => {
      const cell = make(`td.${headers[column].className}`, content);
      cell.dataset.label = headers[column].textContent;
      return cell;
    }));
    line.onclick = () => toggle(row, line);
    return opened.has(row) ? [line, opened.get(row)] : [line];
  }

  async function toggle(row, line) {
    line.querySelector(".opener").ariaExpanded = !opened.has(row);
    if (opened.has(row)) {
      opened.get(row).remove();
      return opened.delete(row);
    }
    const cell = Object.assign(make("td"), { colSpan: headers.length });
    opened.set(row, make("tr.opened", cell));
    line.after(opened.get(row));
    cell.append(drawCase(await recordOf(row.index), "h3"));
  }

  function narrow(text, number, most = STEP) {
    [search.value, filter.value, shown] = [text, number, most];
    draw();
  }

  function open(opener) {
    if (opener?.ariaExpanded === "false") opener.click();
    opener?.focus();
  }

  function sortBy(header, column) {
    const sign = header.ariaSort === "ascending" ? -1 : 1, key = SORT_KEYS[column];
    headers.forEach((other) => { other.ariaSort = other !== header ? null : sign > 0 ? "ascending" : "descending"; });
    order = `sorted by “${header.textContent}”, ${header.ariaSort}`;
    rows.sort((one, other) => {
      const a = one.keys[key] ?? null, b = other.keys[key] ?? null;
      if (a === null && b === null) return sign * alphabet.compare(one.cells[column], other.cells[column]);
      return a === null ? 1 : b === null ? -1 : sign * (a - b);
    });
    draw();
  }

  headers.forEach((header, column) => { header.onclick = () => sortBy(header, column); });
  search.oninput = filter.onchange = () => narrow(search.value, filter.value);
  search.onkeydown = (event) => { if (event.key === "Enter") { event.preventDefault(); open(table.querySelector(".opener")); } };
  clear.onclick = () => { narrow("", ""); search.focus(); };
  more.onclick = () => {
    const first = shown;
    shown += Math.min(3 * shown, 500);
    draw();
    table.querySelectorAll(".opener")[first].focus({ preventScroll: true });
  };
  for (const each of document.querySelectorAll("[data-filter]")) {
    each.onclick = () => {
      narrow("", each.dataset.filter);
      document.querySelector("#list h2").focus({ preventScroll: true });
      document.getElementById("list").scrollIntoView();
    };
  }
  featured.hidden = !data.featured.length;
  for (const [id, , [name]] of data.featured.map((index) => data.rows[index])) {
    featured.append(button("action", name, () => {
      narrow(id, "", Math.max(STEP, rows.filter((row) => data.rows[row.index][0] === id).length));
      open([...table.querySelectorAll(".opener")].find((opener) => opener.textContent === name));
    }), " ");
  }
  styled(table, { "--longest": Math.max(...rows.map((row) => row.cells[0].length), 0) });
  draw();
}
