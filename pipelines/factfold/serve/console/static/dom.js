// Builds elements. Text only ever enters as a text node, so nothing that a user wrote can become markup.

// h("a.quiet", {href, onclick}, "text", child). A child that is null or false is left out.
export function h(name, ...content) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, content);
}

export function fill(element, ...content) {
  element.replaceChildren(...content.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

// Control codes, and characters that hide text or turn it round.
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

// A user's text, with nothing invisible in it, and with no hold on the direction of what stands beside it.
export function text(value) {
  const code = (sign) => `⟨U+${sign.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`;
  return h("bdi", String(value ?? "").replace(INVISIBLE, code));
}

// Gives "1 episode" for the server's "1 episode(s)".
export const plurals = (value) => String(value ?? "").replace(/\b(\d[\d,]*)((?: [a-z]+){1,2})\(s\)/g, (_, n, words) => `${n}${words}${n === "1" ? "" : "s"}`);

// A message of the server's, which sets commands and settings in backticks.
export const message = (value) => plurals(value).split(/`([^`]*)`/).map((part, place) => (place % 2 ? h("code", text(part)) : text(part)));

// Puts "item 2" before "item 10".
export const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export const number = (count) => count.toLocaleString("en");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const day = (time) => h("time", { datetime: time, title: time }, time.slice(0, 10));
export const instant = (time) => h("time", { datetime: time }, `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`);
export const badge = (label, kind = label) => h(`span.badge.${kind}`, label);
export const quiet = (...content) => h("p.quiet", ...content);
export const button = (label, onclick, kind = "plain") => h(`button.${kind}`, { type: "button", onclick }, label);
export const field = (label, input) => h("label.field", h("span", label), input);
export const card = (title, ...content) => h("section.card", h("h2", title), ...content);
export const problem = (...content) => h("p.problem", { role: "alert" }, ...content);

export function meter(share, kind = "active") {
  return h("span.meter", { "aria-hidden": "true" }, h(`span.${kind}`, { style: { width: percent(share) } }));
}

// `columns` maps each heading to a function of the row. On a phone, each cell shows its heading.
export function table(rows, columns) {
  const cell = (title, content) => h("td", { "data-title": title, "data-empty": !content.textContent }, content);
  const cells = (row) => Object.entries(columns).map(([title, of]) => cell(title, h("div", of(row))));
  return h(
    "table",
    h("thead", h("tr", Object.keys(columns).map((title) => h("th", { scope: "col" }, title)))),
    h("tbody", rows.map((row) => h("tr", cells(row)))),
  );
}

// A place that shows what a promise gives, or why it failed. Of several loads, only the last one shows.
export function loader(waiting = "Loading…") {
  const place = h("div", quiet(waiting));
  let latest;
  place.load = (promise) => {
    latest = promise;
    place.setAttribute("aria-busy", "true");
    promise
      .catch((error) => problem(message(error.message)))
      .then((content) => {
        if (latest === promise) fill(place, content).removeAttribute("aria-busy");
      });
    return place;
  };
  return place;
}

// A long list, a page at a time. `fetchPage(offset)` gives {total, size, rows}.
export function paged(fetchPage, show, place = loader()) {
  async function pageAt(offset) {
    const page = await fetchPage(offset);
    const turn = (label, to) => {
      const control = button(label, () => {
        place.tabIndex = -1;
        place.load(pageAt(to)).focus();
      });
      control.disabled = to < 0 || to >= page.total;
      return control;
    };
    const range = `${number(offset + 1)}–${number(offset + page.rows.length)} of ${number(page.total)}`;
    const turns = [turn("Previous", offset - page.size), turn("Next", offset + page.size)];
    return [show(page), page.total > page.size && h("div.pager", h("span.quiet", range), turns)];
  }
  return place.load(pageAt(0));
}

// The first so many, and a button for the rest.
export function some(items, most, show, noun = "") {
  const place = h("div", items.slice(0, most).map(show));
  const rest = button(`Show all ${number(items.length)} ${noun}`.trim(), () => {
    rest.replaceWith(...items.slice(most).map(show));
    place.tabIndex = -1;
    place.focus({ preventScroll: true });
  });
  if (items.length > most) place.append(rest);
  return place;
}

// A box that scrolls, also by keyboard, once its content is long.
export const scrolling = (...content) => h("div.scroll", { tabindex: 0 }, content);

// A label may be a pair, "fact added|facts added", of which the number chooses one.
export function figures(entries) {
  const figure = ([label, value = 0]) => h("div", h("strong", number(value)), label.split("|").at(value === 1 ? 0 : -1));
  return h("div.figures", Object.entries(entries).map(figure));
}

export function debounced(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 200);
  };
}

export function notify(message) {
  const notice = h("p", message);
  fill(document.querySelector("#notice"), notice);
  setTimeout(() => notice.remove(), 8000);
}
