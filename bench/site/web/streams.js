// Views of one suite on one testbed: which one the address means, and how to get to the others.

import { select } from "controls.js";
import { dotted, h, state } from "dom.js";
import { streamName } from "format.js";
import { highestFirst } from "lists.js";
import { current, go, href, streamQuery } from "route.js";

/** The testbed of runs that have neither a label nor a device. */
export const UNLABELLED = "unlabelled";

/** The streams that fit the address, best first. A stream without a label goes by its devices. */
export function streamsNamed(streams, { suite, testbed }) {
  const fits = ({ label, devices }) =>
    !testbed || (label ? label === testbed : devices.some((device) => (device || UNLABELLED) === testbed));
  const found = streams.filter((stream) => (!suite || stream.suite === suite) && fits(stream));
  return highestFirst(found, (stream) => (suite && !stream.label ? Infinity : stream.measured));
}

/**
 * Draws `view(stream, control)` for the stream that the address names; `control` changes it.
 * Only where the address leaves a choice is one that is `suitable` preferred.
 */
export function forStream({ streams }, query, settle, suitable, view) {
  const named = streamsNamed(streams, query);
  const exact = query.suite && named[0]?.label === (query.testbed ?? "");
  const stream = exact ? named[0] : (named.find(suitable) ?? named[0]);
  if (!stream) {
    const asked = [query.suite, query.testbed].filter(Boolean).join(" · ");
    return state("No such testbed", `No run of ${asked} is stored.`, offer(streams.filter(suitable)));
  }
  settle(streamQuery(stream));
  const options = streams.map((each) => [each.id, streamName(each)]);
  const onChange = (id) => go(streamQuery(streams.find((each) => each.id === id)));
  return view(
    stream,
    streams.length > 1 && select("stream", "Suite and testbed", options, stream.id, onChange),
  );
}

/** Links to the present view of other streams. */
export function offer(streams) {
  const link = (stream) => h("a", { href: href(current().view, streamQuery(stream)) }, streamName(stream));
  return streams.length > 0 && h("span", { class: "offer" }, "Try ", dotted(...streams.map(link)));
}
