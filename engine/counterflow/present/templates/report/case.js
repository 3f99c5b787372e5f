// Drawing one case. Text from the data only ever becomes text nodes.
const data = JSON.parse(document.getElementById("data").textContent);

function make(tagAndClasses, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  element.append(...children.flat().filter(Boolean));
  return element;
}

function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

function button(classes, label, act) {
  return Object.assign(make(`button.${classes}`, label), { onclick: act });
}

const meter = (share) => styled(make("span.meter"), { "--share": share });
const along = (element, from, to = from) => styled(element, { left: `${from / 10}%`, width: `${(to - from) / 10}%` });
const badge = (status) => make(`span.badge.${status}`, data.statuses[status]);

function timeline(chart, changed) {
  const series = changed?.length ? { real: chart.real, changed } : { real: chart.real };
  const goal = () => chart.goal !== null && along(make("span.goal"), chart.goal);
  const tracks = chart.activities.map(() => make("span.track", goal()));
  for (const [name, bars] of Object.entries(series)) {
    for (const [row, ready, start, end] of bars) {
      tracks[row].append(along(make(`span.wait.${name}`), ready, start), along(make(`span.work.${name}`), start, end));
    }
  }
  const rows = tracks.flatMap((track, row) => (track.querySelector(".work") ? [make("span.name", chart.activities[row]), track] : []));
  const key = make("p.key.aside",
    make("span.real", "What happened"), series.changed && make("span.changed", "With the change"),
    chart.goal !== null && make("span.goal-key", "Goal"), "Pale is the time until a step.");
  const ticks = make("span.ticks", chart.ticks.map(([at, label]) => styled(make("span", label), { left: `${at / 10}%` })));
  return make(`figure.timeline.${series.changed ? "paired" : ""}`, key, make("div", rows, ticks, make("span.axis", chart.axis)));
}

function command(ending) {
  const parts = (data.command + ending).split(/(--[a-z-]+)/);  // a line must not break within a flag
  const text = make("pre", parts.map((part, i) => (i % 2 ? make("span.flag", part) : part)));
  const copy = button("action.on-screen", "Copy", async () => {
    getSelection().selectAllChildren(text);
    copy.textContent = await navigator.clipboard?.writeText(text.textContent).then(() => "Copied", () => "") || "Selected";
  });
  return make("div.command", make("p.aside", data.commandHint), text, copy);
}

function told(option) {
  const [words, tone] = data.evidence[option.verdict] ?? [];
  return [
    make("p", option.says),
    ...(option.follows ?? []).map((words) => make("p.aside", words)),
    words && make("p.evidence.aside", make(`span.badge.${tone}`, words), " ", option.evidence),
    option.cautions && make("p.caution", option.cautions),
  ];
}

function explanation(option, chart, unfolded) {
  const chance = option.chance && make(`span.chance.${option.sure ? "good" : "fair"}`, make("b", option.chance), " chance", meter(option.share));
  const more = make("details.more", make("summary", chart && option.bars.length ? "Timeline and command" : "Command"));
  more.append(...[chart && option.bars.length && timeline(chart, option.bars), command(option.command)].filter(Boolean));
  more.open = unfolded;
  return make("li.option", make("div.option-head", make("b", option.caption), chance), told(option), more);
}

function slider({ lever, stops, key, goal }, chart) {
  const input = Object.assign(make("input"), { type: "range", max: stops.length - 1, ariaLabel: lever });
  const reading = make("p.reading"), result = make("div.result");
  const columns = stops.map((stop, index) => {
    const column = styled(make(`span.column.${stop.command ? (stop.sure ? "good" : "fair") : "own"}`), { "--share": stop.height });
    return Object.assign(column, { title: stop.value, onclick: () => slide(index) });
  });

  function slide(index) {
    const stop = stops[index];
    input.value = index;
    input.ariaValueText = `${stop.value}: ${stop.outcome}${stop.chance ? `, ${stop.chance} chance` : ""}`;
    columns.forEach((column, i) => column.classList.toggle("chosen", i === index));
    reading.replaceChildren(make("b", stop.value), " gives ", make("b", stop.outcome), stop.chance ? `, with a chance of ${stop.chance}` : "");
    result.replaceChildren(make("div", told(stop), stop.bars?.length && timeline(chart, stop.bars), stop.command && command(stop.command)));
  }

  input.oninput = () => slide(input.valueAsNumber);
  slide(Math.max(stops.findIndex((stop) => !stop.command), 0));
  const line = goal !== null && styled(make("span.goal"), { "--share": goal });
  const labelled = stops.length <= 4 ? stops : [stops[0], stops.at(-1)];
  const ends = make(`p.ends.aside.${labelled === stops ? "each" : ""}`, labelled.map((stop) => make("span", stop.value)));
  return styled(make("div.slider", make("p.aside", key), make("div.outcomes", columns, line), input, ends, reading, result), { "--stops": stops.length });
}

function sliders(all, chart) {
  const choice = Object.assign(make("select", all.map((each) => make("option", each.lever))), { ariaLabel: "Lever" });
  const holder = make("div", slider(all[0], chart));
  choice.onchange = () => holder.replaceChildren(slider(all[choice.selectedIndex], chart));
  return make("div.sliders", make("h4", "Slide a lever: ", all.length > 1 ? choice : all[0].lever), holder);
}

function drawCase(record, level) {
  const { chart, options = [], remarks = [], delays, why } = record;
  const compared = options.some((option) => option.bars.length);
  return make("article.case",
    make(level, record.title, " ", record.status && badge(record.status)),
    make("p.lead", record.fact),
    record.outlook && make("p", record.outlook),
    record.verdict && make("p", options.length && record.status !== "not_found" ? make("b", record.verdict) : record.verdict),
    options.length && make("ol.options", options.map((option, rank) => explanation(option, chart, rank === 0))),
    record.hindrances?.map((words) => make("p", words)),
    record.sliders && sliders(record.sliders, chart),
    (remarks.length || delays || why || chart && !compared) && make("h4", "What happened"),
    delays && [make("p", "Where the time went:"), make("ul", delays.map((delay) => make("li", delay)))],
    remarks.map((remark) => make("p", remark)),
    why && make("div.why", make("p", why.heading), why.bars.map(([label, words, share, tone]) => make(`div.choice.${tone}`, make("span", label), make("b", words), meter(share)))),
    chart && !compared && timeline(chart),
    record.command && command(record.command));
}
