// A person's decisions. Each shows what it would do, and does it only once that is confirmed.

import { get, post } from "./api.js";
import { button, count, day, field, figures, fill, h, message, notify, problem, quiet, scrolling, text } from "./dom.js";
import { factList, topic } from "./lists.js";

// `preview(send)` describes the decision. `act(send)` carries it out, and says how it went. With `fields`, a form
// comes first. `send(route, body)` posts a request that Cancel can stop while it waits for the store.
function decide(reload, { title, fields, preview, label, isFinal, act }) {
  // The ticket of the request that is under way, and whether that would change anything.
  let waiting;
  const dialog = h("dialog", { "aria-label": title, oncancel: (event) => (event.preventDefault(), leave()), onclose: () => (stop(), dialog.remove()) });
  const trouble = h("div");
  const sender = (isAct) => (route, body) => {
    waiting = { ticket: crypto.getRandomValues(new Uint32Array(4)).join("-"), isAct };
    return post(`console/${route}`, { ticket: waiting.ticket, ...body }).finally(() => (waiting = null));
  };
  const stop = () => waiting && post("console/cancel", { ticket: waiting.ticket });
  async function leave() {
    if (waiting?.isAct) {
      if (!(await stop().catch(() => false))) return fill(trouble, problem("It has begun, and can no longer be cancelled."));
      notify("Cancelled. Nothing has changed.");
    }
    dialog.close();
  }
  function step(content, submitLabel, kind, next, { check, back } = {}) {
    const [submit, cancel] = [h(`button.${kind}`, submitLabel), button("Cancel", leave)];
    async function onsubmit(event) {
      event.preventDefault();
      submit.disabled = true;
      fill(trouble, quiet("Working. This waits for a run to end…"));
      await next().catch((error) => fill(trouble, problem(message(error.message))));
      submit.disabled = false;
    }
    fill(dialog, h("form", { onsubmit }, h("h2", title), content, h("footer", fill(trouble), check, h("div.actions", back, cancel, submit))));
    // Enter, pressed twice, must not confirm.
    (dialog.querySelector("[data-first]") ?? dialog.querySelector("input, select") ?? cancel).focus({ preventScroll: true });
    dialog.scrollTop = 0;
  }
  async function confirm() {
    const check = isFinal && h("label.check", h("input", { type: "checkbox", required: true }), "I understand that this cannot be undone.");
    const back = fields && button("Back", () => waiting || ask(), "back");
    step(await preview(sender(false)), label, isFinal ? "destroy" : "primary", carryOut, { check, back });
  }
  async function carryOut() {
    const { done, owed = [] } = await act(sender(true));
    reload();
    if (owed.length) return tell(problem(done, " It is not complete until an operator has seen to this:"), h("ul", owed.map((why) => h("li", message(why)))));
    dialog.close();
    notify(done);
  }
  const ask = () => step(fields, "Preview", "primary", confirm);
  const tell = (...content) => fill(dialog, h("h2", title), content, h("div.actions", button("Close", leave)));
  document.body.append(dialog);
  dialog.showModal();
  if (fields) return ask();
  tell(quiet("Working out what this would do…"));
  confirm().catch((error) => tell(problem(message(error.message))));
}

const values = (facts) => (facts.length ? facts.map((fact) => h("div", text(fact.object))) : h("span.quiet", "nothing"));
const choice = (options) => h("select", Object.entries(options).map(([value, label]) => h("option", { value }, label)));
const saying = (done) => (answer) => ({ done, ...answer });
const HELD = " Publishing is held, so agents see its facts only once that resumes.";
const REVEAL_FIRST = "Show the sensitive values first, so that you can see which one this is.";

export function correct(person, fact) {
  const action = choice({ pin: "Set this value", remove: "Keep this value out" });
  const predicate = h("input", { required: true, list: "predicates", value: fact?.predicate, readonly: Boolean(fact) });
  const value = h("input", { required: true, value: fact?.object, "data-first": Boolean(fact) });
  const entity = h("input", { value: fact?.entity, readonly: Boolean(fact), placeholder: "None: it is about the person" });
  const reason = h("input", { placeholder: "They asked, in ticket 1234" });
  const names = h("datalist", { id: "predicates" }, Object.keys(person.predicates).map((name) => h("option", { value: name })));
  const isSame = (one, other) => (one ?? "").toLowerCase() === (other ?? "").toLowerCase();
  function body() {
    const wanted = { predicate: predicate.value.trim(), entity: entity.value.trim() || null, object: value.value.trim(), action: action.value };
    const isSuccessor = fact && wanted.action === "pin" && person.predicates[wanted.predicate] === "many" && !isSame(fact.object, wanted.object);
    return { ...wanted, replaces: isSuccessor ? fact.object : null };
  }
  function preview() {
    if (fact?.is_hidden) throw new Error(REVEAL_FIRST);
    const wanted = body();
    const before = person.facts.filter((each) => each.predicate === wanted.predicate && isSame(each.entity, wanted.entity));
    const per = person.contexts[wanted.predicate];
    if (per && !wanted.entity && !before.length) throw new Error(`This predicate has a value for each \`${per}\`. Name one under “Entity or context”.`);
    const others = before.filter((each) => !isSame(each.object, wanted.object) && !isSame(each.object, wanted.replaces));
    const after = wanted.action === "remove" ? others : person.predicates[wanted.predicate] === "one" ? [wanted] : [...others, wanted];
    const kept = others.filter((each) => after.includes(each));
    const side = (title, facts) => h("div", h("h3", title), values(facts.filter((each) => !kept.includes(each))));
    return [
      !person.history.length && h("p.warning", "No fact is on record under this id. Check its spelling."),
      h("p", topic(wanted), " for ", h("strong", text(person.subject))),
      h("div.sides", side("Now", before), side("After", after)),
      kept.length > 0 && h("p", `${count(kept.length, "other value stays", "other values stay")}.`),
      quiet("Agents see this at once. It overrules the evidence, also new evidence, until it is undone."),
    ];
  }
  decide(person.reload, {
    title: "Correct a fact",
    fields: !fact?.is_hidden && [field("Predicate", predicate), names, field("Entity or context", entity), field("Action", action), field("Value", value), field("Reason", reason)],
    preview,
    label: "Correct",
    act: (send) => send("correct", { subject: person.subject, ...body(), reason: reason.value || null }).then(saying("The correction is recorded.")),
  });
}

