// What a browser with no cookie sees.
import { h } from "../dom.js";
import { whySignedOut } from "../identity.js";

export default function signedOut(linkExpired) {
  const [title, detail] = whySignedOut(linkExpired);
  return h("main.gate",
    h("img", { src: "/static/icon.svg", alt: "", width: 48, height: 48 }),
    h("h1", title),
    h("p", detail),
    h("p.quiet", "Run this on the machine where syncd runs. It opens a link that signs one browser in, once."),
    h("pre", "syncd open"),
    h("a", { href: "/docs" }, "Read the API reference"));
}
