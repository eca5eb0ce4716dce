// Loads the data files, each once. They are scripts that hand their content to `kernelwatch.receive`.

import { h } from "dom.js";
import { Case, Change, ChangePoint, Chunk, Point, Row, Sighted, Traits, runsOf } from "records.js";

const DATA = "kernelwatch/data";
const scripts = new Map();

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
  const content = kernelwatch.files.get(path);
  if (!content) throw new Error(`${path} is damaged.`);
  if (content.version !== kernelwatch.version)
    throw new Error(`${path} was written by another version of Kernelwatch.`);
  return content;
}

export const loadLibrary = () => window.d3 ?? script(kernelwatch.library);

// The index is stamped with the time, since GitHub Pages lets browsers keep a file for ten minutes.
export const loadSite = () => file("index", Date.now());

/** What only a self-contained report has. */
export const loadReport = () => file("report");

async function listed(streams, kind, toRows) {
  const pages = streams.flatMap((stream) =>
    Array.from({ length: stream.pages[kind] }, async (_, number) => {
      const page = await file(`${stream.id}/${kind}-${number}`, stream.digest);
      return toRows(page.rows, runsOf(page)).map((row) => Object.assign(row, { stream }));
    }),
  );
  return (await Promise.all(pages)).flat();
}

export const loadRows = (streams) =>
  listed(streams, "series", (rows, runs) =>
    rows.map(Row).map((row) => {
      const changes = (row.changes ?? [])
        .map(Change)
        .map((change) => ({ ...change, after: runs[change.after] }));
      return Object.assign(row, { run: runs[row.run], changes });
    }),
  );

export const loadRetired = (streams) => listed(streams, "retired", (rows) => rows.map(Sighted));

export const loadCases = (streams) =>
  listed(streams, "cases", (rows, runs) => rows.map(Case).map((item) => ({ ...item, run: runs[item.run] })));

/** The streams that have cases to plot; all of them where none has, so that a view can say so. */
export function withCases({ streams }) {
  const found = streams.filter((stream) => stream.pages.cases);
  return found.length ? found : streams;
}

/** A stream's chunks, and a function from any name that a series has had to its present one. */
export async function loadOutline(stream) {
  const outline = await file(`${stream.id}/chunks`, stream.digest);
  const renames = new Map(outline.renames);
  const presentName = (name) => (renames.has(name) ? presentName(renames.get(name)) : name);
  const chunks = outline.chunks.map((fields, number) => ({ ...Chunk(fields), number, stream }));
  return { chunks, presentName, formerNames: [...renames.keys()] };
}

const chunkFile = (chunk, name) => file(`${chunk.stream.id}/${chunk.number}/${name}`, chunk.digest);

export const loadRuns = async (chunk) => runsOf(await chunkFile(chunk, "runs"));

/** The `wanted` series of one tile. Each point's `position` is that of its run in the chunk. */
export async function loadTile(chunk, number, wanted = () => true) {
  const tile = await chunkFile(chunk, number);
  const traits = tile.traits.map(Traits);
  return tile.series
    .filter(([name, metric]) => wanted(name, metric))
    .map(([name, metric, points, steps = []]) => ({
      name,
      metric,
      points: points.map(([position, kind, ...rest]) =>
        Object.assign(Point([traits[kind], ...rest]), { position }),
      ),
      steps: steps.map(ChangePoint),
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
