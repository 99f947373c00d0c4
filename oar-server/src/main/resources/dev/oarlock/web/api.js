// The page's requests, and the token that they carry.

const KEY = 'oarlock-token';

export class Unreachable extends Error {}

/** The server has answered, and says no. */
export class Refused extends Error {}
export class Unauthorised extends Refused {}

export const token = {
  get: () => localStorage.getItem(KEY),
  set: secret => localStorage.setItem(KEY, secret),
  forget: () => localStorage.removeItem(KEY),
};

export async function get(path, parameters = {}, secret = token.get()) {
  const response = await fetch(`api/v1/${path}?${new URLSearchParams(parameters)}`, {
    headers: {Authorization: `Bearer ${encodeURIComponent(secret)}`},
    signal: AbortSignal.timeout(30_000),
  }).catch(() => Promise.reject(new Unreachable('the server does not answer')));
  if (!response.ok) {
    const {message} = await response.json().catch(() => ({message: `HTTP status ${response.status}`}));
    throw new (response.status === 401 ? Unauthorised : response.status < 500 ? Refused : Error)(message);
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
