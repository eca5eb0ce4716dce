// Draws the view that the address names.

import { h, replace, state } from "dom.js";
import { header } from "header.js";
import { current } from "route.js";
import { loadSite } from "store.js";
import { compare } from "view-compare.js";
import { overview } from "view-overview.js";
import { report } from "view-report.js";
import { roofline } from "view-roofline.js";
import { scaling } from "view-scaling.js";
import { series } from "view-series.js";

const VIEWS = new Map(Object.entries({ overview, series, compare, scaling, roofline, report }));
const main = document.querySelector("main");
let shownPlace;

async function content({ view, query }) {
  const site = await loadSite();
  replace(document.querySelector("header"), header(site, view));
  if (!site.streams.length)
    return state("No runs yet", "The charts appear once the first run has been stored.");
  if (!VIEWS.has(view)) return state("No such view", h("a", { href: "#" }, "Go to the first screen"), ".");
  return VIEWS.get(view)(site, query);
}

function failure(error) {
  const advice = "Reload the page: the site may have been in the middle of an update.";
  return h("div", { role: "alert" }, state("The data failed to load", error.message, " ", advice));
}

async function show() {
  const [address, route] = [location.hash, current()];
  main.setAttribute("aria-busy", "true");
  const drawn = await content(route).catch(failure);
  if (address !== location.hash) return;

  const [focused, scrolled] = [document.activeElement?.id, scrollY];
  replace(main, drawn).removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1").textContent} · Benchmarks`;
  const place = `${route.view} ${route.query.name}`;
  if (shownPlace) (document.getElementById(focused) ?? main).focus({ preventScroll: true });
  scrollTo(0, place === shownPlace ? scrolled : 0);
  shownPlace = place;
}

addEventListener("hashchange", show);
show();
