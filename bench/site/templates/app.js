// A page opened from disk may not load modules from files, so they travel in here and get data: URLs.
(function start(settings, styles, modules) {
  const files = new Map();
  window.kernelwatch = { ...settings, files, receive: (path, version, content) => files.set(path, { version, content }) };

  const add = (tag, properties) => document.head.append(Object.assign(document.createElement(tag), properties));
  const address = (name, source) =>
    `data:text/javascript;charset=utf-8,${encodeURIComponent(`${source}//# sourceURL=${name}`)}`;
  const imports = Object.fromEntries(Object.entries(modules).map(([name, source]) => [name, address(name, source)]));

  add("style", { textContent: styles });
  add("script", { type: "importmap", textContent: JSON.stringify({ imports }) });
  addEventListener("DOMContentLoaded", () => import("main.js"));
})({{ settings | tojson }}, {{ styles | tojson }}, {{ modules | tojson }});
