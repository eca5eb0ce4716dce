// What a view shows is in the address, #VIEW?NAME=VALUE&..., and the reader's place in the browser's history.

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

/** Records settings that the view has already drawn, so that a copy of the address shows the same. */
export function note(changes) {
  history.replaceState(history.state, "", changed(changes));
  dispatchEvent(new Event("addressnote"));
}

/** What Back should find again, such as how far the page was scrolled. */
export const recall = (key) => history.state?.[key];

export const remember = (values) => history.replaceState({ ...history.state, ...values }, "");

export const streamQuery = (stream) => ({ suite: stream.suite, testbed: stream.label });

export const seriesHref = ({ stream, name, metric = "time" }) =>
  href("series", { ...streamQuery(stream), name, metric: metric !== "time" && metric });
