// A person's decisions. Each shows what it would do, and does it only once that is confirmed.

import { get, post } from "./api.js";
import { button, count, field, figures, fill, h, notify, problem, quiet, text } from "./dom.js";
import { topic } from "./lists.js";

// `preview()` describes the decision. `act()` carries it out, and says how it went. With `fields`, a form comes first.
function decide(person, { title, fields, preview, label, isFinal, act }) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() });
  function step(content, submitLabel, kind, next) {
    const [submit, trouble] = [h(`button.${kind}`, submitLabel), h("div")];
    const cancel = button("Cancel", () => dialog.close());
    async function onsubmit(event) {
      event.preventDefault();
      submit.disabled = true;
      await next().catch((error) => fill(trouble, problem(text(error.message))));
      submit.disabled = false;
    }
    fill(dialog, h("form", { onsubmit }, h("h2", title), content, trouble, h("div.actions", cancel, submit)));
    // Enter, pressed twice, must not confirm.
    (dialog.querySelector("input, select") ?? cancel).focus();
  }
  async function confirm() {
    const warning = isFinal && h("label.check", h("input", { type: "checkbox", required: true }), "I understand that this cannot be undone.");
    step([await preview(), warning], label, isFinal ? "destroy" : "primary", async () => {
      const { done, owed = [] } = await act();
      person.reload();
      if (owed.length) return tell(problem(done, " It is not complete:"), h("ul", owed.map((why) => h("li", text(why)))));
      dialog.close();
      notify(done);
    });
  }
  const tell = (...content) => fill(dialog, h("h2", title), content, h("div.actions", button("Close", () => dialog.close())));
  document.body.append(dialog);
  dialog.showModal();
  if (fields) return step(fields, "Preview", "primary", confirm);
  tell(quiet("Working out what this would do…"));
  confirm().catch((error) => tell(problem(text(error.message))));
}

const values = (facts) => (facts.length ? facts.map((fact) => h("div", text(fact.object))) : h("span.quiet", "nothing"));
const choice = (options) => h("select", Object.entries(options).map(([value, label]) => h("option", { value }, label)));
const published = (answer) => ({ done: "The correction is recorded.", owed: answer.blocked });
const REVEAL_FIRST = "Show the sensitive values first, so that you can see which one this is.";

export function correct(person, fact) {
  const action = choice({ pin: "Set this value", remove: "Keep this value out" });
  const predicate = h("input", { required: true, list: "predicates", value: fact?.predicate, readonly: Boolean(fact) });
  const value = h("input", { required: true, value: fact?.is_hidden ? "" : fact?.object });
  const reason = h("input", { placeholder: "They asked, in ticket 1234" });
  const names = h("datalist", { id: "predicates" }, Object.keys(person.predicates).map((name) => h("option", { value: name })));
  const body = () => ({ predicate: predicate.value.trim(), entity: fact?.entity, object: value.value.trim(), action: action.value });
  function preview() {
    const wanted = body();
    const before = person.facts.filter((each) => each.predicate === wanted.predicate && each.entity === (wanted.entity ?? null));
    const others = before.filter((each) => each.object.toLowerCase() !== wanted.object.toLowerCase());
    const after = wanted.action === "remove" ? others : person.predicates[wanted.predicate] === "one" ? [wanted] : [...others, wanted];
    return [
      h("p", topic(wanted)),
      h("div.sides", h("div", h("h3", "Now"), values(before)), h("div", h("h3", "After"), values(after))),
      quiet("Agents see this at once. It overrules the evidence, also new evidence, until it is undone."),
    ];
  }
  decide(person, {
    title: "Correct a fact",
    fields: [field("Predicate", predicate), names, field("Action", action), field("Value", value), field("Reason", reason)],
    preview,
    label: "Correct",
    act: () => post("corrections", { subject: person.subject, ...body(), reason: reason.value || null }).then(published),
  });
}

export function undo(person, correction) {
  const { predicate, entity, object } = correction;
  decide(person, {
    title: "Undo a correction",
    preview() {
      if (correction.is_hidden) throw new Error(REVEAL_FIRST);
      const what = [h("strong", object == null ? "Every value" : text(object)), " for ", topic(correction)];
      return h("p", what, ` will no longer be ${correction.is_pin ? "pinned" : "kept out"}. The evidence decides again.`);
    },
    label: "Undo",
    act: () => post("corrections", { subject: person.subject, predicate, entity, object, action: "undo" }).then(published),
  });
}

// With a `fact`, its value or its whole predicate. Without one, the whole person.
export function erase(person, { fact, opt_out = false }) {
  const extent = fact && choice({ value: "This value", predicate: "Every value of this predicate" });
  const value = () => (extent?.value === "value" ? fact.object : undefined);
  const body = () => ({ subject: person.subject, predicate: fact?.predicate, value: value(), opt_out });
  async function preview() {
    if (value() && fact.is_hidden) throw new Error(REVEAL_FIRST);
    const receipt = await post("forget", { ...body(), dry_run: true });
    const what = fact ? [value() ? h("strong", text(value())) : "every value", " of ", topic({ predicate: fact.predicate }), " for "] : "everything about ";
    return [
      h("p", "This erases ", what, h("strong", text(person.subject)), `, from the evidence and from ${count(receipt.versions, "version")}:`),
      figures({ events: receipt.events, messages: receipt.messages, corrections: receipt.corrections }),
      h("p", opt_out ? "Their future events are ignored too, until they are opted in again." : "What they say or do later counts again."),
      h("h3", "Factfold cannot reach"),
      h("ul.quiet", receipt.out_of_reach.map((place) => h("li", place))),
    ];
  }
  decide(person, {
    title: fact ? "Erase one thing" : opt_out ? "Opt this person out" : "Forget this person",
    fields: fact && [h("p", topic(fact), " ", h("strong", text(fact.object))), field("What to erase", extent)],
    preview,
    label: fact ? "Erase" : opt_out ? "Opt out" : "Forget",
    isFinal: true,
    act: () => post("forget", body()).then((receipt) => ({ done: "Erased from the store.", owed: [...receipt.blocked, ...receipt.owed] })),
  });
}

export function exportAll(person) {
  decide(person, {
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
