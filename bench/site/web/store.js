// Loads the data files, each once. They are scripts that hand their content to `kernelwatch.receive`.

import { h } from "dom.js";

const DATA = "kernelwatch/data";
const scripts = new Map();

/** The files hold records as lists, whose fields are those of the Python class of that name. */
function record(kind, values) {
  const [names, fields] = [kernelwatch.fields[kind], {}];
  for (let index = 0; index < values.length; index++) fields[names[index]] = values[index] ?? undefined;
  return fields;
}

function script(source) {
  if (!scripts.has(source)) {
    const arrival = new Promise((onload, reject) => {
      const onerror = () => reject(new Error(`${source.split("?")[0]} could not be loaded.`));
      document.head.append(h("script", { src: source, charset: "utf-8", onload, onerror }));
    });
    scripts.set(source, arrival);
  }
  return scripts.get(source);
}

async function file(name, stamp) {
  const path = `${DATA}/${name}.js`;
  if (!kernelwatch.files.has(path)) await script(`${path}?v=${stamp}`);
  const received = kernelwatch.files.get(path);
  if (!received) throw new Error(`${path} is damaged.`);
  if (received.version !== kernelwatch.version)
    throw new Error(`${path} was written by another version of Kernelwatch.`);
  if (typeof received.content === "string") received.content = inflated(received.content);
  return received.content;
}

function inflated(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

export const loadLibrary = async () => window.Plotly ?? script(kernelwatch.library);

// The index is stamped with the time, since GitHub Pages lets browsers keep a file for ten minutes.
export const loadSite = () => file("index", Date.now());

/** A file's runs, by their numbers in the stream. */
function runsOf(table) {
  const machines = table.machines.map((values) => record("Machine", values));
  const numbered = Object.entries(table.runs).map(([number, values]) => {
    const run = record("RunInfo", values);
    const added = { number: Number(number), machine: machines[run.machine], commit: run.sha ?? run.id };
    return [added.number, Object.assign(run, added)];
  });
  return new Map(numbered);
}

function changeOf(values, runs) {
  const change = record("Change", values);
  for (const field of ["run", "previous", "mendedBy"]) change[field] = runs.get(change[field]);
  return change;
}

function withRun(kind, values, runs) {
  const item = record(kind, values);
  return Object.assign(item, { run: runs.get(item.run) });
}

function rowOf(values, runs) {
  const row = withRun("Row", values, runs);
  return Object.assign(row, { changes: (row.changes ?? []).map((change) => changeOf(change, runs)) });
}

async function listed(streams, kind, itemOf) {
  const pages = streams.flatMap((stream) =>
    Array.from({ length: stream.pages[kind] }, async (_, number) => {
      const page = await file(`${stream.id}/${kind}-${number}`, stream.digest);
      const runs = runsOf(page.runs);
      return page.rows.map((values) => Object.assign(itemOf(values, runs), { stream }));
    }),
  );
  return (await Promise.all(pages)).flat();
}

export const loadRows = (streams) => listed(streams, "series", rowOf);

export const loadCounters = (streams) => listed(streams, "counters", rowOf);

export const loadRetired = (streams) =>
  listed(streams, "retired", (values, runs) => ({ ...rowOf(values, runs), retired: true }));

export const loadCases = (streams) =>
  listed(streams, "cases", (values, runs) => withRun("Case", values, runs));

/** All that a self-contained report has. */
export async function loadReport() {
  const report = await file("report");
  const runs = runsOf(report.runs);
  const parts = report.parts.map((part, number) => ({ ...part, run: runs.get(number) }));
  const cases = report.cases.map((values) => withRun("Case", values, runs));
  return { parts, cases: cases.map((item) => ({ ...item, stream: parts[item.run.number] })) };
}

/** A stream's chunks, and a function from any name that a series has had to its present one. */
export async function loadOutline(stream) {
  const outline = await file(`${stream.id}/chunks`, stream.digest);
  const renames = new Map(outline.renames);
  const presentName = (name) => (renames.has(name) ? presentName(renames.get(name)) : name);
  const chunks = outline.chunks.map((values, number) => ({ ...record("Chunk", values), number, stream }));
  return { chunks, presentName, formerNames: [...renames.keys()] };
}

const chunkFile = (chunk, name) => file(`${chunk.stream.id}/${chunk.number}/${name}`, chunk.digest);

export const loadRuns = async (chunk) => [...runsOf(await chunkFile(chunk, "runs")).values()];

/** The series of one tile that `wanted` accepts, with their points of those `runs` that it is given. */
export async function loadTile(chunk, number, runs, wanted = () => true) {
  const tile = await chunkFile(chunk, number);
  const [traits, named] = [tile.traits.map((values) => record("Traits", values)), runsOf(tile.runs)];
  const pointOf = (values, kind) => {
    const point = record("Point", values);
    return Object.assign(point, {
      run: runs[point.position],
      traits: traits[kind],
      shown: point.shown ?? point.value,
      judgement: point.judgement && record("Judgement", point.judgement),
    });
  };
  return tile.series
    .map((values) => record("TileSeries", values))
    .filter(wanted)
    .map(({ name, metric, stretches, final = [], open = [] }) => ({
      name,
      metric,
      points: stretches.flatMap(([kind, points]) =>
        points.filter(([position]) => runs[position]).map((values) => pointOf(values, kind)),
      ),
      final: final.map((change) => changeOf(change, named)),
      open: open.map((change) => changeOf(change, named)),
    }));
}

/** The CRC-32 of the name picks the tile. */
export function tileOf(chunk, name) {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(name)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return (~crc >>> 0) % chunk.tiles;
}
