// Brings the place that an address names into view.

/** The block of a note for a ^block ID, or else the last one to start by a line. */
export function blockAt(view, line, anchor) {
  if (anchor?.startsWith("^")) {
    return [...view.querySelectorAll("[data-block]")].find((block) => block.dataset.block === anchor.slice(1).toLowerCase());
  }
  const blocks = [...view.querySelectorAll("[data-line]")].filter((block) => Number(block.dataset.line) <= line);
  return blocks.sort((a, b) => a.dataset.line - b.dataset.line).at(-1);
}

/** Scrolls to a block, marks it, and gives it the focus, so that Tab goes on from there. */
export function reveal(block) {
  if (!block) return;
  for (let fold = block.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  const { top, bottom } = block.getBoundingClientRect();
  if (top < 70 || bottom > innerHeight * 0.7) block.scrollIntoView();
  block.tabIndex = -1;
  block.focus({ preventScroll: true });
  block.animate({ backgroundColor: ["#e9b8304d", "#e9b8304d", "transparent"] }, 2400);
}
