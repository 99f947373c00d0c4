// The page's requests, and the token that they carry.

const KEY = 'oarlock-token';

export class Unauthorised extends Error {}

export const token = {
  get: () => localStorage.getItem(KEY),
  set: secret => localStorage.setItem(KEY, secret),
  forget: () => localStorage.removeItem(KEY),
};

export async function get(path, parameters = {}) {
  const response = await fetch(`api/v1/${path}?${new URLSearchParams(parameters)}`, {
    headers: {Authorization: `Bearer ${encodeURIComponent(token.get())}`},
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) {
    const {message} = await response.json().catch(() => ({message: `HTTP status ${response.status}`}));
    throw new (response.status === 401 ? Unauthorised : Error)(message);
  }
  return response.json();
}

/** Wraps a function that asks and then shows, so that a slow answer never replaces a newer one. */
export function latest(ask, show) {
  let asked = 0;
  return async () => {
    const turn = ++asked;
    const answer = await ask();
    if (turn === asked) show(answer);
  };
}
