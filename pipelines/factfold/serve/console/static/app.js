// Signs in, and shows the page that the address names.

import { link, request, session, token } from "./api.js";
import { button, field, fill, h, message, problem, quiet, text } from "./dom.js";
import { peoplePage, sharedPage } from "./lists.js";
import { personPage } from "./person.js";
import { reviewPage } from "./review.js";
import { storePage } from "./store.js";
import { versionsPage } from "./versions.js";

const PAGES = { people: peoplePage, person: personPage, review: reviewPage, shared: sharedPage, versions: versionsPage, store: storePage };
const TABS = { people: "People", review: "Review", shared: "Shared", versions: "Versions", store: "Store" };
const [header, main] = ["header", "main"].map((tag) => document.querySelector(tag));
const brand = () => h("a.brand", { href: link("people") }, h("img", { src: "console/icon.svg", alt: "" }), "Factfold");

function show() {
  const [, named, query] = location.hash.match(/^#\/(\w+)\??(.*)/s) ?? [];
  const name = Object.hasOwn(PAGES, named) ? named : "people";
  const given = Object.fromEntries(new URLSearchParams(query));
  const usual = session.tenants.includes("default") ? "default" : session.tenants[0];
  session.tenant = given.tenant ?? usual ?? "default";
  // The title goes into the browser's history, so it names no one.
  document.title = `${TABS[name] ?? "Person"} · Factfold`;
  document.querySelector("dialog")?.close();
  fill(header, brand(), tabs(name === "person" ? "people" : name), h("div.tools", tenantChoice(name), signOut()));
  fill(main, PAGES[name](given));
  scrollTo(0, 0);
  (main.querySelector("[role=search] input") ?? main).focus({ preventScroll: true });
}

function tabs(current) {
  const shown = Object.entries(TABS).filter(([name]) => name !== "store" || session.sees_store);
  return h("nav", shown.map(([name, label]) => h("a", { href: link(name), "aria-current": name === current && "page" }, label)));
}

function tenantChoice(page) {
  const tenants = [...new Set([...session.tenants, session.tenant])];
  if (tenants.length === 1) return tenants[0] !== "default" && h("span.quiet", "Tenant ", text(tenants[0]));
  const onchange = (event) => (location.hash = link(page === "person" ? "people" : page, { tenant: event.target.value }));
  const options = tenants.map((name) => h("option", { value: name, selected: name === session.tenant }, name));
  return h("select", { "aria-label": "Tenant", onchange }, options);
}

function signOut() {
  return token.get() && button("Sign out", () => (token.clear(), location.reload()));
}

function signIn(why) {
  const input = h("input", { type: "password", autocomplete: "current-password" });
  const onsubmit = (event) => {
    event.preventDefault();
    if (!input.value.trim()) return signIn(problem("No token was entered."));
    token.set(input.value.trim());
    start();
  };
  const about = quiet("Enter a token of this server. It is kept until you close the tab.");
  fill(header, brand());
  fill(main, h("form.card.narrow", { onsubmit }, h("h1", "Sign in"), about, field("Token", input), why, h("button.primary", "Sign in")));
  input.focus();
}

async function start() {
  try {
    if (!token.get() && (await request("console/needs-token"))) return signIn();
    Object.assign(session, await request("v1/console/session"));
  } catch (error) {
    if (!token.get()) return fill(main, problem(message(error.message)));
    token.clear();
    return signIn(problem(error.status === 401 ? "That is not a token of this server." : message(error.message)));
  }
  addEventListener("hashchange", show);
  show();
}

start();
