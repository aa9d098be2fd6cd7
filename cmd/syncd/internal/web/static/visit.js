// What the reader has done at one entry of the browser's history. Back and Reload bring it back.

/**
 * scroll: the reading place. file: the lasting id of the file that is shown.
 * shown: how many rows each list has. choices: what was picked within the view.
 */
export const visit = {};

let key;

export const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function saveVisit() {
  if (key) sessionStorage.setItem(key, JSON.stringify(visit));
}

/** Takes up the entry that the browser is now at. */
export function enterVisit() {
  if (!history.state?.visit) history.replaceState({ visit: randomKey() }, "");
  key = history.state.visit;
  Object.assign(visit, { scroll: null, file: null, shown: {}, choices: {} }, JSON.parse(sessionStorage.getItem(key)));
}

/** Asks for the view to be drawn again, at the same place. */
export const drawAgain = () => dispatchEvent(new Event("draw"));

export function choose(name, value) {
  visit.choices[name] = value;
  drawAgain();
}

/** Scrolls to a place, and again once pictures have taken their room, unless the reader has moved on. */
export async function returnTo(scroll, view) {
  scrollTo(0, scroll);
  let disturbed = false;
  const watching = new AbortController();
  for (const type of ["wheel", "keydown", "pointerdown", "hashchange"]) {
    addEventListener(type, () => (disturbed = true), { signal: watching.signal, passive: true });
  }
  await Promise.allSettled([...view.querySelectorAll("img:not([loading])")].map((image) => image.decode()));
  watching.abort();
  if (!disturbed) scrollTo(0, scroll);
}
