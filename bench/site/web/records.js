// The data files hold records as lists. These are their fields, as in the Python classes of the same names.

const named = (fields) => {
  const names = fields.split(" ");
  return (values) => {
    const record = {};
    for (let index = 0; index < values.length; index++) record[names[index]] = values[index] ?? undefined;
    return record;
  };
};

export const Machine = named("fingerprint hardware facts");
export const RunInfo = named("date measured id machine sha subject author branch base shard partial peak");
export const Traits = named("unit better statistic workload benchmark axes work muted renamedFrom unchecked");
export const Point = named("traits value low high mean verdict ratio ratioLow ratioHigh status message");
export const Chunk = named("start runs tiles digest");
export const ChangePoint = named("before after factor");
export const Change = named("ratio evidence before after");
export const Row = named(
  "name metric unit better run value spark factor verdict changes slower muted unchecked status message",
);
export const Sighted = named("name metric unit chunk date value");
export const Case = named("name run value low high benchmark axes bandwidth flopRate bound share");

export function runsOf(file) {
  const machines = file.machines.map(Machine);
  return file.runs
    .map(RunInfo)
    .map((run) => ({ ...run, machine: machines[run.machine], commit: run.sha ?? run.id }));
}

export const failed = (point) => Boolean(point.status) && point.status !== "skipped";

/** Turns new over old into a ratio that is above 1 when worse. */
export const worsening = (factor, better) => (better === "higher" ? 1 / factor : factor);

export const meanOf = (point) => (point.traits.statistic === "mean" ? point.value : point.mean);

/** Whether a mix of statistics can be shown as means throughout, so that the seam is no step. */
export const needsMeans = (points) =>
  points.some((point) => point.traits.statistic !== points[0].traits.statistic) &&
  points.every((point) => meanOf(point) != null);
