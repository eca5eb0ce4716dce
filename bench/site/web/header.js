import { button } from "controls.js";
import { h } from "dom.js";
import { repositoryUrl } from "labels.js";
import { href } from "route.js";

const THEME = "kernelwatch-theme";
const root = document.documentElement;

/** Browsers may deny a page its storage; the choice then lasts until the page is left. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  root.style.colorScheme = isDark() ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME, root.style.colorScheme));
}

const isDark = () =>
  root.style.colorScheme
    ? root.style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;

root.style.colorScheme = withStorage((storage) => storage.getItem(THEME)) ?? "";

function places(site) {
  if (document.body.dataset.home === "report") return [["report", "Report"]];
  const plots = site.streams.some((stream) => stream.pages.cases);
  return [
    ["overview", "Overview"],
    ["compare", "Compare"],
    ...(plots
      ? [
          ["scaling", "Scaling"],
          ["roofline", "Roofline"],
        ]
      : []),
  ];
}

export function header(site, shown) {
  const url = repositoryUrl(site);
  const link = ([view, text]) => h("a", { href: href(view), "aria-current": view === shown && "page" }, text);
  return h(
    "div",
    { class: "bar" },
    h(
      "div",
      { class: "brand" },
      h("strong", null, "Kernelwatch"),
      url && h("a", { href: url }, url.split("/").slice(-2).join("/")),
    ),
    h("nav", { "aria-label": "Views" }, places(site).map(link)),
    button("theme", "◐", switchTheme, { "aria-label": "Switch between light and dark" }),
  );
}