export function undo(person, correction) {
  const { predicate, entity, object } = correction;
  decide(person.reload, {
    title: "Undo a correction",
    preview() {
      if (correction.is_hidden) throw new Error(REVEAL_FIRST);
      const what = [h("strong", object == null ? "Every value" : text(object)), " for ", topic(correction)];
      return h("p", what, ` will no longer be ${correction.is_pin ? "pinned" : "kept out"}. The evidence decides again.`);
    },
    label: "Undo",
    act: (send) => send("correct", { subject: person.subject, predicate, entity, object, action: "undo" }).then(saying("The correction is undone.")),
  });
}

// With a `fact`, that row or its whole predicate. Without one, the whole person.
export function erase(person, { fact, opt_out = false }) {
  const extent = fact && choice({ fact: "This value", predicate: fact.entity ? "Every value of this predicate, for this entity" : "Every value of this predicate, for any entity" });
  // A value that has only had too few votes has no id.
  const row = fact?.fact_id ? { fact_id: fact.fact_id } : { predicate: fact?.predicate, entity: fact?.entity, value: fact?.object };
  const named = () => (!fact ? { opt_out } : extent.value === "fact" ? row : { predicate: fact.predicate, entity: fact.entity });
  const body = () => ({ subject: person.subject, ...named() });
  let previewed;
  async function preview(send) {
    if (named().value && fact.is_hidden) throw new Error(REVEAL_FIRST);
    const receipt = await send("preview", { ...body(), reveal: person.reveal });
    const isUnknown = !(receipt.events || receipt.corrections || receipt.facts || person.history.length);
    if (isUnknown && !fact && !opt_out) throw new Error("The store holds nothing under this id, so there is nothing to forget. Check its spelling.");
    previewed = receipt.digest;
    const aliases = !fact && person.other_ids.length > 0 && [" (also known as ", text(person.other_ids.join(", ")), ")"];
    const sentence = (each) => h("li", "“", text(each.text), "” ", h("span.quiet", each.role, each.time && [", ", day(each.time)]));
    return [
      isUnknown && opt_out && h("p.warning", "The store holds nothing under this id. Check its spelling: an opt-out of the wrong id protects no one."),
      h("p", "This erases ", fact ? "the following" : "everything", " about ", h("strong", text(person.subject)), aliases, `, from the evidence and from ${count(receipt.versions, "version")}:`),
      named().value && h("p", topic(fact), " ", h("strong", text(fact.object)), h("span.quiet", " (never a fact)")),
      receipt.listed_facts.length > 0 && [h("h3", count(receipt.listed_facts.length, "fact")), scrolling(factList(receipt.listed_facts))],
      receipt.listed_sentences.length > 0 && [h("h3", count(receipt.listed_sentences.length, "sentence")), scrolling(h("ul.listed", receipt.listed_sentences.map(sentence)))],
      figures({ "event|events": receipt.events, "message|messages": receipt.messages, "correction|corrections": receipt.corrections }),
      h("p", opt_out ? "Their future events are ignored too, until they are opted in again." : "What they say or do later counts again."),
      h("h3", "Factfold cannot reach"),
      h("ul.quiet", receipt.out_of_reach.map((place) => h("li", message(place)))),
    ];
  }
  decide(person.reload, {
    title: fact ? "Erase one thing" : opt_out ? "Opt this person out" : "Forget this person",
    fields: fact && [h("p", topic(fact), " ", h("strong", text(fact.object))), field("What to erase", extent)],
    preview,
    label: fact ? "Erase" : opt_out ? "Opt out" : "Forget",
    isFinal: true,
    act: (send) => send("erase", { ...body(), previewed }).then(saying(opt_out ? "Opted out." : "Erased from the store.")),
  });
}

export function dismiss(request, reload) {
  decide(reload, {
    title: "Dismiss a request",
    preview: () => [h("p", "Do this only if “", text(request.quote), "” did not ask to have anything forgotten. Agents will see again what it took out:"), scrolling(factList(request.facts))],
    label: "Dismiss",
    act: (send) => send("dismiss", { request_id: request.id }).then((answer) => ({ ...answer, done: `The request is dismissed.${answer.is_held ? HELD : ""}` })),
  });
}

export function exportAll(person) {
  decide(person.reload, {
    title: "Export this person's data",
    preview: () => [
      h("p", "One JSON file with ", h("strong", text(person.subject)), `'s ${count(person.facts.length, "fact")}, their history, and every stored event, message and correction.`),
      quiet("Sensitive values are in it, in the clear. A later erasure cannot reach the file."),
    ],
    label: "Download",
    async act() {
      const held = await get("export", { subject: person.subject });
      const href = URL.createObjectURL(new Blob([JSON.stringify(held, null, 2)], { type: "application/json" }));
      h("a", { href, download: "factfold-export.json" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      return { done: "Exported." };
    },
  });
}
