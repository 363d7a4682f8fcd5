// The daemon's API, and the token that opens it.

const TIMEOUT_MS = 8000;
// A proxy may serve the page under a prefix, and other daemons' pages under others.
const BASE = location.origin + location.pathname.replace(/\/?$/, "/");

// A header holds bytes, and no control characters.
const asHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text.replace(/\p{Cc}/gu, "\uFFFD")));

async function get(path, token = session.token) {
  const headers = token ? { Authorization: `Bearer ${asHeader(token)}` } : {};
  const response = await fetch(BASE + path, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  const body = await response?.json().catch(() => null);
  if (body && response.ok) return body;
  const instead = response ? ` (something else did, with status ${response.status})` : "";
  throw new Error(body?.error?.reason ?? `The daemon does not answer${instead}. Check that it is running.`);
}

// The token stays in this tab, and only once the daemon has accepted it.
const session = {
  token: sessionStorage.getItem(BASE) ?? "",
  untried: [],
  wasRefused: false,
  facts: {},

  keep(token, { wasRefused = false } = {}) {
    Object.assign(this, { token, wasRefused });
    sessionStorage.setItem(BASE, token);
  },

  async refresh() {
    const { untried } = this;
    for (const token of untried.length ? untried : [this.token]) {
      this.facts = await get("_page", token);
      const isAccepted = Boolean(this.facts.token);
      if (untried.length || this.token) this.keep(isAccepted ? token : "", { wasRefused: !isAccepted });
      if (isAccepted) break;
    }
    if (this.untried === untried) this.untried = [];
  },

  // No server sees an address's fragment. The browser may have escaped some of it, or the user may have.
  takeFromAddress() {
    const typed = location.hash.match(/^#token=(.+)/)?.[1];
    if (!typed) return;
    this.untried = [...new Set([typed, new URLSearchParams(`t=${typed.replace(/[+&]/g, encodeURIComponent)}`).get("t")])];
    history.replaceState(null, "", location.pathname);
  },
};

const SET_API_TOKEN = "set TRANSFORMD_API_TOKEN in the daemon's environment, restart it, and enter that token here";

// What a user must do about the token before the page can go on, if anything.
function tokenAdvice() {
  const { daemon, has_api_token, has_read_token } = session.facts, refusal = session.wasRefused ? "That token was refused. " : "";
  if (daemon && !refusal) return "";
  if (!has_api_token && !has_read_token) return `${refusal}This daemon has no token yet: ${SET_API_TOKEN}.`;
  const names = [has_api_token && "TRANSFORMD_API_TOKEN", has_read_token && "TRANSFORMD_READ_TOKEN"].filter(Boolean);
  return `${refusal || "This page needs a token. "}Enter the value of the daemon's ${names.join(" or ")}.`;
}

// Why the rollups themselves can't be shown, if they can't.
function rollupAdvice() {
  const { token, has_api_token } = session.facts;
  if (token === "api") return "";
  if (!has_api_token) return `To see the rollup itself, ${SET_API_TOKEN}.`;
  return `${token ? "The read token shows no data. " : ""}Enter the API token above to see the rollup itself.`;
}

