// Draws the view that the address names, under the header.

import { button } from "controls.js";
import { h, replace, state } from "dom.js";
import { repositoryUrl } from "labels.js";
import { current, href, note, recall, remember } from "route.js";
import { loadSite } from "store.js";
import { compare } from "view-compare.js";
import { overview } from "view-overview.js";
import { report } from "view-report.js";
import { roofline } from "view-roofline.js";
import { scaling } from "view-scaling.js";
import { series } from "view-series.js";

const VIEWS = new Map(Object.entries({ overview, series, compare, scaling, roofline }));
const TABS = { overview: "Overview", compare: "Compare", scaling: "Scaling", roofline: "Roofline" };
const THEME = "kernelwatch-theme";
const SCROLL_REST_MS = 300;
const isReport = document.body.dataset.home === "report";
const [root, main] = [document.documentElement, document.querySelector("main")];
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
let shownPlace, scrolling;

/** Browsers may deny a page its storage; the choice then lasts until the page is left. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : systemIsDark.matches;
  root.style.colorScheme = dark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME, root.style.colorScheme));
  show();
}

function drawHeader(site, shown) {
  const url = repositoryUrl(site);
  const plots = site.streams?.some((stream) => stream.pages.cases);
  const tabs = Object.keys(TABS).filter((view) => plots || view === shown || !/scaling|roofline/.test(view));
  const link = (view) => h("a", { id: `tab-${view}`, "aria-current": view === shown && "page" }, TABS[view]);
  const repository = url && h("a", { href: url }, url.split("/").slice(-2).join("/"));
  const bar = h(
    "div",
    { class: "bar" },
    h("div", { class: "brand" }, h("strong", null, "Kernelwatch"), repository),
    isReport ? h("span", { class: "grow" }) : h("nav", { "aria-label": "Views" }, tabs.map(link)),
    button("theme", "◐", switchTheme, { "aria-label": "Switch between light and dark" }),
  );
  replace(document.querySelector("header"), bar);
  aimTabs();
}

/** The suite and the testbed go along from tab to tab. */
function aimTabs() {
  const { suite, testbed } = current().query;
  for (const view of Object.keys(TABS))
    document.getElementById(`tab-${view}`)?.setAttribute("href", href(view, { suite, testbed }));
}

async function content({ view, query }, settle) {
  const site = isReport ? {} : await loadSite();
  drawHeader(site, view);
  if (isReport) return report(site, query);
  if (!site.streams.length)
    return state("No runs yet", "The charts appear once the first run has been stored.");
  if (!VIEWS.has(view)) return state("No such view", h("a", { href: "#" }, "Go to the first screen"), ".");
  return VIEWS.get(view)(site, query, settle);
}

function failure(error) {
  const advice = "Reload the page: the site may have been in the middle of an update.";
  return h("div", { role: "alert" }, state("The data failed to load", error.message, " ", advice));
}

async function show() {
  clearTimeout(scrolling);
  const [address, route, focused] = [location.hash, current(), document.activeElement?.id];
  // What a view chooses by default goes into the address, unless the reader has gone elsewhere meanwhile.
  const chosen = {};
  main.setAttribute("aria-busy", "true");
  const drawn = await content(route, (settings) => Object.assign(chosen, settings)).catch(failure);
  if (address !== location.hash) return;

  const place = `${route.view} ${route.query.name}`;
  const scroll = recall("scroll") ?? (place === shownPlace ? scrollY : 0);
  if (Object.keys(chosen).length) note(chosen);
  replace(main, drawn).removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1").textContent} · Benchmarks`;
  const followed = [...main.querySelectorAll("a")].find((link) => link.hash && link.hash === recall("link"));
  if (shownPlace) (followed ?? document.getElementById(focused) ?? main).focus({ preventScroll: true });
  scrollTo(0, scroll);
  shownPlace = place;
}

const keepPlace = (link) => main.hasAttribute("aria-busy") || remember({ scroll: scrollY, link });

root.style.colorScheme = withStorage((storage) => storage.getItem(THEME)) ?? "";
history.scrollRestoration = "manual";
addEventListener("click", (event) => keepPlace(event.target.closest?.("a")?.hash), { capture: true });
// Browsers limit how often a page may write to their history.
addEventListener("scroll", () => {
  clearTimeout(scrolling);
  scrolling = setTimeout(keepPlace, SCROLL_REST_MS);
});
addEventListener("addressnote", aimTabs);
addEventListener("hashchange", show);
systemIsDark.addEventListener("change", show);
show();
