// The state of every view is in the address: #VIEW?NAME=VALUE&...

export function current() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { view: view || document.body.dataset.home, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(view, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#${view}${given && "?"}${given}`;
}

function changed(changes) {
  const { view, query } = current();
  return href(view, { ...query, ...changes });
}

/** Changes the present view's settings and draws it again. */
export function go(changes) {
  location.hash = changed(changes);
}

/** Records a change that the view has already drawn. */
export function note(changes) {
  history.replaceState(null, "", changed(changes));
}

export const streamQuery = (stream) => ({ suite: stream.suite, testbed: stream.label });

export const namesStream = (query, stream) =>
  stream.suite === query.suite && stream.label === (query.testbed ?? "");

export const seriesHref = ({ stream, name, metric = "time" }) =>
  href("series", { ...streamQuery(stream), name, metric: metric !== "time" && metric });
