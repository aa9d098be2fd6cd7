// A short report at the foot of the page.
import { byId } from "./dom.js";

let hiding;

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(hiding);
  hiding = setTimeout(() => byId("toast").replaceChildren(), 8000);
}

/** Has the page look at the vault again at once. */
export const announceWrite = () => dispatchEvent(new Event("written"));

/** Runs a call that changes no file, and so needs no preview. `call` returns what to report. */
export async function act(call) {
  try {
    toast(await call());
  } catch (error) {
    toast(error.code === "offline" ? "syncd did not answer, so that may or may not have happened." : error.message);
  }
  announceWrite();
}
