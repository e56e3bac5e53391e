// Talks to the server. The token lasts as long as the tab, and is never in an address.

export const session = { tenant: "default", tenants: [], sees_store: false, may_write: false };

export const token = {
  get: () => sessionStorage.getItem("factfold-token"),
  set: (value) => sessionStorage.setItem("factfold-token", value),
  clear: () => sessionStorage.removeItem("factfold-token"),
};

export async function request(path, body) {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  if (body) headers["Content-Type"] = "application/json";
  const answer = await fetch(path, { headers, ...sending }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const content = await answer.json();
  if (!answer.ok) throw Object.assign(new Error(content.error), { status: answer.status });
  return content;
}

export const get = (route, query) => request(`v1/${route}?${new URLSearchParams({ tenant: session.tenant, ...query })}`);
export const post = (route, body) => request(`v1/${route}?${new URLSearchParams({ tenant: session.tenant })}`, body);

// A page's address. It is all after the #, so that no server's log gets a subject from it.
export function link(page, query) {
  const tenant = session.tenant === "default" ? {} : { tenant: session.tenant };
  return `#/${page}?${new URLSearchParams({ ...tenant, ...query })}`.replace(/\?$/, "");
}
