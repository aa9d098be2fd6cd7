// Calls the daemon with the sign-in cookie, for the vault in the page's address.

export const vault = new URLSearchParams(location.search).get("vault") ?? "";

/** A failure, with the fields of the daemon's problem document. */
export class Problem extends Error {
  constructor(fields) {
    super(fields.detail);
    Object.assign(this, fields);
  }
}

export const escapePath = (path) => path.split("/").map(encodeURIComponent).join("/");

export function queryString(params) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value != null && value !== "")).toString();
  return query && "?" + query;
}

export const url = (route, params = {}) => "/v1/" + escapePath(route) + queryString({ vault, ...params });

async function send(address, options) {
  let response, text;
  try {
    response = await fetch(address, options);
    text = await response.text();
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Problem({ code: "offline", detail: "syncd is not answering. Start it with `syncd serve` or `syncd service start`." });
  }
  const reply = new Response(text);
  if (response.ok) return reply;
  throw new Problem(await reply.json().catch(() => ({ code: "internal", detail: `The reply was ${response.status}.` })));
}

export const get = async (route, params, signal) => (await send(url(route, params), { signal })).json();

export const getText = async (route, params, signal) => (await send(url(route, params), { signal })).text();

export async function write(method, route, body, params, key, signal) {
  const headers = { ...(body && { "Content-Type": "application/json" }), ...(key && { "Idempotency-Key": key }) };
  return (await send(url(route, params), { method, headers, body: JSON.stringify(body), signal })).json();
}

export const post = (route, body, params, signal) => write("POST", route, body, params, null, signal);

export const listVaults = async () => (await (await send("/v1/vaults")).json()).vaults;

export const signOut = () => send("/v1/signout", { method: "POST" });

/** Gets a list's first `count` items, which are under `key`, from one revision. */
export async function list(route, key, count, params, signal) {
  const limit = Math.min(count, 1000);
  const reply = await get(route, { ...params, limit }, signal);
  for (let cursor = reply.next_cursor; cursor && reply[key].length < count; ) {
    const page = await get(route, { ...params, limit, cursor }, signal);
    reply[key].push(...page[key]);
    cursor = page.next_cursor;
  }
  return reply;
}
