// A sign-in link that did not work, opened by a browser that is signed in already.
import { h } from "../dom.js";
import { whoAndLimits, whySignedOut } from "../identity.js";
import { empty } from "../parts.js";

export default async function expired() {
  const [title, detail] = whySignedOut(true);
  const state = empty("problems", title, detail, " This browser is as it was. ", whoAndLimits(), ".");
  state.append(h("div.chips", h("a.button", { href: "#/" }, "Go on to the notes")));
  return { title, node: h("div.page", state) };
}
